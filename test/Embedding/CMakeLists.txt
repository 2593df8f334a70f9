add_executable(sched-capi-test Inputs/capi.c)
target_link_libraries(sched-capi-test PRIVATE Sched::CAPI)
