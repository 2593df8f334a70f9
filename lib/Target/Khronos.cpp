//===- Khronos.cpp - SPIR-V binaries and OpenCL C text --------------------===//

#include "Khronos.h"

#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/Cpp/CppEmitter.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

/// Adds the ops of `other` to `module`. Built-in variables are the only symbols
/// that they share.
static void link(spirv::ModuleOp module, spirv::ModuleOp other) {
  SymbolTable symbols(module);
  for (Operation &op : *other.getBody()) {
    auto variable = dyn_cast<spirv::GlobalVariableOp>(op);
    if (!variable)
      module.getBody()->push_back(op.clone());
    else if (!symbols.lookup(variable.getSymName()))
      module.getBody()->push_front(op.clone());
  }
  SetVector<spirv::Capability> capabilities;
  SetVector<spirv::Extension> extensions;
  spirv::Version version = spirv::Version::V_1_0;
  for (spirv::VerCapExtAttr triple :
       {module.getVceTripleAttr(), other.getVceTripleAttr()}) {
    version = std::max(version, triple.getVersion());
    capabilities.insert_range(triple.getCapabilities());
    extensions.insert_range(triple.getExtensions());
  }
  module.setVceTripleAttr(
      spirv::VerCapExtAttr::get(version, capabilities.getArrayRef(),
                                extensions.getArrayRef(), module.getContext()));
}

static FailureOr<std::string> serialize(spirv::ModuleOp module) {
  SmallVector<uint32_t, 0> words;
  if (failed(spirv::serialize(module, words)))
    return failure();
  return std::string(reinterpret_cast<const char *>(words.data()),
                     words.size_in_bytes());
}

FailureOr<std::string>
sched::serializeSPIRV(ArrayRef<gpu::GPUModuleOp> devices) {
  auto getModule = [](gpu::GPUModuleOp device) {
    return cast<spirv::ModuleOp>(device.getBody()->front());
  };
  OwningOpRef<spirv::ModuleOp> linked = getModule(devices.front()).clone();
  for (gpu::GPUModuleOp device : devices.drop_front())
    link(*linked, getModule(device));
  return serialize(*linked);
}

FailureOr<std::string> sched::serializeKernel(spirv::FuncOp kernel) {
  DenseSet<StringRef> needed = {kernel.getName()};
  kernel.walk([&](spirv::AddressOfOp op) { needed.insert(op.getVariable()); });
  auto whole = cast<spirv::ModuleOp>(kernel->getParentOp());
  OwningOpRef<spirv::ModuleOp> alone =
      cast<spirv::ModuleOp>(whole->cloneWithoutRegions());
  Block &body = alone->getRegion().emplaceBlock();
  for (Operation &op : *whole.getBody()) {
    StringRef name = TypeSwitch<Operation *, StringRef>(&op)
                         .Case<spirv::EntryPointOp, spirv::ExecutionModeOp>(
                             [](auto mode) { return mode.getFn(); })
                         .Default([](Operation *symbol) {
                           return SymbolTable::getSymbolName(symbol).getValue();
                         });
    if (needed.contains(name))
      body.push_back(op.clone());
  }
  return serialize(*alone);
}

FailureOr<std::string> sched::printOpenCL(ArrayRef<gpu::GPUModuleOp> devices) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // Each module has the pragmas and helpers that it needs.
  DenseSet<StringRef> printed;
  for (gpu::GPUModuleOp device : devices)
    for (Operation &op : *device.getBody()) {
      if (auto verbatim = dyn_cast<emitc::VerbatimOp>(op);
          verbatim && !printed.insert(verbatim.getValue()).second)
        continue;
      if (failed(emitc::translateToCpp(&op, stream)))
        return failure();
      stream << "\n";
    }
  return text;
}
