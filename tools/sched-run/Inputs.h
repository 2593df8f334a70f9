//===- Inputs.h - Inputs from files or from a seed --------------*- C++ -*-===//

#ifndef SCHED_RUN_INPUTS_H
#define SCHED_RUN_INPUTS_H

#include "Loader.h"
#include "Options.h"

namespace mlir::sched::runtime {

/// SplitMix64. The standard's distributions differ between libraries, and a
/// seed should mean the same data everywhere.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint64_t nextBits() {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// Uniform between -1 and 1.
  double nextFloat() { return static_cast<int64_t>(nextBits()) * 0x1p-63; }

private:
  uint64_t state;
};

/// Reads the inputs that `options` names, and makes the rest at random.
std::vector<Array> makeInputs(const Entry &entry, const Options &options);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_INPUTS_H
