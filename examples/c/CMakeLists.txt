cmake_minimum_required(VERSION 3.25)
project(RowSum LANGUAGES C)

if(NOT TARGET Sched::sched-compile)
  find_package(Sched 0.1 REQUIRED COMPONENTS Tools)
endif()

sched_add_kernels(kernels ../row_sum.mlir TARGET cpu)
add_executable(row-sum row-sum.c)
target_link_libraries(row-sum PRIVATE kernels)
