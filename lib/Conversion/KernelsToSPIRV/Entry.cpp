//===- Entry.cpp - A kernel's interface in SPIR-V -------------------------===//
//
// The layout of the parameters is that of sched/Program.h.
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "Conversion/Kernels.h"
#include "sched/Program.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

using spirv::BuiltIn;
using spirv::MemorySemantics;
using spirv::StorageClass;

namespace {
/// What a view has become.
struct Place {
  Value pointer;
  /// Vulkan: the units before the view's first, in a storage buffer.
  Value offset = {};
};

class EntryBuilder {
public:
  EntryBuilder(gpu::GPUFuncOp kernel, spirv::ModuleOp module,
               const Target &target)
      : kernel(kernel), module(module), target(target),
        b(ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), module.getBody())),
        exchangesGlobal(exchangesGlobalMemory(kernel)) {}

  FailureOr<spirv::FuncOp> build();

private:
  Value constant(int64_t value) {
    return spirv::ConstantOp::create(
        b, b.getI32Type(), b.getI32IntegerAttr(static_cast<int32_t>(value)));
  }
  ValueRange getParameters() {
    return kernel.getArguments().take_front(kernel.getNumArguments());
  }
  spirv::GlobalVariableOp addGlobal(const Twine &name, Type type,
                                    StorageClass storage);
  spirv::GlobalVariableOp addBlock(const Twine &name, ArrayRef<Type> members,
                                   ArrayRef<uint32_t> offsets,
                                   std::optional<int32_t> binding);
  SmallVector<Value> loadScalars(ArrayRef<Type> types, int32_t numBuffers);
  void bindVulkanBuffer(Value buffer, int32_t binding, Value distance);
  void bindVulkanParameters();
  void bindOpenCLParameters();
  void bindLocal(Value buffer, size_t number);
  Value getPointer(Value view, ValueRange indices);
  Value convertId(Operation *id);
  Value convertAtomic(memref::AtomicRMWOp op);
  void hideResult(arith::TruncFOp op);
  void hideZeros(Operation *op);
  LogicalResult convert(Operation *op);

  gpu::GPUFuncOp kernel;
  spirv::ModuleOp module;
  const Target &target;
  ImplicitLocOpBuilder b;
  bool exchangesGlobal;
  spirv::FuncOp func;
  DenseMap<Value, Place> places;
  /// Vulkan: what the launcher adds to the block's index along x.
  Value firstBlock;
  /// Vulkan: an i32 that the driver cannot know to be zero.
  Value hiddenZero;
};
} // namespace

spirv::GlobalVariableOp EntryBuilder::addGlobal(const Twine &name, Type type,
                                                StorageClass storage) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(func);
  return spirv::GlobalVariableOp::create(b,
                                         spirv::PointerType::get(type, storage),
                                         (kernel.getName() + "_" + name).str());
}

/// A storage buffer at `binding`, or else the push constants.
spirv::GlobalVariableOp EntryBuilder::addBlock(const Twine &name,
                                               ArrayRef<Type> members,
                                               ArrayRef<uint32_t> offsets,
                                               std::optional<int32_t> binding) {
  auto type = spirv::StructType::get(
      members, offsets, {}, {{spirv::Decoration::Block, b.getUnitAttr()}});
  spirv::GlobalVariableOp variable = addGlobal(
      name, type,
      binding ? StorageClass::StorageBuffer : StorageClass::PushConstant);
  if (binding) {
    variable.setDescriptorSet(0);
    variable.setBinding(*binding);
  }
  return variable;
}

/// Loads `firstBlock`, and returns the scalars that follow it.
SmallVector<Value> EntryBuilder::loadScalars(ArrayRef<Type> types,
                                             int32_t numBuffers) {
  SmallVector<Type> members = {b.getI32Type()};
  SmallVector<uint32_t> offsets = {0};
  uint32_t end = sizeof(uint32_t);
  for (Type type : types) {
    uint32_t bytes = type.getIntOrFloatBitWidth() / 8;
    members.push_back(type);
    offsets.push_back(llvm::alignTo(end, bytes));
    end = offsets.back() + bytes;
  }
  size_t numPushed = end <= SCHED_PUSH_CONSTANT_BYTES ? members.size() : 1;
  Value block = spirv::AddressOfOp::create(
      b, addBlock("constants", ArrayRef(members).take_front(numPushed),
                  ArrayRef(offsets).take_front(numPushed), std::nullopt));
  auto load = [&](int64_t member) -> Value {
    return spirv::LoadOp::create(
        b, spirv::AccessChainOp::create(b, block, constant(member)));
  };
  firstBlock = load(0);
  if (numPushed < members.size()) {
    spirv::GlobalVariableOp spilled =
        addBlock("scalars", members, offsets, numBuffers);
    spilled->setAttr("non_writable", b.getUnitAttr());
    block = spirv::AddressOfOp::create(b, spilled);
  }
  return llvm::map_to_vector(llvm::seq<int64_t>(1, std::ssize(members)), load);
}

void EntryBuilder::bindVulkanBuffer(Value buffer, int32_t binding,
                                    Value distance) {
  if (!hiddenZero)
    hiddenZero =
        spirv::UDivOp::create(b, distance, constant(SCHED_BINDING_ALIGNMENT));
  BufferUse use = BufferUse::of(buffer);
  for (Value view : use.views) {
    int64_t bytes = getUnitBytes(view);
    spirv::GlobalVariableOp variable = addBlock(
        "buffer" + Twine(binding) + "_by" + Twine(bytes),
        spirv::RuntimeArrayType::get(getElementTypeOrSelf(view), bytes), 0U,
        binding);
    if (!use.isWritten)
      variable->setAttr("non_writable", b.getUnitAttr());
    if (use.isExchanged())
      for (StringRef decoration : {"aliased", "coherent"})
        variable->setAttr(decoration, b.getUnitAttr());
    places[view] = {spirv::AddressOfOp::create(b, variable),
                    spirv::ShiftRightLogicalOp::create(
                        b, distance, constant(llvm::Log2_64(bytes)))};
  }
}

void EntryBuilder::bindVulkanParameters() {
  int32_t numBuffers = 0;
  auto types =
      llvm::map_to_vector(getParameters(), [&](Value parameter) -> Type {
        if (!isa<MemRefType>(parameter.getType()))
          return parameter.getType();
        ++numBuffers;
        return b.getI32Type();
      });
  int32_t binding = 0;
  for (auto [parameter, scalar] :
       llvm::zip_equal(getParameters(), loadScalars(types, numBuffers)))
    if (isa<MemRefType>(parameter.getType()))
      bindVulkanBuffer(parameter, binding++, scalar);
    else
      parameter.replaceAllUsesWith(scalar);
}

static Value castToUnits(ImplicitLocOpBuilder &b, Value pointer, Value view) {
  Type type = spirv::PointerType::get(
      getElementTypeOrSelf(view),
      cast<spirv::PointerType>(pointer.getType()).getStorageClass());
  return type == pointer.getType() ? pointer
                                   : spirv::BitcastOp::create(b, type, pointer);
}

void EntryBuilder::bindOpenCLParameters() {
  auto add = [&](Type type) {
    return func.front().addArgument(type, b.getLoc());
  };
  for (Value parameter : getParameters()) {
    if (!isa<MemRefType>(parameter.getType())) {
      parameter.replaceAllUsesWith(add(parameter.getType()));
      continue;
    }
    Value base = add(
        spirv::PointerType::get(b.getI8Type(), StorageClass::CrossWorkgroup));
    Value start = spirv::PtrAccessChainOp::create(b, base, add(b.getI64Type()),
                                                  ValueRange());
    for (Value view : BufferUse::of(parameter).views)
      places[view] = {castToUnits(b, start, view)};
  }
  func.setFunctionType(b.getFunctionType(func.front().getArgumentTypes(), {}));
}

static Type getArrayType(Value view) {
  auto type = cast<MemRefType>(view.getType());
  return spirv::ArrayType::get(type.getElementType(), type.getNumElements());
}

void EntryBuilder::bindLocal(Value buffer, size_t number) {
  SmallVector<Value> views = BufferUse::of(buffer).views;
  if (views.empty())
    return;
  Value array = spirv::AddressOfOp::create(
      b, addGlobal("tile" + Twine(number), getArrayType(views.front()),
                   StorageClass::Workgroup));
  places[views.front()] = {array};
  for (Value view : llvm::drop_begin(views))
    places[view] = {castToUnits(b, array, view)};
}

Value EntryBuilder::getPointer(Value view, ValueRange indices) {
  Value index = indices.front().getDefiningOp()->getOperand(0);
  auto [pointer, offset] = places.at(view);
  if (offset) {
    Value member = constant(0);
    return spirv::AccessChainOp::create(
        b, pointer, {member, spirv::IAddOp::create(b, offset, index)});
  }
  if (isa<spirv::ArrayType>(
          cast<spirv::PointerType>(pointer.getType()).getPointeeType()))
    return spirv::AccessChainOp::create(b, pointer, index);
  return spirv::PtrAccessChainOp::create(b, pointer, index, ValueRange());
}

/// Returns an i32.
Value EntryBuilder::convertId(Operation *id) {
  Type i32 = b.getI32Type();
  auto read = [&](BuiltIn name) {
    return spirv::getBuiltinVariableValue(id, name, i32, b);
  };
  auto readAlong = [&](BuiltIn name, gpu::Dimension dimension) -> Value {
    Value all = spirv::getBuiltinVariableValue(
        id, name, target.isVulkan() ? i32 : b.getI64Type(), b);
    Value one = spirv::CompositeExtractOp::create(
        b, all, static_cast<int32_t>(dimension));
    return target.isVulkan() ? one : spirv::UConvertOp::create(b, i32, one);
  };
  return TypeSwitch<Operation *, Value>(id)
      .Case([&](gpu::ThreadIdOp op) {
        return readAlong(BuiltIn::LocalInvocationId, op.getDimension());
      })
      .Case([&](gpu::BlockIdOp op) -> Value {
        Value block = readAlong(BuiltIn::WorkgroupId, op.getDimension());
        if (!firstBlock || op.getDimension() != gpu::Dimension::x)
          return block;
        return spirv::IAddOp::create(b, firstBlock, block);
      })
      .Case([&](gpu::LaneIdOp) {
        return read(BuiltIn::SubgroupLocalInvocationId);
      })
      .Case([&](gpu::SubgroupIdOp) { return read(BuiltIn::SubgroupId); })
      .Case([&](gpu::SubgroupSizeOp) { return read(BuiltIn::SubgroupSize); })
      .Case([&](gpu::NumSubgroupsOp) { return read(BuiltIn::NumSubgroups); })
      .Default(Value());
}

Value EntryBuilder::convertAtomic(memref::AtomicRMWOp op) {
  auto build = [&]<typename AtomicOp>() -> Value {
    return AtomicOp::create(
        b, op.getType(), getPointer(op.getMemref(), op.getIndices()),
        op.getMemRefType().getMemorySpace() ? spirv::Scope::Workgroup
                                            : spirv::Scope::Device,
        MemorySemantics::None, op.getValue());
  };
  switch (op.getKind()) {
  case arith::AtomicRMWKind::addi:
    return build.operator()<spirv::AtomicIAddOp>();
  case arith::AtomicRMWKind::andi:
    return build.operator()<spirv::AtomicAndOp>();
  case arith::AtomicRMWKind::ori:
    return build.operator()<spirv::AtomicOrOp>();
  default:
    return nullptr;
  }
}

/// NVIDIA's driver drops a rounding whose result is widened again.
void EntryBuilder::hideResult(arith::TruncFOp op) {
  b.setInsertionPointAfter(op);
  Type bits = b.getIntegerType(op.getType().getIntOrFloatBitWidth());
  Value zero = bits == hiddenZero.getType()
                   ? hiddenZero
                   : arith::TruncIOp::create(b, bits, hiddenZero);
  auto rounded = arith::BitcastOp::create(b, bits, op);
  Value hidden = arith::BitcastOp::create(
      b, op.getType(), arith::XOrIOp::create(b, rounded, zero));
  op.getResult().replaceAllUsesExcept(hidden, rounded);
}

/// Lavapipe takes -0 + 0 to be -0, and NaN * 0 to be 0, if it sees the zero.
void EntryBuilder::hideZeros(Operation *op) {
  if (!isa<arith::AddFOp, arith::MulFOp, arith::DivFOp>(op))
    return;
  b.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands())
    if (Value x = operand.get(); matchPattern(x, m_PosZeroFloat()))
      operand.set(arith::UIToFPOp::create(b, x.getType(), hiddenZero));
}

LogicalResult EntryBuilder::convert(Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  MemorySemantics global = target.isVulkan()
                               ? MemorySemantics::UniformMemory
                               : MemorySemantics::CrossWorkgroupMemory;
  Value result;
  if (auto array = dyn_cast<memref::AllocaOp>(op)) {
    places[array] = {spirv::VariableOp::create(
        b, spirv::PointerType::get(getArrayType(array), StorageClass::Function),
        StorageClass::Function, /*initializer=*/nullptr)};
    return success();
  }
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    result = spirv::LoadOp::create(
        b, getPointer(load.getMemref(), load.getIndices()));
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    spirv::StoreOp::create(b, getPointer(store.getMemref(), store.getIndices()),
                           store.getValue());
  } else if (auto update = dyn_cast<memref::AtomicRMWOp>(op)) {
    result = convertAtomic(update);
  } else if (isa<arith::IndexCastOp>(op) &&
             op->getOperand(0).getType().isIndex()) {
    result = convertId(op->getOperand(0).getDefiningOp());
  } else if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op)) {
    result = spirv::GroupNonUniformShuffleXorOp::create(
        b, spirv::Scope::Subgroup, shuffle.getValue(), shuffle.getOffset());
  } else if (isa<math::CtPopOp>(op)) {
    result = spirv::BitCountOp::create(b, op->getOperand(0));
  } else if (isa<gpu::BarrierOp>(op)) {
    spirv::ControlBarrierOp::create(
        b, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
        MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory |
            (exchangesGlobal ? global : MemorySemantics::None));
  } else if (isa<LLVM::FenceOp>(op)) {
    spirv::MemoryBarrierOp::create(b, spirv::Scope::Device,
                                   MemorySemantics::AcquireRelease | global);
  } else if (isa<gpu::ReturnOp>(op)) {
    spirv::ReturnOp::create(b);
  } else {
    return success();
  }
  if (op->getNumResults() > 0 && !result)
    return op->emitError() << "cannot compile '" << op->getName() << "' for "
                           << target.getName();
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
  return success();
}

FailureOr<spirv::FuncOp> EntryBuilder::build() {
  func = spirv::FuncOp::create(b, kernel.getName(), b.getFunctionType({}, {}));
  Block *body = func.addEntryBlock();
  b.setInsertionPointToEnd(body);
  if (target.isVulkan())
    bindVulkanParameters();
  else
    bindOpenCLParameters();
  for (auto [number, buffer] :
       llvm::enumerate(kernel.getWorkgroupAttributions()))
    bindLocal(buffer, number);
  body->getOperations().splice(body->end(), kernel.front().getOperations());

  if (hiddenZero) {
    func.walk([&](arith::TruncFOp op) { hideResult(op); });
    func.walk([&](Operation *op) { hideZeros(op); });
  }
  if (func.walk([&](Operation *op) { return WalkResult(convert(op)); })
          .wasInterrupted())
    return failure();
  func.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  return func;
}

FailureOr<spirv::FuncOp> sched::buildEntry(gpu::GPUFuncOp kernel,
                                           spirv::ModuleOp module,
                                           const Target &target) {
  return EntryBuilder(kernel, module, target).build();
}
