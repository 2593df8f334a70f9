# libMLIR leaves MLIR's own C API out. Its archive is named as a file, because
# its target would bring a second, static copy of the rest of MLIR.
add_sched_library(SchedCAPI Sched.cpp LINK SchedPipelines $<TARGET_FILE:MLIRCAPIIR> MLIR LLVM)
