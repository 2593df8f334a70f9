add_sched_library(SchedLegalizeKernels
  ExpandIntegers.cpp
  ForwardStores.cpp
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
