add_sched_library(SchedKernelsToSPIRV
  Entry.cpp
  KernelsToSPIRV.cpp

  LINK
  SchedAbi
  SchedLegalizeKernels
)
