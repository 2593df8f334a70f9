add_sched_library(SchedSupport Parse.cpp)
