//===- Output.h - Write files all or not at all -----------------*- C++ -*-===//

#ifndef SCHED_TOOLS_SCHEDCOMPILE_OUTPUT_H
#define SCHED_TOOLS_SCHEDCOMPILE_OUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::sched {

struct Output {
  std::string path;
  std::string contents;
};

/// Whether `path` is `-`, a device or a pipe, which is written to in place.
bool isStream(llvm::StringRef path);

/// Replaces the files only after all of their new contents are on disk.
llvm::Error writeOutputs(llvm::ArrayRef<Output> outputs);

} // namespace mlir::sched

#endif // SCHED_TOOLS_SCHEDCOMPILE_OUTPUT_H
