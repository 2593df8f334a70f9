//===- sched-compile.cpp - Compile linalg to a library, ahead of time -----===//

#include "Output.h"

#include "Pipelines/Pipelines.h"
#include "Pipelines/Registration.h"
#include "Target/Library.h"
#include "Target/TargetMachine.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::sched;
namespace cl = llvm::cl;

namespace {

enum class Emit : uint8_t { Library, Object, LLVM, Assembly, PTX, Reference };

struct Options {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input.mlir or ->"),
                             cl::cat(category)};
  cl::opt<std::string> output{
      "o", cl::value_desc("file"), cl::init("-"), cl::cat(category),
      cl::desc("The output; a library or object gets a header beside it")};
  cl::opt<std::string> target{
      "target", cl::value_desc("target"), cl::init("cpu"), cl::cat(category),
      cl::desc("cpu (default) or cuda, with overrides: cuda:chip=sm_80")};
  cl::opt<Emit> emit{
      "emit", cl::desc("What to write"), cl::init(Emit::Library),
      cl::cat(category),
      cl::values(
          clEnumValN(Emit::Library, "library", "A shared library (default)"),
          clEnumValN(Emit::Object, "object", "An object, without the runtime"),
          clEnumValN(Emit::LLVM, "llvm", "The host's optimized LLVM IR"),
          clEnumValN(Emit::Assembly, "asm", "The host's assembly"),
          clEnumValN(Emit::PTX, "ptx", "The GPU's assembly"),
          clEnumValN(Emit::Reference, "reference",
                     "A library of plain loops, for sched-run --check"))};
  cl::opt<bool> strict{"strict", cl::cat(category),
                       cl::desc("Compute exactly what plain loops would")};
  cl::opt<bool> explain{"explain", cl::cat(category),
                        cl::desc("Report each scheduling decision")};
  cl::list<std::string> choices{
      "choices", cl::CommaSeparated, cl::value_desc("name=value,..."),
      cl::cat(category), cl::desc("Override the default scheduler's choices")};
  cl::opt<std::string> recipe{
      "recipe", cl::value_desc("recipe"), cl::cat(category),
      cl::desc("Use a published schedule: acl, adreno, cuda-global-pool, "
               "cuda-pool or x86")};

  bool isBinary() const {
    return emit == Emit::Library || emit == Emit::Object ||
           emit == Emit::Reference;
  }
};

} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error() << message << "\n";
  return failure();
}

/// Returns `lib` beside the directory of this executable.
static std::string getRuntimeDirectory(const char *argv0) {
  SmallString<128> path(llvm::sys::fs::getMainExecutable(
      argv0, reinterpret_cast<void *>(&getRuntimeDirectory)));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "..", "lib");
  return std::string(path);
}

/// A reference travels with the library that it checks, so it runs on any
/// processor that could be that library's host.
static std::string getReferenceTarget(const Target &target) {
  std::string triple = getHostTarget(target).triple;
  return "cpu:triple=" + triple +
         ":chip=" + (llvm::Triple(triple).isX86() ? "x86-64" : "generic");
}

static FailureOr<std::string> emit(ModuleOp module, const Target &target,
                                   Emit kind, const char *argv0) {
  switch (kind) {
  case Emit::Library:
  case Emit::Reference:
    return emitLibrary(module, target, getRuntimeDirectory(argv0));
  case Emit::Object:
    return emitHostCode(module, target, HostFormat::Object);
  case Emit::LLVM:
    return emitHostCode(module, target, HostFormat::LLVM);
  case Emit::Assembly:
    return emitHostCode(module, target, HostFormat::Assembly);
  case Emit::PTX:
    return emitPTX(module, target);
  }
  llvm_unreachable("unknown kind of output");
}

/// Returns the files to write, still without contents: the output, then any
/// header.
static FailureOr<SmallVector<Output, 2>> chooseOutputs(const Options &options) {
  if (options.isBinary() && options.output.getNumOccurrences() == 0)
    return fail("name the output with -o, as in -o kernels.so");
  SmallVector<Output, 2> outputs = {{options.output, ""}};
  if (options.isBinary() && !isStream(options.output)) {
    SmallString<128> header(options.output);
    llvm::sys::path::replace_extension(header, "h");
    if (header == options.output)
      return fail("the output cannot be '" + header + "', which is its header");
    outputs.push_back({std::string(header), ""});
  }
  for (const Output &output : outputs)
    if (!isStream(output.path) &&
        llvm::sys::fs::equivalent(output.path, options.input))
      return fail("writing '" + output.path + "' would replace the input");
  return outputs;
}

static LogicalResult compile(const Options &options, const char *argv0) {
  if (options.input.empty())
    return fail("name an input file, or - for standard input");
  FailureOr<SmallVector<Output, 2>> outputs = chooseOutputs(options);
  if (failed(outputs))
    return failure();

  DialectRegistry registry;
  registerInputDialects(registry);
  registerDialects(registry);
  registerTranslations(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  // An unknown op gets a better refusal later, and none if it is never used.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  auto sources = std::make_shared<llvm::SourceMgr>();
  SourceMgrDiagnosticHandler located(*sources, &context);
  ScopedDiagnosticHandler unlocated(&context, [](Diagnostic &diagnostic) {
    if (!isa<UnknownLoc>(diagnostic.getLocation()) ||
        diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    (void)fail(diagnostic.str());
    return success();
  });

  FailureOr<Target> target =
      Target::parse(options.target, UnknownLoc::get(&context));
  if (failed(target))
    return failure();
  if (options.emit == Emit::PTX && !target->isGPU())
    return fail("--emit=ptx needs --target=cuda");
  std::string spec = options.target;
  if (options.emit == Emit::Reference) {
    spec = getReferenceTarget(*target);
    target = Target::parse(spec, UnknownLoc::get(&context));
    if (failed(target))
      return failure();
  }

  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(options.input, &message);
  if (!input)
    return fail(message);
  sources->AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();

  PassManager pm(&context);
  auto build =
      options.emit == Emit::Reference ? buildReferencePipeline : buildPipeline;
  build(pm, {spec, options.strict, options.explain,
             llvm::to_vector(options.choices), options.recipe});
  if (failed(pm.run(*module)))
    return failure();

  FailureOr<std::string> code = emit(*module, *target, options.emit, argv0);
  if (failed(code))
    return failure();
  outputs->front().contents = std::move(*code);
  if (outputs->size() > 1)
    outputs->back().contents = emitHeader(*module, *target);
  if (llvm::Error error = writeOutputs(*outputs))
    return fail(llvm::toString(std::move(error)));
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // LLVM gives up this way on an op that a back end has no instruction for.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    (void)fail(reason);
    std::exit(EXIT_FAILURE);
  });

  Options options;
  cl::HideUnrelatedOptions(options.category);
  std::string message;
  llvm::raw_string_ostream errors(message);
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Compiles linalg on tensors to a library\n", &errors)) {
    (void)fail(message.empty() ? "invalid command line; see --help"
                               : StringRef(message).trim());
    return EXIT_FAILURE;
  }
  return failed(compile(options, argv[0])) ? EXIT_FAILURE : EXIT_SUCCESS;
}
