add_sched_tool(sched-fuzz-ir FuzzIR.cpp Mutator.cpp LINK SchedPipelines)

set(reader ${PROJECT_SOURCE_DIR}/tools/sched-run)
add_executable(sched-fuzz-npy Npy/FuzzNpy.cpp ${reader}/Array.cpp ${reader}/Npy.cpp)
target_include_directories(sched-fuzz-npy PRIVATE ${reader})
target_link_libraries(sched-fuzz-npy PRIVATE SchedLoader)

foreach(fuzzer sched-fuzz-ir sched-fuzz-npy)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  # libFuzzer will not run unless something reports coverage.
  target_compile_options(${fuzzer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()
