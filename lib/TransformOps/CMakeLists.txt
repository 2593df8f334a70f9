add_sched_library(SchedTransformOps
  ApplyScript.cpp
  Extension.cpp
  NamedSchedule.cpp
  SchedTransformOps.cpp

  LINK
  SchedSupport
  SchedTransforms
)

# Without NDEBUG, registering an op calls a check that only an MLIR with
# assertions defines.
set_source_files_properties(Extension.cpp PROPERTIES
  COMPILE_DEFINITIONS NDEBUG SKIP_PRECOMPILE_HEADERS ON)
