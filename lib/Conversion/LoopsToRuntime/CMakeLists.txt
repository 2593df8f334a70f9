add_sched_library(SchedLoopsToRuntime
  Constants.cpp
  HostBuilder.cpp
  HostCode.cpp
  Interface.cpp
  Launches.cpp
  LoopsToRuntime.cpp
  Symbols.cpp
  Verify.cpp

  LINK
  SchedAbi
  SchedTarget
)
