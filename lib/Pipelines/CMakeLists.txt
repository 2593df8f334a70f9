add_sched_library(SchedPipelines
  InputDialects.cpp
  Pipelines.cpp
  Registration.cpp

  LINK
  SchedDialect
  SchedLoopsToLLVM
  SchedLoopsToRuntime
  SchedTarget
)
