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
  SchedTarget
  SchedTransformOps
  SchedTransforms
)
