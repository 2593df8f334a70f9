add_sched_library(SchedNDDMADialect
  Calls.cpp
  NDDMADialect.cpp
  NDDMAVerifiers.cpp
)
