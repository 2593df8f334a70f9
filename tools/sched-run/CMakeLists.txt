add_executable(sched-run
  Array.cpp
  Benchmark.cpp
  Candidates.cpp
  Check.cpp
  Compile.cpp
  Inputs.cpp
  Invocation.cpp
  Npy.cpp
  Options.cpp
  Outputs.cpp
  sched-run.cpp
)
target_link_libraries(sched-run PRIVATE SchedLoader)
