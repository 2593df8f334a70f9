# Hand-written libraries, which test the runtime apart from the compiler. They
# name the archive as a file, so that CMake adds no C++ library to the link.
function(add_test_library name source)
  add_library(test-${name} MODULE Inputs/${source})
  set_target_properties(test-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_compile_options(test-${name} PRIVATE -O1 ${ARGN})
  target_link_libraries(test-${name} PRIVATE SchedAbi $<TARGET_FILE:SchedRuntime> m)
  target_link_options(test-${name} PRIVATE LINKER:--no-undefined)
  add_dependencies(test-${name} SchedRuntime)
endfunction()

add_test_library(cpu CpuLibrary.c)
add_test_library(reference CpuLibrary.c -DREFERENCE)
add_test_library(cuda CudaLibrary.c)
add_test_library(driver MockDriver.c)
set_target_properties(test-driver PROPERTIES
  OUTPUT_NAME libcuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY mock)

add_subdirectory(Ascend)
