add_sched_tool(sched-random-schedule RandomSchedule.cpp sched-random-schedule.cpp
  LINK SchedPipelines)
