cmake_minimum_required(VERSION 3.25)
project(SmallCompiler LANGUAGES C CXX)

# Sched is installed, unless a parent project has added its sources.
if(NOT TARGET Sched::Pipelines)
  find_package(Sched 0.1 REQUIRED)
endif()

add_executable(small-compiler small-compiler.cpp)
target_link_libraries(small-compiler PRIVATE Sched::Pipelines)
