//===- Benchmark.cpp - Timing a function ----------------------------------===//

#include "Benchmark.h"
#include "sched/AscendCost.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace mlir::sched::runtime {

/// Inputs rotate through this many times the cache, whose replacement policy
/// would keep part of a set that is only a little larger.
constexpr size_t kCacheMultiple = 4;
/// Keeps the set-up short. Smaller inputs take no longer than a launch anyway.
constexpr size_t kMaxCopies = 2048;
/// A sample this long hides the cost of reading a clock or launching a graph.
constexpr double kSampleMicroseconds = 500;
constexpr size_t kMaxRoundsPerSample = 1000;
constexpr size_t kMinSamples = 5;

static size_t countBytes(const std::vector<Array> &arrays) {
  size_t bytes = 0;
  for (const Array &array : arrays)
    bytes += array.bytes.size();
  return bytes;
}

/// Runs `timer` for at least `duration` and `count` times, and sorts its times.
static std::vector<double> sample(const Device::Timer &timer,
                                  std::chrono::milliseconds duration,
                                  size_t count) {
  std::vector<double> times;
  auto end = std::chrono::steady_clock::now() + duration;
  while (times.size() < count || std::chrono::steady_clock::now() < end)
    times.push_back(timer());
  std::ranges::sort(times);
  return times;
}

/// The model's time says nothing of the device's, so this reports the estimates
/// of the call that gave the results.
static std::string describeEstimates(const Entry &entry, size_t bytes) {
  if (!entry.getEstimates)
    fail("the library does not export sched_ascend_estimates");
  SchedAscendEstimates estimates = entry.getEstimates();
  double time = estimates.estimated_cycles / ascend::kCyclesPerMicrosecond;
  std::ostringstream json;
  json << "{\"median_us\": " << time
       << ", \"gb_per_s\": " << (time > 0 ? bytes / time / 1e3 : 0)
       << ", \"bytes\": " << bytes << ", \"estimated\": true"
       << ", \"estimated_cycles\": " << std::llround(estimates.estimated_cycles)
       << ", \"buffer_bytes\": " << estimates.buffer_bytes
       << ", \"dma_calls\": " << estimates.dma_calls
       << ", \"scalar_accesses\": " << estimates.scalar_accesses << "}";
  return json.str();
}

/// Each of the sorted `times` is that of `calls` calls.
static std::string describeTimes(const std::vector<double> &times, size_t calls,
                                 size_t bytes) {
  double median = times[times.size() / 2] / calls;
  std::ostringstream json;
  json << "{\"median_us\": " << median
       << ", \"gb_per_s\": " << (median > 0 ? bytes / median / 1e3 : 0)
       << ", \"min_us\": " << times.front() / calls << ", \"bytes\": " << bytes
       << ", \"calls\": " << calls * times.size() << "}";
  return json.str();
}

std::string benchmark(Invocation &invocation, const std::vector<Array> &inputs,
                      const std::vector<Array> &results,
                      std::chrono::milliseconds duration) {
  Device &device = invocation.getDevice();
  size_t inputBytes = countBytes(inputs);
  size_t bytes = inputBytes + countBytes(results);
  if (const Entry &entry = invocation.getEntry();
      entry.function->target == std::string_view("ascend"))
    return describeEstimates(entry, bytes);

  // A call that fills the whole time is not repeated.
  std::chrono::duration<double, std::micro> once(
      device.makeTimer([&] { invocation.enqueue(); })());
  if (once >= duration)
    return describeTimes({once.count()}, 1, bytes);

  size_t copies = 1;
  for (size_t toEvict = kCacheMultiple * device.getBytesToEvict();
       copies * inputBytes < toEvict && copies < kMaxCopies; ++copies)
    invocation.addInputs(inputs);

  // A round calls the function once on each copy.
  auto makeTimer = [&](size_t rounds) {
    return device.makeTimer([&invocation, rounds, copies] {
      for (size_t call = 0; call < rounds * copies; ++call)
        invocation.enqueue(call % copies);
    });
  };
  double roundTime = sample(makeTimer(1), duration / 4, 1).front();
  auto rounds = static_cast<size_t>(std::min<double>(
      1 + kSampleMicroseconds / roundTime, kMaxRoundsPerSample));
  std::vector<double> times = sample(makeTimer(rounds), duration, kMinSamples);
  return describeTimes(times, rounds * copies, bytes);
}

} // namespace mlir::sched::runtime
