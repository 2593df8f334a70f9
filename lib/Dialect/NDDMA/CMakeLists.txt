add_sched_library(SchedNDDMADialect
  Calls.cpp
  Checker.cpp
  NDDMADialect.cpp
  NDDMAVerifiers.cpp
  TransferVerifiers.cpp
  VectorVerifiers.cpp
)
