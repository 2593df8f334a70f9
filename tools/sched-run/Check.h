//===- Check.h - Comparing results with the reference -----------*- C++ -*-===//

#ifndef SCHED_RUN_CHECK_H
#define SCHED_RUN_CHECK_H

#include "Invocation.h"

namespace mlir::sched::runtime {

/// Fails unless `results` agree with what `reference` computes from `inputs`.
void checkAgainstReference(const Entry &reference,
                           const std::vector<Array> &inputs,
                           const std::vector<Array> &results);

/// Fails unless a second run on the same workspace gives the same bits.
void checkRepeatable(const Entry &entry, Invocation &invocation,
                     const std::vector<Array> &results);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_CHECK_H
