add_sched_library(SchedPipelines
  InputDialects.cpp
  Pipelines.cpp
  Registration.cpp

  LINK
  SchedDialect
  SchedExpandMath
  SchedLinalgToReference
  SchedLinalgToSched
  SchedLoopsToLLVM
  SchedLoopsToRuntime
  SchedMaterialize
  SchedNDDMADialect
  SchedTarget
  SchedTransformOps
  SchedTransforms
)
