add_sched_tool(sched-opt sched-opt.cpp LINK SchedPipelines)
