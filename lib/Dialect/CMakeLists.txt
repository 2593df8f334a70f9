add_subdirectory(NDDMA)
add_subdirectory(Sched)
