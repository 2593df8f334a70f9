//===- ApplyScript.cpp - Run a script from a file -------------------------===//

#include "TransformOps/Passes.h"

#include "ScriptTarget.h"
#include "Support/Parse.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::sched {
#define GEN_PASS_DEF_APPLYSCRIPT
#include "TransformOps/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

/// Upstream runs each op of a named sequence without asking whether it can.
static LogicalResult checkSteps(ModuleOp script) {
  WalkResult walk =
      script.walk([](transform::NamedSequenceOp sequence) -> WalkResult {
        for (Operation &op : sequence.getBody().getOps())
          if (!isa<transform::TransformOpInterface, transform::YieldOp>(op))
            return op.emitError()
                   << "'" << op.getName() << "' is not a transform op";
        return success();
      });
  return failure(walk.wasInterrupted());
}

static LogicalResult applyScript(Operation *root, StringRef file,
                                 StringRef target) {
  MLIRContext *context = root->getContext();
  auto text = llvm::MemoryBuffer::getFile(file);
  if (!text)
    return emitError(UnknownLoc::get(context))
           << "cannot read the script '" << file
           << "': " << text.getError().message();
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*text), SMLoc());
  OwningOpRef<ModuleOp> script = parseModule(sources, context);
  if (!script || failed(checkSteps(*script)))
    return failure();

  StringRef name = transform::TransformDialect::kTransformEntryPointSymbolName;
  auto main = script->lookupSymbol<FunctionOpInterface>(name);
  if (!main || !isa<transform::TransformOpInterface>(*main) ||
      main.isExternal() || main.getNumArguments() != 1 ||
      !isa<transform::TransformHandleTypeInterface>(main.getArgumentTypes()[0]))
    return emitError(main ? main.getLoc()
                          : FileLineColLoc::get(context, file, 1, 1))
           << "a script must define 'transform.named_sequence @" << name
           << "(%root: !transform.any_op)'; for an example, see "
              "sched-compile --emit=schedule";
  return transform::applyTransforms(
      root, cast<transform::TransformOpInterface>(*main), /*extraMapping=*/{},
      transform::TransformOptions(), /*enforceToplevelTransformOp=*/false,
      [&](transform::TransformState &state) {
        state.addExtension<ScriptTarget>(target);
      });
}

namespace {
struct ApplyScriptPass : sched::impl::ApplyScriptBase<ApplyScriptPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(applyScript(getOperation(), file, target)))
      signalPassFailure();
  }
};
} // namespace
