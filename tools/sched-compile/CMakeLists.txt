add_sched_tool(sched-compile Output.cpp Tune.cpp sched-compile.cpp
  LINK SchedPipelines)
add_dependencies(sched-compile SchedAscendModel SchedRuntime)
