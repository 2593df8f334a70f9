//===- EmitKernels.cpp - Kernels from plans -------------------------------===//

#include "Emitter.h"

#include "Transforms/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// `d1` for loop 1, and `d1a`, `d1b` and so on for its pieces.
static std::string getName(ArrayRef<Axis> axes, size_t position) {
  auto isSameLoop = [&](const Axis &other) {
    return other.loop == axes[position].loop;
  };
  std::string name = "d" + std::to_string(axes[position].loop);
  if (llvm::count_if(axes, isSameLoop) > 1)
    name += static_cast<char>(
        'a' + llvm::count_if(axes.take_front(position), isSameLoop));
  return name;
}

Value Emitter::emitCombiner(const Stage &stage) {
  const Combiner &combiner = *stage.combiner;
  auto op = CombinerOp::create(
      body, loc, body.getType<CombinerType>(), combiner.name,
      combiner.merge.empty() ? ArrayAttr()
                             : body.getArrayAttr(combiner.identity));
  auto fillRegion = [&](Region &region, ArrayRef<Expr> values) {
    if (values.empty())
      return;
    Block &block = region.emplaceBlock();
    for (Expr x : llvm::concat<const Expr>(values, stage.values))
      block.addArgument(x->type, loc);
    fill(block, values);
  };
  fillRegion(op.getMerge(), combiner.merge);
  fillRegion(op.getStep(), combiner.step);
  return op;
}

void Emitter::emitKernel(const Kernel &kernel, StringRef name,
                         const DenseSet<Result> &escaping) {
  ArrayRef<Axis> axes = kernel.front()->axes;
  SmallVector<Result> results;
  SmallVector<Type> resultTypes;
  for (Stage *stage : kernel) {
    SmallVector<int64_t> shape;
    for (unsigned axis : stage->spatial)
      shape.push_back(
          axes[axis].extent.asConstant().value_or(ShapedType::kDynamic));
    for (auto [number, type] : llvm::enumerate(stage->getElementTypes())) {
      if (escaping.contains({stage, number})) {
        results.push_back({stage, number});
        resultTypes.push_back(RankedTensorType::get(shape, type));
      }
    }
  }

  loc = kernel.front()->loc;
  auto op = KernelOp::create(host, loc, resultTypes, name, ValueRange());
  OpBuilder::InsertionGuard guard(host);
  host.setInsertionPoint(op);
  inBlock(op.getRegion().emplaceBlock(), [&] {
    for (auto [position, axis] : llvm::enumerate(axes)) {
      Value value =
          AxisOp::create(body, loc, getName(axes, position), emit(axis.extent));
      bodyValues[exprs.index(axis.variable)] = value;
    }
    auto getAxes = [&](const Stage &stage, ArrayRef<unsigned> positions) {
      return llvm::map_to_vector(stage.getVariables(positions),
                                 [&](const IndexExpr &i) { return emit(i); });
    };

    DenseMap<Stage *, Value> combiners;
    for (Stage *stage : kernel) {
      loc = stage->loc;
      if (!stage->remark.empty())
        emitRemark(loc, stage->remark);
      if (stage->combiner) {
        // The types of a step's contributions are not part of the combiner.
        Stage *first = *llvm::find_if(kernel, [&](Stage *other) {
          return other == stage || (other->combiner == stage->combiner &&
                                    !stage->combiner->merge.empty());
        });
        Value combiner =
            first == stage ? emitCombiner(*stage) : combiners.at(first);
        combiners[stage] = combiner;
      }
      auto stageOp = StageOp::create(
          body, loc, getUnusedName(op, stage->name), stage->getElementTypes(),
          getAxes(*stage, stage->spatial), getAxes(*stage, stage->reduced),
          combiners.lookup(stage));
      if (!stage->inits.empty())
        fill(stageOp.getInit().emplaceBlock(), stage->inits);
      fill(stageOp.getBody().front(), stage->values);
      for (OpResult result : stageOp.getResults())
        tensors[{stage, result.getResultNumber()}] = result;
    }
    YieldOp::create(body, op.getLoc(),
                    llvm::map_to_vector(results, [&](Result result) {
                      return tensors.at(result);
                    }));
  });
  for (auto [result, value] : llvm::zip_equal(results, op.getResults()))
    tensors[result] = value;
}

void Emitter::emitKernels(ArrayRef<Kernel> kernels, ArrayRef<Output> outputs,
                          function_ref<std::string()> getNextName) {
  DenseSet<Result> escaping;
  for (const Output &output : outputs)
    escaping.insert({output.stage, output.result});
  for (const Kernel &kernel : kernels) {
    for (Stage *stage : kernel) {
      for (Expr read : stage->getReads())
        if (read->stage && !llvm::is_contained(kernel, read->stage))
          escaping.insert({read->stage, read->number});
      // A fused `x * s - max(x * s)` is not 0 at the maximum, and its `exp`
      // can overflow.
      if (stage->combiner && stage->combiner->name != "add")
        for (Expr value : stage->values)
          if (value->is<arith::MulFOp>() && value->origin)
            uncontracted.insert(value->origin);
    }
  }
  for (const Kernel &kernel : kernels)
    emitKernel(kernel, getNextName(), escaping);
}

Value Emitter::emitOutput(const Output &output, RankedTensorType type) {
  Value tensor = tensors.at({output.stage, output.result});
  loc = output.stage->loc;

  // Pieces of axes are collapsed, and then unit dimensions are put back.
  SmallVector<ReassociationIndices> pieces, withUnits;
  SmallVector<OpFoldResult> sizes;
  int64_t next = 0;
  for (auto [dim, span] : llvm::enumerate(output.spans)) {
    IndexExpr size = 1;
    if (span > 0)
      pieces.push_back(llvm::to_vector<2>(llvm::seq(next, next + span)));
    for (; span > 0 && next <= pieces.back().back(); ++next)
      size *= output.stage->getSize(next);
    sizes.push_back(getAsOpFoldResult(emit(size)));
    withUnits.resize(std::max<size_t>(pieces.size(), 1));
    withUnits.back().push_back(dim);
  }
  if (static_cast<int64_t>(pieces.size()) < next)
    tensor = tensor::CollapseShapeOp::create(host, loc, tensor, pieces);
  if (pieces.size() < sizes.size()) {
    withUnits.resize(pieces.size());
    tensor = tensor::ExpandShapeOp::create(
        host, loc, type.clone(decomposeMixedValues(sizes).first), tensor,
        withUnits, sizes);
  }
  if (tensor.getType() != type)
    tensor = tensor::CastOp::create(host, loc, type, tensor);
  return tensor;
}
