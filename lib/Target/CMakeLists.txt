find_program(SCHED_LINKER ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# Generated code may call compiler-rt to convert f16 and bf16. The copy lies
# beside the runtime, where sched-compile looks.
find_program(SCHED_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
execute_process(COMMAND ${SCHED_CLANG} --rtlib=compiler-rt -print-libgcc-file-name
  OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
configure_file(${builtins} ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libSchedBuiltins.a COPYONLY)

set(abi_header ${PROJECT_SOURCE_DIR}/runtime/include/sched/Abi.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${abi_header})
file(READ ${abi_header} SCHED_ABI_HEADER)
configure_file(Toolchain.h.in Toolchain.h @ONLY)

add_subdirectory(AscendC)

add_sched_library(SchedTarget
  Header.cpp
  Khronos.cpp
  Library.cpp
  PTXFixups.cpp
  Target.cpp
  TargetMachine.cpp
  VectorFixups.cpp

  LINK
  SchedAscendC
)
target_include_directories(SchedTarget PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
