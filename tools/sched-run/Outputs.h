//===- Outputs.h - Writing all of the results or none -----------*- C++ -*-===//

#ifndef SCHED_RUN_OUTPUTS_H
#define SCHED_RUN_OUTPUTS_H

#include "Array.h"

namespace mlir::sched::runtime {

/// Writes each result to its path. No file is replaced until all are complete.
void writeOutputs(const std::vector<std::string> &paths,
                  const std::vector<Array> &results);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_OUTPUTS_H
