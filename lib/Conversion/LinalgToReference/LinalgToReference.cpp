//===- LinalgToReference.cpp - Lower a program to upstream's plain loops --===//
//
// Nothing here is shared with the importer or the materializer, so that the
// reference can catch their mistakes.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"

#include "Reference.h"

#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/AllocationOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTLINALGTOREFERENCE
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::reference;

static Type toSignless(Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  return integer ? withElement(type, IntegerType::get(type.getContext(),
                                                      integer.getWidth()))
                 : type;
}

static Value castSign(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

/// Even folding would use the flags, to drop a truncation.
static void clearFastMath(arith::ArithFastMathInterface op) {
  op->setAttr(op.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op.getContext(),
                                            arith::FastMathFlags::none));
}

/// Removes signed and unsigned types, which loops cannot compute with.
static void makeSignless(func::FuncOp func) {
  forEachValue(func,
               [](Value value) { value.setType(toSignless(value.getType())); });
  func.walk([](Operation *op) {
    if (isa<UnrealizedConversionCastOp>(op) &&
        llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}

static void decomposeSoftmax(linalg::SoftmaxOp op) {
  IRRewriter rewriter(op);
  if (op.hasPureTensorSemantics())
    rewriter.replaceOp(op, *op.decomposeOperation(rewriter));
}

/// Upstream bufferizes a pad, a concatenation or a collapse of a statically
/// empty tensor to a view that its own verifier refuses.
static void skipEmptyOperands(Operation *op) {
  auto isEmpty = [](Value tensor) {
    return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
  };
  if (!isa<tensor::PadOp, tensor::ConcatOp, tensor::CollapseShapeOp>(op) ||
      !llvm::any_of(op->getOperands(), [&](Value operand) {
        return isa<TensorType>(operand.getType()) && isEmpty(operand);
      }))
    return;
  auto concat = dyn_cast<tensor::ConcatOp>(op);
  if (concat && !isEmpty(concat)) {
    auto inputs =
        llvm::filter_to_vector(concat.getInputs(), std::not_fn(isEmpty));
    if (!inputs.empty())
      return concat.getInputsMutable().assign(inputs);
  }

  IRRewriter rewriter(op);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(rewriter, op, shapes)))
    return;
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shapes[0]))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(rewriter, op->getLoc(), size));
  if (!isa<tensor::PadOp>(op)) {
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, type, sizes);
    return;
  }
  auto padding =
      tensor::GenerateOp::create(rewriter, op->getLoc(), type, sizes);
  padding.getBody().takeBody(op->getRegion(0));
  rewriter.replaceOp(op, padding);
}

/// Makes `loops` take a buffer for each argument and then for each result.
static void passBuffers(func::FuncOp loops, TypeRange bufferTypes) {
  Block &body = loops.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(loops.getLoc(), &body);
  unsigned numInputs = body.getNumArguments();
  for (Type type : bufferTypes)
    body.addArgument(type, b.getLoc());
  for (unsigned input : llvm::seq(numInputs))
    body.getArgument(input).replaceAllUsesWith(
        bufferization::ToTensorOp::create(b, body.getArgument(input).getType(),
                                          body.getArgument(numInputs + input),
                                          /*restrict=*/true));
  body.eraseArguments(0, numInputs);

  Operation *end = body.getTerminator();
  b.setInsertionPoint(end);
  for (auto [result, buffer] : llvm::zip_equal(
           end->getOperands(), body.getArguments().drop_front(numInputs)))
    bufferization::MaterializeInDestinationOp::create(b, result, buffer)
        .setWritable(true);
  end->setOperands({});
  loops.setType(b.getFunctionType(bufferTypes, {}));
}

/// Moves the body of `func` to a new function in `library`. What stays behind
/// checks the sizes, allocates the results and calls it.
static FailureOr<func::FuncOp> outline(func::FuncOp func, ModuleOp library,
                                       StringRef name) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(func.getLoc(), library.getBody());
  auto loops = func::FuncOp::create(b, name, func.getFunctionType());
  loops.setPrivate();
  loops.getBody().takeBody(func.getBody());
  b.setInsertionPointToEnd(func.addEntryBlock());
  makeSignless(loops);
  loops.walk(decomposeSoftmax);
  insertChecks(loops);

  SizeHoister hoister(b, func.getArguments());
  hoister.moveAssertions(loops);
  SmallVector<Value> buffers, results;
  for (Value argument : func.getArguments()) {
    auto type = cast<RankedTensorType>(toSignless(argument.getType()));
    buffers.push_back(bufferization::ToBufferOp::create(
        b, bufferization::getMemRefTypeWithFullyDynamicLayout(type),
        castSign(b, argument, type), /*read_only=*/true));
  }
  Operation *end = loops.front().getTerminator();
  for (auto [number, result] : llvm::enumerate(end->getOperands())) {
    auto type = cast<RankedTensorType>(result.getType());
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(hoister.getSize(result, dim));
    if (llvm::is_contained(sizes, Value()))
      return end->emitError()
             << "the shape of result " << number << " of '" << func.getName()
             << "' must depend on sizes alone";
    buffers.push_back(memref::AllocOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()), sizes));
    results.push_back(
        castSign(b, bufferization::ToTensorOp::create(b, type, buffers.back()),
                 func.getResultTypes()[number]));
  }
  passBuffers(loops, ValueRange(buffers).getTypes());

  auto launch = scf::ExecuteRegionOp::create(b, TypeRange());
  func::ReturnOp::create(b, results);
  b.createBlock(&launch.getRegion());
  func::CallOp::create(b, loops, buffers);
  scf::YieldOp::create(b);
  return loops;
}

/// Whether `func` has a form that a library can hold. The back end explains
/// what is wrong with any other.
static bool isEntry(func::FuncOp func) {
  auto isPlainTensor = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && !tensor.getEncoding() &&
           tensor.getElementType().isIntOrIndexOrFloat();
  };
  return func.isPublic() && func.getBody().hasOneBlock() &&
         llvm::all_of(func.getArgumentTypes(), isPlainTensor) &&
         llvm::all_of(func.getResultTypes(), isPlainTensor);
}

static LogicalResult verifySupported(func::FuncOp func) {
  WalkResult result = func.walk([](Operation *op) -> WalkResult {
    bool isKnown =
        llvm::is_contained({"affine", "arith", "builtin", "cf", "func", "index",
                            "linalg", "math", "scf", "tensor", "ub"},
                           op->getName().getDialectNamespace());
    if (isKnown && op->isRegistered() && !isa<CallOpInterface>(op) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<UnrankedTensorType>))
      return success();
    return op->emitError()
           << "cannot compile '" << op->getName()
           << "' for the reference, which takes linalg on ranked tensors";
  });
  return failure(result.wasInterrupted());
}

static void buildPreparation(OpPassManager &pm) {
  pm.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  pm.addPass(createConvertElementwiseToLinalgPass());
}

static void buildBufferization(OpPassManager &pm) {
  pm.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  pm.addPass(bufferization::createOneShotBufferizePass());
  bufferization::buildBufferDeallocationPipeline(pm);
  // Frees each temporary after its last use, not at the end.
  pm.addNestedPass<func::FuncOp>(
      bufferization::createOptimizeAllocationLivenessPass());
  pm.addPass(createConvertBufferizationToMemRefPass());
}

static void buildLoops(OpPassManager &pm) {
  pm.addPass(createConvertLinalgToLoopsPass());
}

namespace {

struct ConvertLinalgToReferencePass
    : sched::impl::ConvertLinalgToReferenceBase<ConvertLinalgToReferencePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    OpPassManager pm(ModuleOp::getOperationName());
    for (auto build : {buildPreparation, buildBufferization, buildLoops})
      build(pm);
    pm.getDependentDialects(registry);
    arith::registerBufferDeallocationOpInterfaceExternalModels(registry);
    arith::registerBufferizableOpInterfaceExternalModels(registry);
    arith::registerBufferViewFlowOpInterfaceExternalModels(registry);
    linalg::registerBufferizableOpInterfaceExternalModels(registry);
    memref::registerAllocationOpInterfaceExternalModels(registry);
    scf::registerBufferDeallocationOpInterfaceExternalModels(registry);
    scf::registerBufferizableOpInterfaceExternalModels(registry);
    tensor::registerBufferizableOpInterfaceExternalModels(registry);
    tensor::registerInferTypeOpInterfaceExternalModels(registry);
  }

  void runOnOperation() override {
    if (failed(convert(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult runOn(ModuleOp module,
                      function_ref<void(OpPassManager &)> build) {
    OpPassManager pm(ModuleOp::getOperationName());
    build(pm);
    return runPipeline(pm, module);
  }

  LogicalResult convert(ModuleOp module) {
    module.walk(clearFastMath);
    if (failed(runOn(module, buildPreparation)))
      return failure();

    // The loops get a module of their own while they are bufferized, since the
    // entry points keep their tensors.
    SymbolTable symbols(module);
    auto b = OpBuilder::atBlockEnd(module.getBody());
    auto library = ModuleOp::create(b, module.getLoc());
    for (func::FuncOp func : module.getOps<func::FuncOp>()) {
      if (!isEntry(func))
        continue;
      std::string name = (func.getName() + ".loops").str();
      while (symbols.lookup(name))
        name += '_';
      if (failed(verifySupported(func)))
        return failure();
      FailureOr<func::FuncOp> loops = outline(func, library, name);
      if (failed(loops))
        return failure();
      if (!strict)
        widenFloats(*loops);
    }

    library.walk(skipEmptyOperands);
    if (failed(runOn(library, buildBufferization)))
      return failure();
    // A strided memref.copy would call MLIR's runtime library.
    library.walk([&](memref::CopyOp copy) {
      b.setInsertionPoint(copy);
      linalg::makeMemRefCopyOp(b, copy.getLoc(), copy.getSource(),
                               copy.getTarget());
      copy.erase();
    });
    if (failed(runOn(library, buildLoops)))
      return failure();

    module.getBody()->getOperations().splice(
        module.end(), library.getBody()->getOperations());
    library.erase();
    return success();
  }
};

} // namespace
