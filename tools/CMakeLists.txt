add_subdirectory(sched-opt)
