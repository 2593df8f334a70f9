add_subdirectory(Sched)
