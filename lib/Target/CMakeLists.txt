add_sched_library(SchedTarget Target.cpp TargetMachine.cpp)
