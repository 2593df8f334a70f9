//===- small-compiler.cpp - A compiler that embeds Sched ------------------===//
//
// Lowers a module to the LLVM dialect. Sched takes the memory-bound ops, with a
// recipe of this compiler's own for row reductions. Matrix products and control
// flow go through upstream's passes.
//
//   small-compiler model.mlir | mlir-runner --entry-point-result=f32
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "Pipelines/Pipelines.h"
#include "Pipelines/Registration.h"
#include "Transforms/LoopView.h"
#include "Transforms/Recipes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

/// A row on each core, read in whole vectors. A kernel that a recipe leaves
/// alone gets the default schedule later.
static LogicalResult scheduleRows(sched::Schedule &schedule,
                                  const sched::Target &target) {
  SmallVector<sched::StageOp> stages = schedule.getKernel().getStages();
  sched::StageOp stage = stages.front();
  if (stages.size() != 1 || stage.getSpatial().size() != 1 ||
      stage.getReduced().size() != 1 || !stage.getCombinerOp().canMerge())
    return success();
  schedule.parallel(stage, stage.getSpatial().front());
  auto [vectors, lanes] =
      schedule.split(stage, stage.getReduced().front(), target.vectorBytes / 4);
  schedule.vectorize(stage, lanes);
  llvm::errs() << sched::getLoopView(schedule.getKernel());
  return success();
}

namespace {
struct ScheduleRowsPass : PassWrapper<ScheduleRowsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ScheduleRowsPass)

  void runOnOperation() override {
    auto target = sched::Target::parse("cpu", getOperation()->getLoc());
    IRRewriter rewriter(&getContext());
    if (failed(target) || failed(sched::applyRecipe(rewriter, getOperation(),
                                                    *target, scheduleRows)))
      signalPassFailure();
  }
};
} // namespace

constexpr StringLiteral kUpstreamLowering =
    "one-shot-bufferize{bufferize-function-boundaries "
    "allow-return-allocs-from-loops},"
    "buffer-deallocation-pipeline, convert-linalg-to-loops,"
    "expand-strided-metadata, lower-affine, convert-scf-to-cf,"
    "convert-vector-to-llvm, convert-to-llvm, reconcile-unrealized-casts";

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  sched::registerDialects(registry);
  MLIRContext context(registry);

  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto module =
      parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", sources, &context);
  if (!module)
    return 1;

  PassManager pm(&context);
  pm.addPass(sched::createConvertLinalgToSched());
  pm.addPass(std::make_unique<ScheduleRowsPass>());
  sched::buildEmbeddedPipeline(pm.nest("func.func"), {.target = "cpu"});
  if (failed(parsePassPipeline(kUpstreamLowering, pm)) ||
      failed(pm.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
