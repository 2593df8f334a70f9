add_sched_library(SchedLegalizeKernels
  ExpandIntegers.cpp
  LegalizeKernels.cpp
  Memory.cpp
  Packer.cpp
  Rebuilder.cpp
  Scalarize.cpp
  SplitIntegers.cpp

  LINK
  SchedExpandMath
  SchedTarget
)
