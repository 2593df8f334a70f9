add_sched_library(SchedPipelines
  Registration.cpp

  LINK
  SchedDialect
  SchedTarget
)
