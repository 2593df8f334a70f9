//===- Pipelines.cpp - From linalg to the LLVM dialect --------------------===//

#include "Pipelines/Pipelines.h"

#include "Conversion/Passes.h"
#include "TransformOps/Passes.h"
#include "Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::sched;

void sched::buildMaterializePipeline(OpPassManager &pm, StringRef target) {
  pm.addPass(createMaterialize({target.str()}));
  pm.addPass(createCSEPass());
}

static void addSchedulers(OpPassManager &pm, const PipelineOptions &options) {
  if (!options.schedule.empty())
    pm.addPass(createApplyScript({options.schedule, options.target}));
  pm.addPass(createAutoSchedule({.target = options.target,
                                 .explain = options.explain,
                                 .choices = options.choices,
                                 .recipe = options.recipe,
                                 .printScript = {}},
                                options.report));
}

void sched::buildSchedulePipeline(OpPassManager &pm,
                                  const PipelineOptions &options) {
  pm.addPass(createPruneModule());
  // The inliner would canonicalize by default, which dissolves serial launches.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createCSEPass());
  pm.addPass(createConvertLinalgToSched(
      {.strict = options.strict, .takeProducts = true}));
  addSchedulers(pm, options);
}

void sched::buildEmbeddedPipeline(OpPassManager &pm,
                                  const PipelineOptions &options) {
  pm.addPass(createConvertLinalgToSched({.strict = options.strict}));
  addSchedulers(pm, options);
  buildMaterializePipeline(pm, options.target);
  pm.addPass(createExpandMath({.target = options.target, .onlyKernels = true}));
}

void sched::buildFrontPipeline(OpPassManager &pm,
                               const PipelineOptions &options) {
  buildSchedulePipeline(pm, options);
  buildMaterializePipeline(pm, options.target);
}

static void buildOutliningPipeline(OpPassManager &pm, StringRef target) {
  pm.addPass(createLowerAffinePass());
  pm.addPass(createExpandMath({target.str()}));
  pm.addPass(createConvertLoopsToRuntime({target.str()}));
}

void sched::buildLoopsToLLVMPipeline(OpPassManager &pm, StringRef target) {
  buildOutliningPipeline(pm, target);
  StringRef preset = target.split(':').first;
  if (preset == "vulkan" || preset == "opencl" || preset == "opencl-spirv") {
    pm.addPass(createLegalizeKernels({target.str()}));
    pm.addPass(preset == "opencl"
                   ? createConvertKernelsToOpenCL({target.str()})
                   : createConvertKernelsToSPIRV({target.str()}));
  }
  pm.addPass(createConvertLoopsToLLVM({target.str()}));
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertNVVMToLLVMPass());
}

void sched::buildPipeline(OpPassManager &pm, const PipelineOptions &options) {
  buildFrontPipeline(pm, options);
  buildLoopsToLLVMPipeline(pm, options.target);
}

void sched::buildReferencePipeline(OpPassManager &pm,
                                   const PipelineOptions &options) {
  pm.addPass(createPruneModule());
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createConvertLinalgToReference({options.strict}));
  buildLoopsToLLVMPipeline(pm, options.target);
}

namespace {
struct CommandLineOptions : PassPipelineOptions<CommandLineOptions> {
  Option<std::string> target{*this, "target", llvm::cl::desc("The target"),
                             llvm::cl::init("cpu")};
  Option<bool> strict{*this, "strict",
                      llvm::cl::desc("Compute exactly what plain loops would")};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Report each scheduling decision")};
  Option<std::string> recipe{*this, "recipe",
                             llvm::cl::desc("A published schedule to use")};
  Option<std::string> schedule{*this, "schedule",
                               llvm::cl::desc("A script to schedule with")};

  PipelineOptions get() const {
    return {.target = target,
            .strict = strict,
            .explain = explain,
            .recipe = recipe,
            .schedule = schedule};
  }
};

template <const char *Default>
struct TargetOption : PassPipelineOptions<TargetOption<Default>> {
  mlir::detail::PassOptions::Option<std::string> target{
      *this, "target", llvm::cl::desc("The target"), llvm::cl::init(Default)};
};

constexpr char kCPU[] = "cpu", kCuda[] = "cuda", kVulkan[] = "vulkan",
               kAscend[] = "ascend";
using LLVMOptions = TargetOption<kCPU>;
using GPUOptions = TargetOption<kCuda>;
using SPIRVOptions = TargetOption<kVulkan>;
using NDDMAOptions = TargetOption<kAscend>;
} // namespace

void sched::registerPipelines() {
  auto materialize = [](OpPassManager &pm, const auto &options) {
    buildMaterializePipeline(pm, options.target);
  };
  PassPipelineRegistration<GPUOptions>(
      "convert-sched-to-gpu", "Turn scheduled kernels into gpu.launch ops",
      materialize);
  PassPipelineRegistration<SPIRVOptions>(
      "convert-sched-to-spirv", "Compile scheduled kernels to SPIR-V",
      [](OpPassManager &pm, const SPIRVOptions &options) {
        buildMaterializePipeline(pm, options.target);
        buildOutliningPipeline(pm, options.target);
        pm.addPass(createLegalizeKernels({options.target}));
        pm.addPass(createConvertKernelsToSPIRV({options.target}));
      });
  PassPipelineRegistration<NDDMAOptions>(
      "convert-sched-to-nddma", "Turn scheduled kernels into nddma.launch ops",
      materialize);
  PassPipelineRegistration<LLVMOptions>(
      "convert-sched-to-llvm", "Compile scheduled kernels to the LLVM dialect",
      [](OpPassManager &pm, const LLVMOptions &options) {
        buildMaterializePipeline(pm, options.target);
        buildLoopsToLLVMPipeline(pm, options.target);
      });
  PassPipelineRegistration<CommandLineOptions>(
      "sched-pipeline", "Compile linalg on tensors to the LLVM dialect",
      [](OpPassManager &pm, const CommandLineOptions &options) {
        buildPipeline(pm, options.get());
      });
  PassPipelineRegistration<CommandLineOptions>(
      "sched-embedded-pipeline",
      "Turn the memory-bound ops into loops, and leave all others",
      [](OpPassManager &pm, const CommandLineOptions &options) {
        buildEmbeddedPipeline(pm, options.get());
      });
}
