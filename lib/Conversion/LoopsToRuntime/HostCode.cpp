//===- HostCode.cpp - The plan and run functions --------------------------===//
//
// Both functions are translations of the same body, so they agree on every size
// and workspace offset. `plan` has no data and no strides: it leaves out each
// op that needs them, and it alone makes the checks.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "Conversion/Passes.h"
#include "Transforms/Accesses.h"
#include "sched/Program.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::sched;

namespace {

/// More than an address space holds, yet far from overflowing a sum of sizes.
constexpr double kMaxBufferBytes = 0x1p48;

/// A tensor, or the memref that holds one.
struct Buffer {
  /// The first element. Null in `plan`, and for a constant until it is read.
  Value memory = {};
  SmallVector<Value> sizes = {};
  /// Empty if the buffer is dense.
  SmallVector<Value> strides = {};
  /// The argument, constant or alloc that this is a view of.
  Value origin = {};
};

class HostTranslator {
public:
  HostTranslator(func::FuncOp func, Program &program,
                 const LLVMTypeConverter &converter)
      : func(func), program(program), converter(converter), b(func.getLoc()) {}

  LogicalResult buildPlan();
  LogicalResult buildRun();

private:
  LogicalResult translateBody(Value sizes, Value strides);
  LogicalResult translate(Block &block);
  LogicalResult translate(Operation *op);
  LogicalResult translateAlloc(memref::AllocOp alloc);
  LogicalResult translateToBuffer(bufferization::ToBufferOp op);
  LogicalResult translateReshape(Operation *op);
  LogicalResult translateIf(scf::IfOp op);
  void translateCast(Operation *op);
  void copy(Operation *op);

  /// In `plan`, returns `message` unless `condition` holds.
  void require(Value condition, const Twine &message);
  void requireEqual(Value lhs, Value rhs, const Twine &message);
  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value product(ValueRange factors);
  SmallVector<Value> getStaticSizes(Type type);
  SmallVector<Value> getStrides(const Buffer &buffer);
  /// Makes `memref` a view of `buffer`.
  void bind(Value memref, Buffer buffer);

  func::FuncOp func;
  Program &program;
  const LLVMTypeConverter &converter;
  HostBuilder b;

  bool isPlan = false;
  /// `run`'s table of tensors, and its workspace.
  Value data;
  Value workspace;
  /// The bytes of the workspace that are taken so far.
  Value workspaceEnd;
  int64_t numMessages = 0;
  IRMapping values;
  DenseMap<Value, Buffer> buffers;
  DenseMap<Operation *, int64_t> resultNumbers;
  DenseMap<Operation *, int64_t> zeroedOffsets;
};

} // namespace

/// Returns the alloc that holds `tensor`, or null.
static memref::AllocOp findAlloc(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  while (
      isa_and_present<bufferization::ToTensorOp, memref::CastOp, tensor::CastOp,
                      tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                      tensor::ReshapeOp, UnrealizedConversionCastOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return dyn_cast_if_present<memref::AllocOp>(op);
}

Value HostTranslator::product(ValueRange factors) {
  Value result = index(1);
  for (Value factor : factors)
    result = b.createOrFold<arith::MulIOp>(result, factor);
  return result;
}

SmallVector<Value> HostTranslator::getStaticSizes(Type type) {
  return llvm::map_to_vector(cast<ShapedType>(type).getShape(),
                             [&](int64_t size) { return index(size); });
}

SmallVector<Value> HostTranslator::getStrides(const Buffer &buffer) {
  SmallVector<Value> strides = buffer.strides;
  while (strides.size() < buffer.sizes.size())
    strides.push_back(
        product(ArrayRef(buffer.sizes).drop_front(strides.size() + 1)));
  return strides;
}

void HostTranslator::bind(Value memref, Buffer buffer) {
  if (!isPlan)
    values.map(memref,
               b.makeMemRef(converter, cast<MemRefType>(memref.getType()),
                            buffer.memory, buffer.sizes, getStrides(buffer)));
  buffers[memref] = std::move(buffer);
}

void HostTranslator::require(Value condition, const Twine &message) {
  if (!isPlan || matchPattern(condition, m_One()))
    return;
  Block *current = b.getInsertionBlock();
  Block *failed = b.createBlock(current->getParent());
  LLVM::GlobalOp text = b.defineBytes(
      program.symbol + ".message" + Twine(numMessages++), message.str() + '\0');
  LLVM::ReturnOp::create(b, LLVM::AddressOfOp::create(b, text).getResult());
  Block *passed = b.createBlock(current->getParent());
  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, condition, passed, failed);
  b.setInsertionPointToEnd(passed);
}

void HostTranslator::requireEqual(Value lhs, Value rhs, const Twine &message) {
  if (isPlan)
    require(b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs),
            message);
}

LogicalResult HostTranslator::translateAlloc(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  if (!type.getLayout().isIdentity() || type.getMemorySpace() ||
      alloc.getAlignment().value_or(1) > SCHED_WORKSPACE_ALIGNMENT)
    return alloc.emitError()
           << "a buffer must be dense, in the default memory space, and "
              "aligned to at most "
           << int64_t{SCHED_WORKSPACE_ALIGNMENT} << " bytes";

  auto result = resultNumbers.find(alloc);
  bool isResult = result != resultNumbers.end();
  int64_t elementBytes = getByteWidth(type.getElementType());
  auto real = [&](double value) -> Value {
    return arith::ConstantOp::create(b, b.getF64FloatAttr(value));
  };
  Buffer buffer = {.origin = alloc};
  // Floating point cannot wrap around.
  Value roughBytes = real(elementBytes);
  for (OpFoldResult mixed : alloc.getMixedSizes()) {
    auto dynamic = dyn_cast<Value>(mixed);
    Value size =
        dynamic ? values.lookup(dynamic) : index(*getConstantIntValue(mixed));
    // A variant that is not taken may ask for a negative size.
    Value clamped = b.createOrFold<arith::MaxSIOp>(size, index(0));
    if (isResult)
      requireEqual(size, clamped, "these inputs give a result a negative size");
    buffer.sizes.push_back(isResult ? size : clamped);
    roughBytes = b.createOrFold<arith::MulFOp>(
        roughBytes,
        b.createOrFold<arith::SIToFPOp>(b.getF64Type(), b.toI64(clamped)));
  }
  require(b.createOrFold<arith::CmpFOp>(arith::CmpFPredicate::ULT, roughBytes,
                                        real(kMaxBufferBytes)),
          "these inputs need a buffer larger than memory");

  Value offset = workspaceEnd;
  if (auto zeroed = zeroedOffsets.find(alloc); zeroed != zeroedOffsets.end()) {
    offset = index(zeroed->second);
  } else if (!isResult) {
    Value bytes = product({product(buffer.sizes), index(elementBytes)});
    Value alignment = index(SCHED_WORKSPACE_ALIGNMENT);
    Value lines = b.createOrFold<arith::CeilDivUIOp>(bytes, alignment);
    workspaceEnd =
        b.createOrFold<arith::AddIOp>(offset, product({lines, alignment}));
  }
  if (!isPlan)
    buffer.memory = isResult
                        ? b.loadElement(b.ptr, data,
                                        func.getNumArguments() + result->second)
                        : b.offsetBytes(workspace, offset);
  bind(alloc, std::move(buffer));
  return success();
}

LogicalResult HostTranslator::translateToBuffer(bufferization::ToBufferOp op) {
  Buffer buffer = buffers.lookup(op.getTensor());
  auto type = dyn_cast<MemRefType>(op.getType());
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type || type.getMemorySpace() ||
      failed(type.getStridesAndOffset(strides, offset)) ||
      (offset != 0 && ShapedType::isStatic(offset)) ||
      !(llvm::all_of(strides, ShapedType::isDynamic) ||
        (buffer.strides.empty() && type.getLayout().isIdentity())))
    return op.emitError() << "the buffer of a tensor must have dynamic "
                             "strides and offset, but has type "
                          << op.getType();

  if (auto constant = buffer.origin.getDefiningOp<arith::ConstantOp>();
      constant && !isPlan) {
    FailureOr<StringAttr> bytes = getConstantBytes(constant);
    if (failed(bytes))
      return failure();
    if (!llvm::is_contained(program.constants, *bytes))
      program.constants.push_back(*bytes);
    buffer.memory =
        b.loadElement(b.ptr, data,
                      func.getNumArguments() + func.getNumResults() +
                          (llvm::find(program.constants, *bytes) -
                           program.constants.begin()));
  }
  bind(op, std::move(buffer));
  return success();
}

void HostTranslator::translateCast(Operation *op) {
  Buffer buffer = buffers.lookup(op->getOperand(0));
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isDynamic(size))
      continue;
    requireEqual(buffer.sizes[dim], index(size),
                 "a tensor.cast needs dimension " + Twine(dim) +
                     " of its operand to be " + Twine(size));
    buffer.sizes[dim] = index(size);
  }
  buffers[op->getResult(0)] = std::move(buffer);
}

LogicalResult HostTranslator::translateReshape(Operation *op) {
  Buffer buffer = buffers.lookup(op->getOperand(0));
  if (!buffer.strides.empty())
    return op->emitError() << "cannot compile '" << op->getName()
                           << "' of an argument, which may not be dense";

  SmallVector<Value> sizes;
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    for (const ReassociationIndices &group : collapse.getReassociationIndices())
      sizes.push_back(
          product(ArrayRef(buffer.sizes).slice(group.front(), group.size())));
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    for (OpFoldResult size : expand.getMixedOutputShape())
      sizes.push_back(isa<Value>(size) ? values.lookup(cast<Value>(size))
                                       : index(*getConstantIntValue(size)));
  } else {
    Value shape = cast<tensor::ReshapeOp>(op).getShape();
    DenseIntElementsAttr constant;
    if (matchPattern(shape, m_Constant(&constant))) {
      for (const APInt &size : constant)
        sizes.push_back(index(size.getSExtValue()));
    } else if (auto elements = shape.getDefiningOp<tensor::FromElementsOp>()) {
      for (Value size : elements.getElements())
        sizes.push_back(getValueOrCreateCastToIndexLike(
            b, b.getLoc(), b.getIndexType(), values.lookup(size)));
    } else {
      return op->emitError(
          "the shape of a 'tensor.reshape' must depend on sizes alone");
    }
  }
  std::string message =
      ("these inputs do not fit the shape of a " + op->getName().getStringRef())
          .str();
  requireEqual(product(buffer.sizes), product(sizes), message);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  for (auto [size, declared] : llvm::zip_equal(sizes, type.getShape()))
    if (ShapedType::isStatic(declared))
      requireEqual(size, index(declared), message);
  buffer.sizes = std::move(sizes);
  buffers[op->getResult(0)] = std::move(buffer);
  return success();
}

LogicalResult HostTranslator::translateIf(scf::IfOp op) {
  if (isPlan)
    return success();
  auto copy = scf::IfOp::create(b, values.lookup(op.getCondition()),
                                /*withElseRegion=*/op.elseBlock() != nullptr);
  OpBuilder::InsertionGuard guard(b);
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions())) {
    if (from.empty())
      continue;
    b.setInsertionPointToStart(&to.front());
    if (failed(translate(from.front())))
      return failure();
  }
  return success();
}

void HostTranslator::copy(Operation *op) {
  if (isPlan) {
    SetVector<Value> used(op->operand_begin(), op->operand_end());
    getUsedValuesDefinedAbove(op->getRegions(), used);
    if (isLaunch(op) || !isMemoryEffectFree(op) ||
        !llvm::all_of(used,
                      [&](Value value) { return values.contains(value); }))
      return;
  }
  // Fold, so that kernels see the sizes that are static as constants.
  Operation *clone = b.clone(*op, values);
  SmallVector<Value> folded;
  if (op->getNumRegions() == 0 && succeeded(b.tryFold(clone, folded)) &&
      !folded.empty()) {
    values.map(op->getResults(), folded);
    clone->erase();
  }
}

LogicalResult HostTranslator::translate(Operation *op) {
  b.setLoc(op->getLoc());
  Value source = op->getNumOperands() ? op->getOperand(0) : Value();
  bool isOnBuffer = source && buffers.contains(source);

  // These ops are all that `plan` is for, so it cannot leave them out.
  if (isa<cf::AssertOp, memref::AllocOp>(op) && op->getParentOp() != func)
    return op->emitError() << "'" << op->getName()
                           << "' must be at the top level of its function";
  if (isa<cf::AssertOp, memref::AllocOp, tensor::DimOp, tensor::ExpandShapeOp,
          tensor::FromElementsOp>(op))
    for (Value operand : op->getOperands())
      if (!isa<TensorType>(operand.getType()) && !values.contains(operand))
        return op->emitError()
               << "'" << op->getName() << "' must depend on sizes alone";

  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return translateAlloc(alloc);
  if (auto toBuffer = dyn_cast<bufferization::ToBufferOp>(op))
    return translateToBuffer(toBuffer);
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          op))
    return translateReshape(op);
  if (isa<scf::IfOp>(op) && op->getNumResults() == 0)
    return translateIf(cast<scf::IfOp>(op));
  if (isa<memref::DeallocOp, tensor::FromElementsOp>(op))
    return success();

  if (auto check = dyn_cast<cf::AssertOp>(op)) {
    require(values.lookup(check.getArg()), check.getMsg());
  } else if (isa<bufferization::ToTensorOp>(op)) {
    if (!isOnBuffer)
      return op->emitError("a tensor must be made from a whole 'memref.alloc'");
    buffers[op->getResult(0)] = buffers.lookup(source);
  } else if (op->getNumResults() == 1 &&
             isa<TensorType>(op->getResult(0).getType())) {
    Value tensor = op->getResult(0);
    if (isa<arith::ConstantOp>(op))
      buffers[tensor] = {.sizes = getStaticSizes(tensor.getType()),
                         .origin = tensor};
    else
      translateCast(op);
  } else if (isa<tensor::DimOp, memref::DimOp>(op) && isOnBuffer) {
    Value dim = values.lookupOrNull(op->getOperand(1));
    std::optional<int64_t> number =
        dim ? getConstantIntValue(dim) : std::nullopt;
    ArrayRef<Value> sizes = buffers[source].sizes;
    if (!number || *number < 0 || *number >= std::ssize(sizes))
      return op->emitError() << "the dimension of '" << op->getName()
                             << "' must be a constant below the rank";
    values.map(op->getResult(0), sizes[*number]);
  } else if (isa<memref::CastOp>(op) && isOnBuffer &&
             isa<MemRefType>(op->getResult(0).getType())) {
    bind(op->getResult(0), buffers.lookup(source));
  } else if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op);
             metadata && isOnBuffer) {
    const Buffer buffer = buffers.lookup(source);
    values.map(metadata.getSizes(), buffer.sizes);
    if (isPlan)
      return success();
    bind(metadata.getBaseBuffer(),
         {.memory = buffer.memory, .origin = metadata.getBaseBuffer()});
    values.map(metadata.getOffset(), index(0));
    values.map(metadata.getStrides(), getStrides(buffer));
  } else {
    copy(op);
  }
  return success();
}

LogicalResult HostTranslator::translate(Block &block) {
  for (Operation &op : block.without_terminator())
    if (failed(translate(&op)))
      return failure();
  return success();
}

LogicalResult HostTranslator::translateBody(Value sizes, Value strides) {
  for (auto [number, result] :
       llvm::enumerate(func.front().getTerminator()->getOperands())) {
    memref::AllocOp alloc = findAlloc(result);
    if (!alloc || alloc->hasAttr(kZeroedAttrName) ||
        !resultNumbers.try_emplace(alloc, number).second)
      return func.front().getTerminator()->emitError()
             << "result " << number << " of '" << func.getName()
             << "' is not computed into a buffer of its own";
  }

  // Counters come first, where they stay put whatever the sizes.
  program.zeroedBytes = 0;
  for (auto alloc : func.getOps<memref::AllocOp>()) {
    if (!alloc->hasAttr(kZeroedAttrName))
      continue;
    MemRefType type = alloc.getType();
    if (!type.hasStaticShape())
      return alloc.emitError("a zeroed buffer must have a static size");
    zeroedOffsets[alloc] = program.zeroedBytes;
    program.zeroedBytes += llvm::alignTo(
        type.getNumElements() * getByteWidth(type.getElementType()),
        SCHED_WORKSPACE_ALIGNMENT);
  }
  workspaceEnd = index(program.zeroedBytes);

  int64_t dimension = 0;
  for (BlockArgument argument : func.getArguments()) {
    Buffer buffer = {.origin = argument};
    if (!isPlan)
      buffer.memory = b.loadElement(b.ptr, data, argument.getArgNumber());
    for (int64_t size : cast<ShapedType>(argument.getType()).getShape()) {
      buffer.sizes.push_back(
          ShapedType::isStatic(size)
              ? index(size)
              : b.toIndex(b.loadElement(b.i64, sizes, dimension)));
      buffer.strides.push_back(
          isPlan ? Value()
                 : b.toIndex(b.loadElement(b.i64, strides, dimension)));
      ++dimension;
    }
    buffers[argument] = std::move(buffer);
  }
  return translate(func.front());
}

LogicalResult HostTranslator::buildPlan() {
  isPlan = true;
  LLVM::LLVMFuncOp plan = program.plan =
      b.beginFunction(func->getBlock(), program.symbol + ".plan", b.ptr,
                      {b.ptr, b.ptr, b.ptr}, LLVM::Linkage::Internal);
  if (failed(translateBody(plan.getArgument(0), /*strides=*/nullptr)))
    return failure();
  int64_t dimension = 0;
  for (Value result : func.front().getTerminator()->getOperands())
    for (Value size : buffers[result].sizes)
      b.storeElement(b.toI64(size), plan.getArgument(1), dimension++);
  b.storeElement(b.toI64(workspaceEnd), plan.getArgument(2), 0);
  LLVM::ReturnOp::create(b, b.null());
  return success();
}

LogicalResult HostTranslator::buildRun() {
  LLVM::LLVMFuncOp run = program.run = b.beginFunction(
      func->getBlock(), program.symbol + ".run", /*result=*/nullptr,
      {b.ptr, b.ptr, b.ptr, b.ptr, b.ptr}, LLVM::Linkage::Internal);
  data = run.getArgument(1);
  workspace = run.getArgument(4);
  if (failed(translateBody(run.getArgument(2), run.getArgument(3))))
    return failure();
  LLVM::ReturnOp::create(b, ValueRange());

  int64_t numTensors =
      func.getNumArguments() + func.getNumResults() + program.constants.size();
  if (numTensors > SCHED_MAX_TENSORS)
    return func.emitError()
           << "'" << func.getName() << "' has " << numTensors
           << " arguments, results and constants, above the limit of "
           << int64_t{SCHED_MAX_TENSORS};
  return success();
}

LogicalResult sched::buildHostCode(func::FuncOp func, Program &program,
                                   const LLVMTypeConverter &converter) {
  if (failed(HostTranslator(func, program, converter).buildPlan()))
    return failure();
  return HostTranslator(func, program, converter).buildRun();
}
