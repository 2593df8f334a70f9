//===- Target.cpp - Hardware descriptions ---------------------------------===//

#include "Target/Target.h"

using namespace mlir;
using namespace mlir::sched;

FailureOr<Target> Target::parse(StringRef spec, Location loc) {
  Target target;
  if (spec == "cpu") {
    target.vectorBytes = 32;
    return target;
  }
  if (spec == "cuda") {
    target.kind = Kind::CUDA;
    target.cores = 132;
    target.subgroupSize = 32;
    target.maxThreads = 1024;
    target.workgroupBytes = int64_t{48} << 10;
    target.maxClusterBlocks = 8;
    return target;
  }
  return emitError(loc) << "unknown target '" << spec << "'";
}
