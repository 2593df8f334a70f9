//===- KernelsToOpenCL.cpp - Kernels as OpenCL C 1.2 ----------------------===//

#include "Conversion/Passes.h"
#include "Target/TargetPass.h"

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
    : TargetPass<
          sched::impl::ConvertKernelsToOpenCLBase<ConvertKernelsToOpenCLPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(convertToOpenCL(module, device)))
        return failure();
    return success();
  }
};
} // namespace
