//===- FuzzIR.cpp - Any program or script is compiled or refused ----------===//
//
// Beside crashing, an input fails if it is refused without a diagnostic, if it
// prints as text that does not parse, or if a pass makes invalid IR of it.
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "Pipelines/Registration.h"
#include "Support/Parse.h"
#include "Transforms/LoopView.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::sched;

/// What follows the import and the script. The input's hash picks one.
static constexpr StringLiteral kLastPasses[] = {
    "sched-materialize{target=cpu}",
    "sched-materialize{target=cuda}",
    "sched-auto-schedule{target=ascend},sched-materialize{target=ascend}",
    "sched-auto-schedule{target=vulkan},sched-materialize{target=vulkan}",
    "sched-rfactor,sched-bind-threads,sched-vectorize",
    "sched-embedded-pipeline{target=cpu}",
    "sched-embedded-pipeline{target=cuda}",
};

namespace {
struct Trial {
  OwningOpRef<ModuleOp> parse(StringRef text);
  LogicalResult run(ModuleOp module, StringRef passes);
  void run(StringRef input);
  void require(bool holds, const char *what) const {
    if (!holds)
      llvm::reportFatalInternalError(Twine(what) + "\n" + errors);
  }

  MLIRContext *context;
  std::string errors = {};
};
} // namespace

OwningOpRef<ModuleOp> Trial::parse(StringRef text) {
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  return parseModule(sources, context);
}

LogicalResult Trial::run(ModuleOp module, StringRef passes) {
  PassManager pm(context);
  pm.enableVerifier(false);
  require(succeeded(parsePassPipeline(passes, pm)), "no such pass");
  if (failed(pm.run(module))) {
    require(!errors.empty(), "a pass failed without a diagnostic");
    return failure();
  }
  require(succeeded(verify(module)), "a pass made invalid IR");
  return success();
}

static bool hasWellFormedLists(StringRef line) {
  static const llvm::Regex key("(dimensions|permutation) *=");
  static const llvm::Regex list(
      R"((dimensions|permutation) = \[[0-9]{1,9}(, [0-9]{1,9})*\]$)");
  return !key.match(line) || list.match(line);
}

void Trial::run(StringRef input) {
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
      errors += diagnostic.str() + "\n";
  });
  // Upstream's linalg ops crash once they have reported a malformed list.
  if (input.contains("linalg.") &&
      !llvm::all_of(llvm::split(input, '\n'), hasWellFormedLists))
    return;
  auto [program, script] = input.split(fuzz::kScriptDivider);
  OwningOpRef<ModuleOp> module = parse(program);
  if (!module || failed(run(*module, "convert-linalg-to-sched")))
    return;
  if (!script.empty() &&
      failed(run(*module, "sched-apply-script{file=" +
                              fuzz::saveInMemory(script) + "}")))
    return;

  std::string text;
  llvm::raw_string_ostream(text) << *module;
  require(static_cast<bool>(parse(text)), "the printed IR does not parse");
  getLoopView(*module);
  (void)run(*module,
            kLastPasses[llvm::xxh3_64bits(input) % std::size(kLastPasses)]);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // A context is slow to make, but never forgets an attribute.
  static std::optional<MLIRContext> context;
  static unsigned uses = 0;
  if (uses == 0)
    registerPasses();
  if (uses++ % 4096 == 0) {
    DialectRegistry registry;
    registerInputDialects(registry);
    registerDialects(registry);
    context.emplace(registry, MLIRContext::Threading::DISABLED);
  }
  Trial{&*context}.run({data, size});
  return 0;
}
