add_sched_library(SchedLoopsToRuntime
  Constants.cpp
  CPULaunch.cpp
  GPULaunch.cpp
  HostBuilder.cpp
  HostCode.cpp
  Interface.cpp
  LoopsToRuntime.cpp
  Outliner.cpp
  PruneModule.cpp
  Symbols.cpp
  Verify.cpp

  LINK
  SchedAbi
  SchedTarget
  SchedTransforms
)
