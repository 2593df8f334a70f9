cmake_minimum_required(VERSION 3.25)
project(Parent LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(Sched SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../../..)
FetchContent_MakeAvailable(Sched)

add_subdirectory(${sched_SOURCE_DIR}/examples/c c)
add_subdirectory(${sched_SOURCE_DIR}/examples/compiler compiler)
