//===- Parse.h - Read IR that could crash MLIR ------------------*- C++ -*-===//
//
// MLIR parses, verifies and frees nested IR by recursion, and has no limit of
// its own short of the end of the stack.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_SUPPORT_PARSE_H
#define SCHED_SUPPORT_PARSE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::sched {

/// Reports an error if the text in `source` nests too deeply, or has something
/// else that MLIR's parser crashes on or does not explain.
LogicalResult checkText(llvm::MemoryBufferRef source, MLIRContext *context);

/// Reads text or bytecode as `parseSourceFile` does, within the limit.
OwningOpRef<ModuleOp>
parseModule(const std::shared_ptr<llvm::SourceMgr> &sources,
            MLIRContext *context);

} // namespace mlir::sched

#endif // SCHED_SUPPORT_PARSE_H
