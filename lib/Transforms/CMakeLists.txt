add_sched_library(SchedTransforms
  Utils.cpp

  LINK
  SchedDialect
  SchedTarget
)
