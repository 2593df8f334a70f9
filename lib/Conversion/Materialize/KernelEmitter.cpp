//===- KernelEmitter.cpp - The host code of a kernel ----------------------===//

#include "KernelEmitter.h"

#include "Conversion/Passes.h"
#include "Lanes.h"
#include "StageEmitter.h"
#include "Tasks.h"
#include "Transforms/Accesses.h"
#include "Transforms/Schedule.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// A tensor of the caller's, as the host sees it.
struct HostTensor {
  Value flat;
  Value address;
  /// For an input: its strides, and the elements from its first to its last.
  SmallVector<Value> strides = {};
  Value span = {};
};

/// The inputs and results that the variants of a kernel share.
struct HostTensors {
  /// Where they are defined, outside the choice of a variant.
  Block *block;
  DenseMap<Value, HostTensor> inputs;
  SmallVector<HostTensor> results;
  /// Workspace, to be freed after the last launch.
  SmallVector<Value> temporaries;
  /// For each variant so far: its alignment, and whether the sizes suit it.
  SmallVector<std::pair<int64_t, Value>> conditions;
};

/// Emits one variant: its condition, its workspace and its launches.
class VariantEmitter {
public:
  VariantEmitter(ImplicitLocOpBuilder &builder, KernelOp kernel,
                 const Target &target, HostTensors &host)
      : builder(builder), kernel(kernel), target(target), host(host),
        algebra(kernel), emitter(builder, algebra, target.isGPU()) {}

  /// Emits what must precede the choice of a variant.
  LogicalResult prepare();
  Value getCondition() const { return condition; }
  LogicalResult emitLaunches();

private:
  Value emitSizeCondition();
  Value emitLayoutCondition();
  SmallVector<IndexExpr> getShape(Value tensor);
  Type findPositionType();
  void addInputsAndResults();
  Value allocateZeroed(MemRefType type);
  void addTemporaries(Value mayRun);
  void addLocalBuffers(const StageNode &root, Device &device);
  bool readsAgain(const StageNode &root);
  LogicalResult emitLaunch(const StageNode &root);

  ImplicitLocOpBuilder &builder;
  KernelOp kernel;
  const Target &target;
  HostTensors &host;
  IndexAlgebra algebra;
  IndexEmitter emitter;
  std::optional<LoopTree> tree;
  /// Zero unless the variant requires dense tensors.
  int64_t denseAlignment = 0;
  Type positionType;
  Value condition;
  DenseMap<Value, Buffer> buffers;
  DenseMap<const StageNode *, Value> counters;
  SmallVector<std::pair<std::unique_ptr<Device>, StageOp>> launched;
};
} // namespace

/// A 1-D view of `size` elements of `memref`, in the type that memory has.
static Value flatten(ImplicitLocOpBuilder &builder, Value memref,
                     OpFoldResult offset, Value size) {
  MemRefLayoutAttrInterface layout;
  if (isa<Value>(offset))
    layout = builder.getAttr<StridedLayoutAttr>(ShapedType::kDynamic,
                                                ArrayRef<int64_t>{1});
  Type element = getElementTypeOrSelf(memref);
  auto getType = [&](Type type) {
    return MemRefType::get(ShapedType::kDynamic, type, layout);
  };
  Value flat = memref::ReinterpretCastOp::create(
      builder, getType(element), memref, offset, OpFoldResult(size),
      OpFoldResult(builder.getIndexAttr(1)));
  if (getMemoryType(element) == element)
    return flat;
  return UnrealizedConversionCastOp::create(
             builder, getType(getMemoryType(element)), flat)
      .getResult(0);
}

static HostTensor viewInput(ImplicitLocOpBuilder &builder, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> anyStrides(type.getRank(), ShapedType::kDynamic);
  Value memref = bufferization::ToBufferOp::create(
      builder,
      MemRefType::get(
          type.getShape(), type.getElementType(),
          builder.getAttr<StridedLayoutAttr>(ShapedType::kDynamic, anyStrides)),
      tensor, /*read_only=*/true);
  // Bufferization sees the kernel's read here. If CSE merged it with an earlier
  // kernel's, an op between the two could overwrite the tensor.
  memref.getDefiningOp()->setAttr("sched.read",
                                  DistinctAttr::create(builder.getUnitAttr()));
  auto metadata = memref::ExtractStridedMetadataOp::create(builder, memref);

  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  auto addProduct = [&](Value sum, Value lhs, Value rhs) -> Value {
    return arith::AddIOp::create(builder, sum,
                                 arith::MulIOp::create(builder, lhs, rhs));
  };
  Value zero = constant(0), one = constant(1), span = one;
  for (auto [size, stride] :
       llvm::zip(metadata.getSizes(), metadata.getStrides()))
    span = addProduct(span, arith::SubIOp::create(builder, size, one), stride);
  for (Value size : metadata.getSizes())
    span = arith::SelectOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, size, zero),
        zero, span);
  Value address = addProduct(
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref),
      metadata.getOffset(), constant(getByteWidth(type.getElementType())));
  return {
      flatten(builder, metadata.getBaseBuffer(), metadata.getOffset(), span),
      address, metadata.getStrides(), span};
}

SmallVector<IndexExpr> VariantEmitter::getShape(Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(cast<ShapedType>(tensor.getType()).getRank()),
      [&](int64_t dim) { return algebra.getDim(tensor, dim); });
}

Value VariantEmitter::emitSizeCondition() {
  // What is being tested must not be assumed.
  IndexAlgebra plain;
  IndexEmitter plainEmitter(builder, plain, /*preferInt32=*/false);
  Mask holds;
  for (RequireExtentOp requirement : kernel.getOps<RequireExtentOp>()) {
    IndexExpr size = plain.getExtent(requirement.getAxes());
    if (std::optional<int64_t> least = requirement.getAtLeast())
      holds.requireNonNegative(size - *least, plain);
    if (std::optional<int64_t> most = requirement.getAtMost())
      holds.requireNonNegative(*most - size, plain);
    if (std::optional<int64_t> factor = requirement.getMultipleOf())
      holds.requireNonNegative(plain.mod(size, *factor) * -1, plain);
  }
  return holds.emitAll(plainEmitter);
}

Value VariantEmitter::emitLayoutCondition() {
  Value holds = createBool(builder, true);
  auto requireEqual = [&](Value value, const IndexExpr &expected) {
    holds = createAnd(builder,
                      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                            value, emitter.emit(expected)),
                      holds);
  };
  auto requireAligned = [&](const HostTensor &tensor) {
    if (denseAlignment > 1)
      requireEqual(arith::AndIOp::create(builder, tensor.address,
                                         emitter.emit(denseAlignment - 1)),
                   0);
  };
  if (denseAlignment == 0)
    return holds;
  for (Value input : kernel.getInputs()) {
    const HostTensor &tensor = host.inputs.at(input);
    requireAligned(tensor);
    for (auto [actual, dense] :
         llvm::zip(tensor.strides, getDenseStrides(getShape(input))))
      requireEqual(actual, dense);
  }
  llvm::for_each(host.results, requireAligned);
  return holds;
}

/// Whether `combiner` does more to `index` values than choose among its own.
static bool computesOnIndices(CombinerOp combiner) {
  auto isSmall = [](Attribute attr) {
    auto integer = dyn_cast<IntegerAttr>(attr);
    return !integer || !integer.getType().isIndex() ||
           llvm::isInt<32>(integer.getInt());
  };
  bool computes =
      combiner.canMerge() && !llvm::all_of(*combiner.getIdentity(), isSmall);
  combiner->walk([&](Operation *op) {
    bool chooses = isa<arith::CmpIOp, arith::SelectOp, arith::MinUIOp,
                       arith::MaxSIOp, arith::ConstantOp, YieldOp>(op);
    computes |= !chooses &&
                llvm::any_of(op->getResultTypes(), llvm::IsaPred<IndexType>);
    for (Value operand : op->getOperands()) {
      Attribute constant;
      if (!operand.getType().isIndex())
        continue;
      if (matchPattern(operand, m_Constant(&constant)))
        computes |= !chooses || !isSmall(constant);
      else
        computes |= !chooses || !combiner->isAncestor(
                                    operand.getParentBlock()->getParentOp());
    }
  });
  return computes;
}

/// i32 if every `index` element of every stage is known to fit, else `index`.
Type VariantEmitter::findPositionType() {
  auto fits = [&](Value value) {
    auto read = value.getDefiningOp<ReadOp>();
    return !value.getType().isIndex() || (read && read.getProducer()) ||
           algebra.getRange(algebra.get(value)).fitsInt32();
  };
  for (StageOp stage : kernel.getOps<StageOp>()) {
    bool hasPositions = llvm::any_of(stage.getResultTypes(), [](Type type) {
      return getElementTypeOrSelf(type).isIndex();
    });
    if ((stage.isReduction() && computesOnIndices(stage.getCombinerOp())) ||
        !llvm::all_of(stage.getYielded(), fits) ||
        (hasPositions && (stage.isOutput() || !stage.getInit().empty())))
      return builder.getIndexType();
  }
  return builder.getI32Type();
}

void VariantEmitter::addInputsAndResults() {
  auto add = [&](Value tensor, const HostTensor &actual) -> Buffer & {
    return buffers[tensor] =
               Buffer::dense(actual.flat, getElementTypeOrSelf(tensor),
                             getShape(tensor), denseAlignment, target);
  };
  for (Value input : kernel.getInputs()) {
    if (!host.inputs.contains(input))
      host.inputs[input] = viewInput(builder, input);
    const HostTensor &actual = host.inputs[input];
    Buffer &buffer = add(input, actual);
    if (denseAlignment != 0)
      continue;
    Interval natural{0, Interval::kUnbounded};
    buffer.size = algebra.makeAtom(actual.span, natural);
    for (auto [stride, value] : llvm::zip(buffer.strides, actual.strides))
      stride = algebra.makeAtom(value, natural);
  }
  for (auto [result, actual] : llvm::zip(kernel.getYielded(), host.results)) {
    Buffer &buffer = add(result, actual);
    if (target.isCPU() && result.getDefiningOp()->hasAttr(kStreamedAttrName))
      buffer.streamedAddress = actual.address;
  }
}

Value VariantEmitter::allocateZeroed(MemRefType type) {
  OpBuilder::InsertionGuard guard(builder);
  while (builder.getInsertionBlock() != host.block)
    builder.setInsertionPoint(builder.getInsertionBlock()->getParentOp());
  auto alloc = memref::AllocOp::create(
      builder, type, builder.getI64IntegerAttr(sizeof(int64_t)));
  alloc->setAttr(kZeroedAttrName, builder.getUnitAttr());
  gpu::MemsetOp::create(builder, /*asyncToken=*/Type(), ValueRange(), alloc,
                        createZeros(builder, type.getElementType()));
  host.temporaries.push_back(alloc);
  return alloc;
}

void VariantEmitter::addTemporaries(Value mayRun) {
  for (const StageNode &node : tree->getNodes()) {
    if (node.isFinishedByLastBlock) {
      IndexExpr groups =
          algebra.getExtent(node.getStage().getLeaves().take_front(node.depth));
      counters[node.owner] = allocateZeroed(
          MemRefType::get(std::max<int64_t>(algebra.getRange(groups).max, 1),
                          builder.getI32Type()));
    }
    if (node.storage.scope != Scope::Global)
      continue;
    for (Value result : node.getStage().getResults()) {
      if (buffers.contains(result))
        continue;
      Type element = getElementTypeOrSelf(result);
      Buffer buffer =
          Buffer::dense(nullptr, element.isIndex() ? positionType : element,
                        getShape(result), target.vectorBytes, target);
      Value size = emitter.emit(buffer.size);
      size = createSelect(builder, mayRun, size, emitter.emit(0));
      buffer.memref = memref::AllocOp::create(
          builder,
          MemRefType::get(ShapedType::kDynamic,
                          getMemoryType(buffer.elementType)),
          size, builder.getI64IntegerAttr(target.vectorBytes));
      host.temporaries.push_back(buffer.memref);
      buffers[result] = buffer;
    }
  }
}

LogicalResult VariantEmitter::prepare() {
  tree = LoopTree::build(kernel, algebra);
  if (!tree)
    return failure();
  for (RequireDenseOp requirement : kernel.getOps<RequireDenseOp>())
    denseAlignment =
        std::max<int64_t>(denseAlignment, requirement.getAlignment());
  positionType = findPositionType();
  addInputsAndResults();
  Value sizeCondition = emitSizeCondition();
  // The workspace follows from sizes alone. This variant needs none if they
  // suit an earlier one that takes every layout that it does.
  Value mayRun = sizeCondition;
  for (auto [alignment, isSuited] : host.conditions)
    if (alignment == 0 ||
        (denseAlignment != 0 && denseAlignment % alignment == 0))
      mayRun =
          createSelect(builder, isSuited, createBool(builder, false), mayRun);
  host.conditions.push_back({denseAlignment, sizeCondition});
  addTemporaries(mayRun);
  condition = createAnd(builder, sizeCondition, emitLayoutCondition());
  return success();
}

void VariantEmitter::addLocalBuffers(const StageNode &root, Device &device) {
  for (const StageNode &node : tree->getNodes()) {
    if (&node.getRoot() != &root || node.storage.scope == Scope::Global)
      continue;
    for (Value result : node.getStage().getResults()) {
      Type element = getElementTypeOrSelf(result);
      buffers[result] =
          device.allocate(node.storage.scope, node.storage.shape,
                          element.isIndex() ? positionType : element);
    }
  }
}

/// Whether the launch of `root` reads an input that an earlier one has read.
/// The cache then holds its end, so that is where the blocks should start.
bool VariantEmitter::readsAgain(const StageNode &root) {
  return llvm::any_of(kernel.getInputs(), [&](Value input) {
    bool isReadBefore = false;
    for (const StageNode &node : tree->getNodes()) {
      if (llvm::none_of(node.getStage().getReads(),
                        [&](ReadOp read) { return read.getSource() == input; }))
        continue;
      if (&node.getRoot() == &root && isReadBefore)
        return true;
      isReadBefore |=
          node.getRoot().getStage()->isBeforeInBlock(root.getStage());
    }
    return false;
  });
}

LogicalResult VariantEmitter::emitLaunch(const StageNode &root) {
  std::unique_ptr<Device> device =
      target.isGPU()      ? createGPUDevice(emitter, target,
                                            [this](MemRefType type) {
                                         return allocateZeroed(type);
                                            })
      : target.isAscend() ? createTileDevice(emitter, target)
                          : createCPUDevice(emitter, target);
  // The stage with the most blocks gives the grid its shape.
  const StageNode *widest = &root;
  for (const StageNode &node : tree->getNodes()) {
    if (&node.getRoot() != &root)
      continue;
    if (node.isFinishedByLastBlock)
      widest = &node;
    if (node.isFinishedByLastBlock && target.isKhronos() &&
        !target.hasDeviceFences)
      return emitError(node.getStage().getLoc())
             << quote(node.getStage()) << " is combined by the last block, "
             << "but the target '" << target.getName()
             << "' has device-fences=0; combine it in a launch of its own";
    for (Loop loop : node.nest.getLoops())
      if (!device->supports(loop))
        return emitError(node.getStage().getLoc())
               << quote(node.getStage()) << " binds " << quote(loop.axis)
               << " to '" << stringifyMapping(loop.mapping)
               << "', which the target '"
               << (target.isKhronos() ? target.getName() : target.chip)
               << "' does not have";
  }

  Launch launch{*tree,
                root,
                emitter,
                *device,
                buffers,
                positionType,
                counters.lookup(&root)};
  auto getDim = [](Loop loop) {
    return loop.isBlock() ? static_cast<size_t>(loop.mapping) -
                                static_cast<size_t>(Mapping::BlockX)
                          : 0;
  };
  GridIndex grid{1, 1, 1};
  SmallVector<Loop> gridLoops;
  for (unsigned index :
       getLoopIndices(widest->nest.getLoopsWhere(&Loop::isGrid))) {
    Loop loop = widest->nest.getLoops()[index];
    IndexExpr size = algebra.getExtent(loop.axis);
    // Even with nothing to reduce, there must be a last block.
    if (widest != &root && index >= widest->depth)
      size = algebra.max(size, 1);
    grid[getDim(loop)] *= launch.gridSizes[loop.axis] = size;
    gridLoops.push_back(loop);
  }

  bool goesBackwards = target.isGPU() && readsAgain(root);
  Mask hasWork;
  hasWork.requireNonNegative({grid[0] - 1, grid[1] - 1, grid[2] - 1}, algebra);
  auto emitStages = [&] {
    if (!target.isAscend())
      addLocalBuffers(root, *device);
    device->emitStage(launch, root, {});
  };
  createIfThen(builder, hasWork.emitAll(emitter), [&] {
    if (target.kind == Target::Kind::CPU && !grid[0].asConstant())
      return launchInBatches(launch, gridLoops, emitStages);
    device->launch(grid, root.threads, [&](GridIndex position) {
      builder.getBlock()->getParentOp()->setAttr(kKernelAttrName,
                                                 kernel.getNameAttr());
      if (goesBackwards)
        position[0] = emitter.reverse(position[0], grid[0]);
      for (Loop loop : llvm::reverse(gridLoops)) {
        size_t dim = getDim(loop);
        IndexExpr size = launch.gridSizes[loop.axis];
        bool isFirst = loop == *llvm::find_if(gridLoops, [&](Loop other) {
                         return getDim(other) == dim;
                       });
        launch.gridPositions[loop.axis] =
            isFirst ? position[dim] : algebra.mod(position[dim], size);
        position[dim] = algebra.floorDiv(position[dim], size);
      }
      emitStages();
    });
  });
  launched.push_back({std::move(device), root.getStage()});
  return success();
}

LogicalResult VariantEmitter::emitLaunches() {
  bool isEmitted = true;
  auto emitAll = [&] {
    for (const StageNode *root : tree->getLaunches())
      isEmitted = isEmitted && succeeded(emitLaunch(*root));
  };
  auto finish = [&] {
    return success(isEmitted && llvm::all_of(launched, [](auto &launch) {
                     return succeeded(launch.first->finish(launch.second));
                   }));
  };
  auto inputs = llvm::filter_to_vector(kernel.getInputs(), [&](Value input) {
    return !buffers[input].strides.empty();
  });
  bool hasLanes = llvm::any_of(tree->getNodes(), [](const StageNode &node) {
    return node.nest.getLoopsWhere(&Loop::isVector) != 0;
  });
  if (target.isGPU() || denseAlignment != 0 || !hasLanes || inputs.empty()) {
    emitAll();
    return finish();
  }

  // A CPU's vectors need no alignment, so rows with gaps between them are as
  // good as dense ones. They are common enough to get code of their own.
  Value hasWholeRows = createBool(builder, true);
  for (Value input : inputs)
    hasWholeRows =
        createAnd(builder, hasWholeRows,
                  arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                        host.inputs.at(input).strides.back(),
                                        emitter.emit(1)));
  createIfThen(
      builder, hasWholeRows,
      [&] {
        llvm::SaveAndRestore anyStrides(buffers);
        for (Value input : inputs)
          buffers[input].strides.back() = 1;
        emitAll();
      },
      emitAll);
  return finish();
}

static LogicalResult
emitChoice(ImplicitLocOpBuilder &builder,
           ArrayRef<std::unique_ptr<VariantEmitter>> variants) {
  VariantEmitter &first = *variants.front();
  if (variants.size() == 1)
    return first.emitLaunches();
  bool isEmitted = true;
  createIfThen(
      builder, first.getCondition(),
      [&] { isEmitted = succeeded(first.emitLaunches()); },
      [&] {
        isEmitted =
            isEmitted && succeeded(emitChoice(builder, variants.drop_front()));
      });
  return success(isEmitted);
}

LogicalResult sched::materialize(RewriterBase &rewriter, KernelOp kernel,
                                 const Target &target) {
  SmallVector<KernelOp> chain;
  for (KernelOp next = kernel; next; next = next.getFallbackKernel())
    chain.push_back(next);
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);

  HostTensors host;
  host.block = kernel->getBlock();
  SmallVector<Value> allocations;
  IndexAlgebra algebra;
  IndexEmitter emitter(builder, algebra, /*preferInt32=*/false);
  for (Value result : chain.back().getYielded()) {
    auto type = cast<RankedTensorType>(result.getType());
    SmallVector<Value> sizes;
    IndexExpr count = 1;
    for (int64_t dim : llvm::seq(type.getRank())) {
      count *= algebra.getDim(result, dim);
      if (type.isDynamicDim(dim))
        sizes.push_back(emitter.emit(algebra.getDim(result, dim)));
    }
    Value memref = memref::AllocOp::create(
        builder, MemRefType::get(type.getShape(), type.getElementType()),
        sizes);
    allocations.push_back(memref);
    host.results.push_back(
        {flatten(builder, memref, builder.getIndexAttr(0), emitter.emit(count)),
         memref::ExtractAlignedPointerAsIndexOp::create(builder, memref)});
  }

  SmallVector<std::unique_ptr<VariantEmitter>> variants;
  for (KernelOp variant : chain) {
    variants.push_back(
        std::make_unique<VariantEmitter>(builder, variant, target, host));
    if (failed(variants.back()->prepare()))
      return failure();
  }
  if (failed(emitChoice(builder, variants)))
    return failure();
  for (Value temporary : host.temporaries)
    for (Operation *op : {temporary.getDefiningOp(),
                          &*memref::DeallocOp::create(builder, temporary)})
      op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                  builder.getUnitAttr());

  SmallVector<Value> tensors;
  // Folding hides a later kernel's read from bufferization, so a result may be
  // overwritten only by its one user.
  for (auto [result, memref] : llvm::zip(kernel.getResults(), allocations))
    tensors.push_back(bufferization::ToTensorOp::create(
        builder, result.getType(), memref, /*restrict=*/true,
        /*writable=*/result.hasOneUse()));
  rewriter.replaceOp(kernel, tensors);
  for (KernelOp fallback : llvm::drop_begin(chain))
    rewriter.eraseOp(fallback);
  return success();
}
