//===- KernelsToOpenCL.cpp - Kernels as OpenCL C 1.2 ----------------------===//

#include "Conversion/Passes.h"

#include "Writer.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTKERNELSTOOPENCL
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

static LogicalResult convertToOpenCL(gpu::GPUModuleOp device,
                                     const Target &target) {
  SetVector<StringRef> preamble;
  // Only an explicit `fma` fuses.
  preamble.insert("#pragma OPENCL FP_CONTRACT OFF");
  for (auto kernel :
       llvm::make_early_inc_range(device.getOps<gpu::GPUFuncOp>())) {
    if (failed(OpenCLWriter(kernel, target, preamble).write()))
      return failure();
    kernel.erase();
  }
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(device.getLoc(), device.getBody());
  for (StringRef text : preamble)
    emitc::VerbatimOp::create(b, text);
  return success();
}

namespace {
struct ConvertKernelsToOpenCLPass
    : sched::impl::ConvertKernelsToOpenCLBase<ConvertKernelsToOpenCLPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Target> parsed =
        Target::parse(target, UnknownLoc::get(&getContext()));
    if (failed(parsed))
      return signalPassFailure();
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(convertToOpenCL(device, *parsed)))
        return signalPassFailure();
  }
};
} // namespace
