# lit builds the C programs itself. These targets give clang-tidy their flags and header.
add_custom_command(OUTPUT k.h
  COMMAND sched-compile ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/cpu.mlir --target=cpu -o k.so
  DEPENDS sched-compile Inputs/cpu.mlir)
add_custom_target(sched-test-headers DEPENDS k.h)
add_library(SchedTestCaller OBJECT EXCLUDE_FROM_ALL Inputs/call-cpu.c Inputs/launch-cuda.c)
target_link_libraries(SchedTestCaller PRIVATE SchedAbi)
target_include_directories(SchedTestCaller SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(SchedTestCaller sched-test-headers)
