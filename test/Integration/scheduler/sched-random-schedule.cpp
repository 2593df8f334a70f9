//===- sched-random-schedule.cpp - The fuzzer's schedules -----------------===//
//
// Imports the linalg on standard input and prints it scheduled, as each
// function's attributes ask:
//
//   fuzz.default  starts from the default schedule; a seed other than 0 changes
//                 some of its choices
//   fuzz.steps    a seed for each random step
//   fuzz.strided  schedules the variant for strided inputs, not the dense ones
//   fuzz.strict   imports with the numerics of plain loops
//
// What will not run stays plain loops, which are quick to compile. The
// attribute `fuzz.log` of the output lists what was done.
//
//===----------------------------------------------------------------------===//

#include "RandomSchedule.h"

#include "Conversion/Passes.h"
#include "Pipelines/Registration.h"
#include "Transforms/AutoSchedule.h"
#include "Transforms/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using namespace mlir;
using namespace mlir::sched;

using Log = SmallVector<std::string>;

/// The chain of variants that ends in `kernel`, without `kernel` itself.
static SmallVector<KernelOp> getVariants(KernelOp kernel) {
  SmallVector<KernelOp> variants;
  while (kernel.isFallback())
    variants.push_back(kernel = cast<KernelOp>(*kernel->user_begin()));
  return variants;
}

static void eraseVariant(RewriterBase &rewriter, KernelOp variant) {
  rewriter.replaceOp(variant, variant.getFallback());
}

/// Gives a copy of `kernel` the default schedule, with some other choices if
/// they are not refused.
static LogicalResult scheduleByDefault(RewriterBase &rewriter, KernelOp kernel,
                                       const Target &target, uint64_t seed,
                                       Log &log) {
  auto schedule = [&](const SchedulerOptions &options) {
    for (KernelOp variant : getVariants(kernel))
      eraseVariant(rewriter, variant);
    return autoSchedule(rewriter,
                        Schedule(rewriter, kernel).specialize("default", {}),
                        target, options);
  };
  SmallVector<Choice> choices;
  if (failed(schedule({.choices = &choices})))
    return failure();
  if (seed == 0 || choices.empty())
    return success();

  std::mt19937_64 random(seed);
  SchedulerOptions options;
  for (const Choice &choice : choices)
    if (!choice.alternatives.empty() && random() % 2)
      options.overrides[choice.name] =
          choice.alternatives[random() % choice.alternatives.size()];
  ScopedDiagnosticHandler quiet(kernel.getContext(), [](Diagnostic &) {});
  if (failed(schedule(options)))
    return schedule({});
  for (const auto &[name, value] : options.overrides)
    log.push_back(name + "=" + std::to_string(value));
  return success();
}

static LogicalResult schedule(func::FuncOp function, const Target &target) {
  PassManager pm = PassManager::on<func::FuncOp>(function.getContext());
  pm.addPass(createCSEPass());
  pm.addPass(createConvertLinalgToSched(
      {.strict = function->hasAttr("fuzz.strict"), .takeProducts = true}));
  if (failed(pm.run(function)))
    return failure();

  IRRewriter rewriter(function.getContext());
  bool isStrided = function->hasAttr("fuzz.strided");
  auto choices = function->getAttrOfType<IntegerAttr>("fuzz.default");
  SmallVector<KernelOp> running;
  Log log;
  for (KernelOp kernel : getKernels(function)) {
    if (!choices) {
      KernelOp dense =
          Schedule(rewriter, kernel)
              .specialize(
                  "dense",
                  {.denseAlignment = target.isGPU() ? target.vectorBytes : 1});
      running.push_back(isStrided ? kernel : dense);
      continue;
    }
    if (failed(
            scheduleByDefault(rewriter, kernel, target, choices.getInt(), log)))
      return failure();
    for (KernelOp variant : getVariants(kernel)) {
      if (variant.getOps<RequireDenseOp>().empty() == isStrided)
        running.push_back(variant);
      else
        eraseVariant(rewriter, variant);
    }
    // Otherwise the materializer would emit each variant for both layouts.
    if (isStrided)
      Schedule(rewriter, kernel).specialize("dense", {.denseAlignment = 1});
  }

  if (auto steps = function->getAttrOfType<DenseI64ArrayAttr>("fuzz.steps");
      steps && !running.empty())
    for (int64_t seed : steps.asArrayRef())
      if (failed(takeRandomStep(running, target, seed, log)))
        return failure();
  function->setDiscardableAttrs(rewriter.getNamedAttr(
      "fuzz.log", rewriter.getStringAttr(llvm::join(log, "; "))));
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::cl::opt<std::string> spec("target", llvm::cl::init("cpu"));
  llvm::cl::ParseCommandLineOptions(argc, argv);

  DialectRegistry registry;
  registerInputDialects(registry);
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  FailureOr<Target> target = Target::parse(spec, UnknownLoc::get(&context));
  auto module = parseSourceFile<ModuleOp>("-", sources, &context);
  if (failed(target) || !module)
    return EXIT_FAILURE;
  for (auto function : module->getOps<func::FuncOp>())
    if (failed(schedule(function, *target)))
      return EXIT_FAILURE;
  module->print(llvm::outs());
  return EXIT_SUCCESS;
}
