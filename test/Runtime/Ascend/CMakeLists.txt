# Hand-written kernels, which test the model apart from the compiler.
add_executable(ascend-kernels
  Inputs/Costs.cpp Inputs/Examples.cpp Inputs/Main.cpp Inputs/Rules.cpp)
set_target_properties(ascend-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(ascend-kernels PRIVATE SchedAscendModel)

add_library(test-ascend MODULE Inputs/Library.cpp)
set_target_properties(test-ascend PROPERTIES PREFIX "" OUTPUT_NAME ascend)
target_link_libraries(test-ascend PRIVATE SchedAscendModel)
