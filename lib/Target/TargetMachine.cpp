//===- TargetMachine.cpp - LLVM's back end for a target -------------------===//

#include "Target/TargetMachine.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::sched;

const llvm::Target *sched::lookupBackend(const llvm::Triple &triple) {
  static llvm::once_flag initialized;
  llvm::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
  });
  std::string error;
  return llvm::TargetRegistry::lookupTarget(triple, error);
}

Target sched::getHostTarget(const Target &target) {
  if (target.isCPU())
    return target;
  Target host;
  host.triple = llvm::sys::getProcessTriple();
  host.chip = "generic";
  return host;
}

std::string sched::getEnabledFeatures(const Target &target) {
  llvm::Triple triple(target.triple);
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      lookupBackend(triple)->createMCSubtargetInfo(triple, target.chip,
                                                   target.features));
  SmallVector<std::string> features;
  for (const auto &feature : subtarget->getEnabledProcessorFeatures())
    features.push_back(std::string("+") + feature.Key);
  return llvm::join(features, ",");
}

FailureOr<std::unique_ptr<llvm::TargetMachine>>
sched::createTargetMachine(const Target &target, Location loc) {
  llvm::Triple triple(target.triple);
  const llvm::Target *backend = lookupBackend(triple);
  if (!backend)
    return emitError(loc) << "this LLVM has no back end for " << target.triple;

  llvm::TargetOptions options;
  // Only `contract` or an explicit FMA fuses a multiplication with an addition.
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, target.chip, target.features, options, llvm::Reloc::PIC_,
      /*CM=*/std::nullopt, llvm::CodeGenOptLevel::Default));
}

void sched::optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses,
                               callGraphAnalyses, moduleAnalyses);

  // NVPTX adds its address-space and load/store passes in `generateCode`.
  constexpr StringLiteral pipeline =
      "cgscc(inline),"
      "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
      "simplifycfg,"
      "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),sroa,gvn,"
      "instcombine<no-verify-fixpoint>,adce,simplifycfg),"
      "globaldce";
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, moduleAnalyses);
}

std::string sched::generateCode(llvm::Module &module,
                                llvm::TargetMachine &machine,
                                llvm::CodeGenFileType type) {
  SmallString<0> code;
  {
    llvm::raw_svector_ostream stream(code);
    llvm::legacy::PassManager passes;
    passes.add(
        new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    machine.addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr, type);
    passes.run(module);
  }
  return std::string(code);
}
