add_subdirectory(sched-compile)
add_subdirectory(sched-opt)
add_subdirectory(sched-run)
