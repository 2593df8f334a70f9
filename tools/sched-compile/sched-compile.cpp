//===- sched-compile.cpp - Compile linalg to a library, ahead of time -----===//

#include "Output.h"
#include "Tune.h"

#include "Pipelines/Pipelines.h"
#include "Pipelines/Registration.h"
#include "Support/Parse.h"
#include "Target/AscendC.h"
#include "Target/Library.h"
#include "Target/TargetMachine.h"
#include "Transforms/LoopView.h"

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

enum class Emit : uint8_t {
  Library,
  Object,
  LLVM,
  Assembly,
  PTX,
  SPIRV,
  OpenCL,
  Reference,
  AscendC,
  Schedule,
  Loops,
  Candidates
};

struct Options {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input.mlir or ->"),
                             cl::cat(category)};
  cl::opt<std::string> output{
      "o", cl::value_desc("file"), cl::init("-"), cl::cat(category),
      cl::desc("The output; a library or object gets a header beside it")};
  cl::opt<std::string> target{
      "target", cl::value_desc("target"), cl::init("cpu"), cl::cat(category),
      cl::desc("cpu (default), cuda, vulkan, opencl, opencl-spirv or ascend, "
               "with overrides: cuda:chip=sm_80")};
  cl::opt<Emit> emit{
      "emit", cl::desc("What to write"), cl::init(Emit::Library),
      cl::cat(category),
      cl::values(
          clEnumValN(Emit::Library, "library", "A shared library (default)"),
          clEnumValN(Emit::Object, "object", "An object, without the runtime"),
          clEnumValN(Emit::LLVM, "llvm", "The host's optimized LLVM IR"),
          clEnumValN(Emit::Assembly, "asm", "The host's assembly"),
          clEnumValN(Emit::PTX, "ptx", "The kernels of cuda"),
          clEnumValN(Emit::SPIRV, "spirv",
                     "The kernels of vulkan or opencl-spirv, in binary"),
          clEnumValN(Emit::OpenCL, "opencl", "The kernels of opencl"),
          clEnumValN(Emit::Reference, "reference",
                     "A library of plain loops, for sched-run --check"),
          clEnumValN(Emit::AscendC, "ascendc", "The kernels of ascend"),
          clEnumValN(Emit::Schedule, "schedule",
                     "The default schedule, as a script"),
          clEnumValN(Emit::Loops, "loops", "The schedule, as pseudo-code"),
          clEnumValN(Emit::Candidates, "candidates",
                     "A directory of schedules, for sched-run to time"))};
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
  cl::opt<std::string> schedule{
      "schedule", cl::value_desc("script"), cl::cat(category),
      cl::desc(
          "Schedule with a script; the kernels it leaves get the default")};

  cl::OptionCategory tuning{"Tuning"};
  cl::opt<bool> tune{
      "tune", cl::cat(tuning),
      cl::desc("Time schedules on this machine, and write the best script")};
  cl::opt<unsigned> candidates{
      "candidates", cl::init(32), cl::cat(tuning),
      cl::desc("The most schedules to try (default: 32)")};
  cl::list<std::string> shapes{
      "shape", cl::value_desc("4x33"), cl::cat(tuning),
      cl::desc("The shape of the next input with dynamic sizes")};
  cl::opt<std::string> entry{
      "entry", cl::value_desc("name"), cl::cat(tuning),
      cl::desc("The function to time, where there are several")};

  bool isSearch() const { return tune || emit == Emit::Candidates; }
  bool isBinary() const {
    return !tune && (emit == Emit::Library || emit == Emit::Object ||
                     emit == Emit::Reference);
  }
};

} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error() << message << "\n";
  return failure();
}

/// Returns `relative` from the directory of this executable.
static std::string getInstalledPath(const char *argv0, StringRef relative) {
  SmallString<128> path(llvm::sys::fs::getMainExecutable(
      argv0, reinterpret_cast<void *>(&getInstalledPath)));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, relative);
  return std::string(path);
}

/// A reference travels with the library that it checks, so it runs on any
/// processor that could be that library's host.
static std::string getReferenceTarget(const Target &target) {
  std::string triple = getHostTarget(target).triple;
  return "cpu:triple=" + triple +
         ":chip=" + (llvm::Triple(triple).isX86() ? "x86-64" : "generic");
}

namespace {
struct Product {
  std::string code;
  std::string header = {};
  SchedulerReport report = {};
};

/// Makes one kind of output from a module.
struct Compiler {
  FailureOr<Product> run(ModuleOp module, Emit kind, Overrides choices) const;
  FailureOr<std::string> emit(ModuleOp module, const Target &device, Emit kind,
                              const SchedulerReport &report) const;

  const Options &options;
  const Target &target;
  const char *argv0;
};
} // namespace

FailureOr<std::string> Compiler::emit(ModuleOp module, const Target &device,
                                      Emit kind,
                                      const SchedulerReport &report) const {
  switch (kind) {
  case Emit::Library:
  case Emit::Reference:
    return emitLibrary(module, device, getInstalledPath(argv0, "../lib"));
  case Emit::Object:
    return emitHostCode(module, device, HostFormat::Object);
  case Emit::LLVM:
    return emitHostCode(module, device, HostFormat::LLVM);
  case Emit::Assembly:
    return emitHostCode(module, device, HostFormat::Assembly);
  case Emit::PTX:
  case Emit::SPIRV:
  case Emit::OpenCL:
    return emitDeviceCode(module, device);
  case Emit::Schedule:
    return report.script;
  case Emit::AscendC:
    return emitAscendC(module);
  case Emit::Loops:
    return getLoopView(module);
  case Emit::Candidates:
    break;
  }
  llvm_unreachable("not the output of one compilation");
}

FailureOr<Product> Compiler::run(ModuleOp module, Emit kind,
                                 Overrides choices) const {
  std::string spec = options.target;
  FailureOr<Target> device = target;
  if (kind == Emit::Reference) {
    spec = getReferenceTarget(target);
    device = Target::parse(spec, UnknownLoc::get(module.getContext()));
    if (failed(device))
      return failure();
  }

  Product product;
  PassManager pm(module.getContext());
  bool stopsAtSchedule = kind == Emit::Schedule || kind == Emit::Loops;
  auto build = kind == Emit::Reference ? buildReferencePipeline
               : stopsAtSchedule       ? buildSchedulePipeline
                                       : buildPipeline;
  build(pm, {.target = spec,
             .strict = options.strict,
             .explain = options.explain,
             .choices = llvm::to_vector(choices),
             .recipe = options.recipe,
             .schedule = options.schedule,
             .report = &product.report});
  if (failed(pm.run(module)))
    return failure();
  FailureOr<std::string> code = emit(module, *device, kind, product.report);
  if (failed(code))
    return failure();
  product.code = std::move(*code);
  if (options.isBinary())
    product.header = emitHeader(module, *device);
  return product;
}

/// Writes the candidates, or under `--tune` returns the best one's script.
static FailureOr<Product> search(const Compiler &compiler, ModuleOp module) {
  const Options &options = compiler.options;
  auto run = [&](Emit kind, Overrides choices, auto member) {
    OwningOpRef<ModuleOp> copy = module.clone();
    FailureOr<Product> product = compiler.run(*copy, kind, choices);
    using Part = FailureOr<std::decay_t<decltype((*product).*member)>>;
    return failed(product) ? Part() : Part(std::move((*product).*member));
  };
  auto schedule = [&](Overrides choices) {
    return run(Emit::Schedule, choices, &Product::report);
  };
  auto buildLibrary = [&](Overrides choices) {
    return run(Emit::Library, choices, &Product::code);
  };
  auto buildReference = [&] {
    return run(Emit::Reference, {}, &Product::code);
  };
  Tuner tuner{module.getContext(), options.candidates,
              options.choices,     schedule,
              buildLibrary,        buildReference};
  if (!options.tune) {
    if (failed(tuner.writeCandidates(options.output)))
      return failure();
    return Product();
  }

  SmallVector<std::string> flags;
  for (const std::string &shape : options.shapes)
    flags.push_back("--shape=" + shape);
  if (!options.entry.empty())
    flags.push_back("--entry=" + options.entry);
  FailureOr<std::string> script =
      tuner.tune(getInstalledPath(compiler.argv0, "sched-run"), flags);
  if (failed(script))
    return failure();
  return Product{*script};
}

/// Refuses flags that would have no effect beside the others.
static LogicalResult checkFlags(const Options &options) {
  if (options.schedule.getNumOccurrences() > 0 && options.schedule.empty())
    return fail("name a script, as in --schedule=script.mlir");
  if (options.tune && options.emit.getNumOccurrences() > 0)
    return fail("--tune writes a script, so it takes no --emit");
  if (!options.schedule.empty() &&
      (options.isSearch() || options.emit == Emit::Schedule))
    return fail("printing and tuning start from the default schedule, so they "
                "take no --schedule");
  if (options.isSearch() && !options.recipe.empty())
    return fail("a recipe has no choices to tune");
  if (!options.tune && (!options.shapes.empty() || !options.entry.empty()))
    return fail("--shape and --entry are for --tune, or else for sched-run");
  if (options.candidates.getNumOccurrences() > 0 &&
      (!options.isSearch() || options.candidates == 0))
    return fail("--candidates takes a positive number, and --tune or "
                "--emit=candidates");
  if (options.emit == Emit::Candidates && options.output == "-")
    return fail("name a directory with -o, as in -o candidates");
  return success();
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
        (llvm::sys::fs::equivalent(output.path, options.input) ||
         llvm::sys::fs::equivalent(output.path, options.schedule)))
      return fail("writing '" + output.path + "' would replace the input");
  return outputs;
}

namespace {
/// Prints the first error and exits. Some of upstream's parsers, such as
/// linalg.reduce's, go on after one and then crash.
struct ExitOnError : SourceMgrDiagnosticHandler {
  ExitOnError(llvm::SourceMgr &sources, MLIRContext *context)
      : SourceMgrDiagnosticHandler(sources, context) {
    setHandler([this](Diagnostic &diagnostic) {
      emitDiagnostic(diagnostic);
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        std::exit(EXIT_FAILURE);
    });
  }
};
} // namespace

static OwningOpRef<ModuleOp>
parseOrExit(const std::shared_ptr<llvm::SourceMgr> &sources,
            MLIRContext *context) {
  ExitOnError handler(*sources, context);
  return parseModule(sources, context);
}

static LogicalResult compile(const Options &options, const char *argv0) {
  if (options.input.empty())
    return fail("name an input file, or - for standard input");
  if (failed(checkFlags(options)))
    return failure();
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
  if (options.emit == Emit::PTX && !target->isCUDA())
    return fail("--emit=ptx needs --target=cuda");
  if (options.emit == Emit::SPIRV && !usesSPIRV(*target))
    return fail("--emit=spirv needs --target=vulkan or --target=opencl-spirv");
  if (options.emit == Emit::OpenCL && target->kind != Target::Kind::OpenCL)
    return fail("--emit=opencl needs --target=opencl");
  if (options.emit == Emit::AscendC && !target->isAscend())
    return fail("--emit=ascendc needs --target=ascend");

  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(options.input, &message);
  if (!input)
    return fail(message);
  sources->AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseOrExit(sources, &context);
  if (!module)
    return failure();

  Compiler compiler{options, *target, argv0};
  FailureOr<Product> product =
      options.isSearch() ? search(compiler, *module)
                         : compiler.run(*module, options.emit, options.choices);
  if (failed(product) || options.emit == Emit::Candidates)
    return product;
  outputs->front().contents = std::move(product->code);
  if (outputs->size() > 1)
    outputs->back().contents = std::move(product->header);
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
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    llvm::errs() << "error: out of memory\n";
    std::_Exit(EXIT_FAILURE);
  });

  Options options;
  cl::HideUnrelatedOptions({&options.category, &options.tuning});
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
