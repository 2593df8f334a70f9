add_sched_library(SchedKernelsToOpenCL
  Expressions.cpp
  KernelsToOpenCL.cpp
  Operators.cpp
  Writer.cpp

  LINK
  SchedLegalizeKernels
)
