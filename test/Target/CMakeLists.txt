# lit builds the C programs itself. These targets give clang-tidy their flags and header.
add_custom_command(OUTPUT k.h
  COMMAND sched-compile ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/cpu.mlir --target=cpu -o k.so
  DEPENDS sched-compile Inputs/cpu.mlir)
# The same for the C example, which the tests build against an installation.
add_custom_command(OUTPUT libkernels.h
  COMMAND sched-compile ${PROJECT_SOURCE_DIR}/examples/row_sum.mlir -o libkernels.so
  DEPENDS sched-compile ${PROJECT_SOURCE_DIR}/examples/row_sum.mlir)
add_custom_target(sched-test-headers DEPENDS k.h libkernels.h)
add_library(SchedTestCaller OBJECT EXCLUDE_FROM_ALL Inputs/call-cpu.c Inputs/launch-cuda.c
  ${PROJECT_SOURCE_DIR}/examples/c/row-sum.c)
target_link_libraries(SchedTestCaller PRIVATE SchedAbi)
target_include_directories(SchedTestCaller SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(SchedTestCaller sched-test-headers)
