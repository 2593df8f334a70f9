//===- sched-opt.cpp - mlir-opt with Sched's dialects and passes ----------===//

#include "Pipelines/Registration.h"
#include "Support/Parse.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

/// Opens the files as upstream's driver would, to see the input first.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  std::string message;
  auto input = onlyLists ? llvm::MemoryBuffer::getMemBuffer("")
                         : openInputFile(inputPath, &message);
  if (input && failed(sched::checkText(*input, &context)))
    return failure();
  auto output = input ? openOutputFile(outputPath, &message) : nullptr;
  if (!output)
    return emitError(UnknownLoc::get(&context), message);
  if (failed(MlirOptMain(output->os(), std::move(input), registry, config)))
    return failure();
  output->keep();
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  sched::registerDialects(registry);
  sched::registerPasses();
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Sched optimizer driver\n", registry);
  return asMainReturnCode(run(input, output, registry));
}
