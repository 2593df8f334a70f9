# Hand-written kernels, which test the model apart from the compiler.
foreach(name Costs Examples Rules)
  string(TOLOWER ascend-${name} program)
  add_executable(${program} Inputs/${name}.cpp)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  target_link_libraries(${program} PRIVATE SchedAscendModel)
endforeach()

add_library(test-ascend MODULE Inputs/Library.cpp)
set_target_properties(test-ascend PROPERTIES PREFIX "" OUTPUT_NAME ascend)
target_link_libraries(test-ascend PRIVATE SchedAscendModel)
