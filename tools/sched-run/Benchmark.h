//===- Benchmark.h - Timing a function --------------------------*- C++ -*-===//

#ifndef SCHED_RUN_BENCHMARK_H
#define SCHED_RUN_BENCHMARK_H

#include "Invocation.h"

namespace mlir::sched::runtime {

/// Times `invocation` for about `duration`, and returns the figures as one line
/// of JSON.
std::string benchmark(Invocation &invocation, const std::vector<Array> &inputs,
                      const std::vector<Array> &results,
                      std::chrono::milliseconds duration);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_BENCHMARK_H
