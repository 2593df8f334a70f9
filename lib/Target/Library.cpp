//===- Library.cpp - PTX, objects and shared libraries --------------------===//

#include "Target/Library.h"

#include "Khronos.h"
#include "PTXFixups.h"
#include "Target/AscendC.h"
#include "Target/TargetMachine.h"
#include "Toolchain.h"
#include "VectorFixups.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::sched;

void sched::registerTranslations(DialectRegistry &registry) {
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

static std::unique_ptr<llvm::Module> translate(Operation *op,
                                               llvm::LLVMContext &context,
                                               llvm::TargetMachine &machine) {
  // The translation needs the layout already, for its default alignments.
  op->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(op->getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(op, context, "sched");
  if (module)
    module->setTargetTriple(machine.getTargetTriple());
  return module;
}

static FailureOr<std::string> compileKernels(ArrayRef<gpu::GPUModuleOp> devices,
                                             const Target &target) {
  if (target.isKhronos())
    return usesSPIRV(target) ? serializeSPIRV(devices) : printOpenCL(devices);
  Location loc = devices.front()->getLoc();
  auto machine = createTargetMachine(target, loc);
  if (failed(machine))
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> linked;
  for (gpu::GPUModuleOp device : devices) {
    std::unique_ptr<llvm::Module> module =
        translate(device, context, **machine);
    if (!module)
      return failure();
    if (!linked)
      linked = std::move(module);
    else if (llvm::Linker::linkModules(*linked, std::move(module)))
      return emitError(loc, "cannot link the kernels into one module");
  }
  optimize(*linked, **machine);
  for (llvm::Function &function : *linked) {
    if (function.isDeclaration() && !function.isIntrinsic())
      return emitError(loc) << "a kernel calls '" << function.getName()
                            << "', which the GPU does not have";
    fixUpKernel(function);
  }
  return generateCode(*linked, **machine, llvm::CodeGenFileType::AssemblyFile);
}

FailureOr<std::string> sched::emitDeviceCode(ModuleOp module,
                                             const Target &target) {
  auto devices = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
  if (devices.empty())
    return module.emitError("there is no kernel to emit");
  return compileKernels(devices, target);
}

/// Defines the code that `host` declares for `owner`.
static LogicalResult embed(const FailureOr<std::string> &bytes, StringRef owner,
                           const Target &target, llvm::Module &host) {
  if (failed(bytes))
    return failure();
  llvm::GlobalVariable *code =
      host.getGlobalVariable((owner + kDeviceCodeSuffix).str());
  code->replaceInitializer(
      llvm::ConstantDataArray::getString(host.getContext(), *bytes));
  code->setLinkage(llvm::GlobalValue::PrivateLinkage);
  if (!usesSPIRV(target))
    return success();
  code->setAlignment(llvm::Align(sizeof(uint32_t)));
  llvm::GlobalVariable *size =
      host.getGlobalVariable((owner + kDeviceBytesSuffix).str());
  size->replaceAllUsesWith(llvm::Constant::getIntegerValue(
      size->getType(), APInt(64, bytes->size())));
  size->eraseFromParent();
  return success();
}

static LogicalResult embedKernels(ModuleOp module, const Target &target,
                                  llvm::Module &host) {
  if (target.isVulkan())
    return failure(module
                       .walk([&](spirv::FuncOp kernel) -> WalkResult {
                         return embed(serializeKernel(kernel), kernel.getName(),
                                      target, host);
                       })
                       .wasInterrupted());
  for (auto device : module.getOps<gpu::GPUModuleOp>())
    if (failed(embed(compileKernels(device, target), device.getName(), target,
                     host)))
      return failure();
  return success();
}

/// The entry points run before the runtime has checked the processor, so they
/// keep to the instructions that every one has.
static void selectInstructions(llvm::Module &module, const Target &host) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    bool isEntry = !function.hasLocalLinkage();
    function.addFnAttr("target-cpu", isEntry ? "generic" : host.chip);
    function.addFnAttr("target-features", isEntry ? "" : host.features);
    // Without this, LLVM prefers half of AVX-512's width on Intel's chips.
    function.addFnAttr("prefer-vector-width",
                       std::to_string(8 * host.vectorBytes));
    // Debuggers and profilers unwind through kernels.
    function.setUWTableKind(llvm::UWTableKind::Default);
  }
}

FailureOr<std::string>
sched::emitHostCode(ModuleOp module, const Target &target, HostFormat format) {
  Target host = getHostTarget(target);
  auto machine = createTargetMachine(host, module.getLoc());
  if (failed(machine))
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translate(module, context, **machine);
  if (!code || failed(embedKernels(module, target, *code)))
    return failure();
  selectInstructions(*code, host);
  optimize(*code, **machine);
  for (llvm::Function &function : *code)
    fixUpVectors(function);

  if (format != HostFormat::LLVM)
    return generateCode(*code, **machine,
                        format == HostFormat::Object
                            ? llvm::CodeGenFileType::ObjectFile
                            : llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream(text) << *code;
  return text;
}

namespace {
/// A temporary file that is removed at the end of its scope.
struct ScratchFile {
  std::error_code create(StringRef contents = "") {
    int descriptor = 0;
    if (std::error_code error =
            llvm::sys::fs::createTemporaryFile("sched", "", descriptor, path))
      return error;
    remover.setFile(path);
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    stream << contents;
    stream.close();
    std::error_code error = stream.error();
    stream.clear_error();
    return error;
  }

  SmallString<128> path;
  llvm::FileRemover remover;
};
} // namespace

static LogicalResult checkCreated(ArrayRef<std::error_code> errors,
                                  Location loc) {
  for (std::error_code error : errors)
    if (error)
      return emitError(loc)
             << "cannot write a temporary file: " << error.message();
  return success();
}

/// Runs `command`, and reports what it wrote to `log` if it fails to `action`.
static LogicalResult runTool(ArrayRef<StringRef> command,
                             const ScratchFile &log, StringRef action,
                             Location loc) {
  std::string message;
  if (llvm::sys::ExecuteAndWait(command.front(), command, /*Env=*/std::nullopt,
                                {std::nullopt, std::nullopt, log.path.str()},
                                /*SecondsToWait=*/0, /*MemoryLimit=*/0,
                                &message) == 0)
    return success();
  auto output = llvm::MemoryBuffer::getFile(log.path);
  return emitError(loc) << "cannot " << action << ": " << message
                        << (output ? (*output)->getBuffer().trim().str() : "");
}

/// Compiles the Ascend C of `module` against the model, into `object`.
static LogicalResult compileForModel(ModuleOp module,
                                     StringRef runtimeDirectory,
                                     ScratchFile &object, Location loc) {
  ScratchFile source;
  ScratchFile log;
  if (failed(checkCreated(
          {source.create(emitAscendC(module)), object.create(), log.create()},
          loc)))
    return failure();
  // The model does the work, so optimizing would only cost time.
  return runTool({kCxxCompiler, "-std=c++17", "-O0", "-fPIC", "-fno-exceptions",
                  "-fvisibility=hidden", "-I",
                  (runtimeDirectory + "/ascend").str(), "-c", "-x", "c++",
                  source.path, "-o", object.path},
                 log, "compile the Ascend C", loc);
}

FailureOr<std::string> sched::emitLibrary(ModuleOp module, const Target &target,
                                          StringRef runtimeDirectory) {
  Location loc = UnknownLoc::get(module.getContext());
  llvm::Triple triple(getHostTarget(target).triple);
  // Another architecture's runtime and C libraries have a directory together.
  bool isNative =
      triple.getArch() == llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  SmallString<128> libraries(runtimeDirectory);
  if (!isNative)
    llvm::sys::path::append(libraries, triple.getArchName());
  if (!isNative && !llvm::sys::fs::is_directory(libraries))
    return emitError(loc) << "cannot link a library for " << triple.str()
                          << " without its runtime in " << libraries.c_str()
                          << "; emit an object instead";
  FailureOr<std::string> code =
      emitHostCode(module, target, HostFormat::Object);
  if (failed(code))
    return failure();

  ScratchFile object;
  ScratchFile library;
  ScratchFile log;
  if (failed(checkCreated(
          {object.create(*code), library.create(), log.create()}, loc)))
    return failure();

  SmallVector<StringRef> arguments = {
      kLinker,
      "-shared",
      "--threads=1",
      "--no-undefined",
      "--gc-sections",
      "--eh-frame-hdr",
      "--exclude-libs=libSchedRuntime.a,libSchedBuiltins.a",
      "--as-needed",
      "-z",
      "now",
      "-o",
      library.path,
      object.path,
      "-L",
      libraries,
      "-lSchedRuntime",
      "-lSchedBuiltins"};
  ScratchFile kernels;
  if (target.isAscend()) {
    if (failed(compileForModel(module, runtimeDirectory, kernels, loc)))
      return failure();
    arguments.append({kernels.path, "-lSchedAscendModel", "-l:libstdc++.so.6",
                      "-l:libgcc_s.so.1"});
  }
  if (isNative)
    for (StringRef directory : llvm::split(kSystemLibraryPath, ';'))
      arguments.append({"-L", directory});
  arguments.append({"-l:libm.so.6", "-lc"});
  if (failed(runTool(arguments, log, "link the library", loc)))
    return failure();
  auto linked = llvm::MemoryBuffer::getFile(library.path);
  if (!linked)
    return emitError(loc) << "cannot read the linked library: "
                          << linked.getError().message();
  return (*linked)->getBuffer().str();
}
