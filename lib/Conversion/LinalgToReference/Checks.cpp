//===- Checks.cpp - Assert what plain loops take for granted --------------===//

#include "Reference.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

namespace {

using Predicate = arith::CmpIPredicate;

/// Builds the checks of one op.
class Checker {
public:
  explicit Checker(Operation *op) : op(op), b(op->getLoc(), op) {}
  void check();

private:
  void checkLoops(linalg::LinalgOp linalgOp);
  void checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole);
  void checkInsertedSizes(tensor::InsertSliceOp insert);
  void checkExpansion(tensor::ExpandShapeOp expand);
  void checkReshape(tensor::ReshapeOp reshape);
  void checkConcat(tensor::ConcatOp concat);
  void checkPad(tensor::PadOp pad);
  void checkStaticSizes(Value tensor, Type type);
  void guardIndices(Value tensor, MutableOperandRange indices);
  void guardDivisor(OpOperand &divisor);

  void require(Value condition, const Twine &problem);
  void requireEqual(Value lhs, Value rhs, const Twine &problem) {
    require(compare(Predicate::eq, lhs, rhs), problem);
  }
  void requireNotNegative(ArrayRef<OpFoldResult> sizes);
  Value isInside(Value position, Value size) {
    return compare(Predicate::ult, position, size);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return b.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  template <typename Op>
  Value build(Value lhs, Value rhs) {
    return b.createOrFold<Op>(lhs, rhs);
  }
  Value index(int64_t number) {
    return arith::ConstantIndexOp::create(b, number);
  }
  Value toValue(OpFoldResult mixed) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
  }
  // Folding could drop the very size that is to be compared.
  Value size(Value tensor, int64_t dim) {
    return tensor::DimOp::create(b, tensor, dim);
  }

  Operation *op;
  ImplicitLocOpBuilder b;
};

} // namespace

void Checker::require(Value condition, const Twine &problem) {
  cf::AssertOp::create(
      b, condition,
      ("these inputs give a " + op->getName().getStringRef() + " " + problem)
          .str());
}

void Checker::requireNotNegative(ArrayRef<OpFoldResult> sizes) {
  for (OpFoldResult each : sizes)
    require(compare(Predicate::sge, toValue(each), index(0)),
            "a negative size");
}

void Checker::checkLoops(linalg::LinalgOp linalgOp) {
  SmallVector<Value> extents;
  Value isEmpty = arith::ConstantIntOp::create(b, 0, 1);
  for (Range range : linalgOp.createLoopRanges(b, b.getLoc())) {
    extents.push_back(toValue(range.size));
    isEmpty = build<arith::OrIOp>(
        isEmpty, compare(Predicate::eq, extents.back(), index(0)));
  }

  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = linalgOp.getMatchingIndexingMap(&operand);
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      std::string problem = "the wrong size in dimension " +
                            std::to_string(dim) + " of operand " +
                            std::to_string(operand.getOperandNumber());
      Value actual = size(operand.get(), dim);
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        requireEqual(actual, extents[loop.getPosition()], problem);
        continue;
      }
      // Each loop moves the position one way, up or down.
      SmallVector<Value> point(extents.size(), index(0));
      auto positionAt = [&, dim = dim](ValueRange ivs) -> Value {
        return affine::AffineApplyOp::create(b, map.getSubMap(dim), ivs);
      };
      Value start = positionAt(point), lowest = start, highest = start;
      for (auto [loop, extent] : llvm::enumerate(extents)) {
        if (!expr.isFunctionOfDim(loop))
          continue;
        SmallVector<Value> end = point;
        end[loop] = build<arith::SubIOp>(extent, index(1));
        Value step = build<arith::SubIOp>(positionAt(end), start);
        lowest =
            build<arith::AddIOp>(lowest, build<arith::MinSIOp>(step, index(0)));
        highest = build<arith::AddIOp>(highest,
                                       build<arith::MaxSIOp>(step, index(0)));
      }
      Value fits = build<arith::AndIOp>(isInside(lowest, actual),
                                        isInside(highest, actual));
      require(build<arith::OrIOp>(isEmpty, fits), problem);
    }
  }
}

void Checker::checkSlice(OffsetSizeAndStrideOpInterface slice, Value whole) {
  requireNotNegative(slice.getMixedSizes());
  for (auto [dim, offset, count, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides())) {
    Value first = toValue(offset), limit = size(whole, dim);
    Value steps = build<arith::SubIOp>(toValue(count), index(1));
    Value last = build<arith::AddIOp>(
        first, build<arith::MulIOp>(steps, toValue(stride)));
    Value fits =
        build<arith::AndIOp>(isInside(first, limit), isInside(last, limit));
    require(build<arith::OrIOp>(compare(Predicate::slt, steps, index(0)), fits),
            "a slice outside dimension " + Twine(dim));
  }
}

void Checker::checkInsertedSizes(tensor::InsertSliceOp insert) {
  llvm::SmallBitVector dropped = insert.getDroppedDims();
  int64_t sourceDim = 0;
  for (auto [dim, count] : llvm::enumerate(insert.getMixedSizes()))
    if (!dropped[dim])
      requireEqual(size(insert.getSource(), sourceDim++), toValue(count),
                   "a source of another size than its slice");
}

void Checker::checkExpansion(tensor::ExpandShapeOp expand) {
  SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
  requireNotNegative(sizes);
  for (auto [dim, group] : llvm::enumerate(expand.getReassociationIndices())) {
    Value product = index(1);
    for (int64_t member : group)
      product = build<arith::MulIOp>(product, toValue(sizes[member]));
    requireEqual(product, size(expand.getSrc(), dim),
                 "a size that it cannot split in dimension " + Twine(dim));
  }
}

void Checker::checkReshape(tensor::ReshapeOp reshape) {
  auto countElements = [&](Value tensor) {
    Value product = index(1);
    for (int64_t dim :
         llvm::seq(cast<ShapedType>(tensor.getType()).getRank())) {
      requireNotNegative({size(tensor, dim)});
      product = build<arith::MulIOp>(product, size(tensor, dim));
    }
    return product;
  };
  b.setInsertionPointAfter(reshape);
  Value before = countElements(reshape.getSource());
  requireEqual(before, countElements(reshape), "the wrong number of elements");
}

void Checker::checkConcat(tensor::ConcatOp concat) {
  b.setInsertionPointAfter(concat);
  for (int64_t dim : llvm::seq(concat.getRank())) {
    bool isJoined = dim == int64_t(concat.getDim());
    Value total = index(0);
    for (Value input : concat.getInputs()) {
      if (isJoined)
        total = build<arith::AddIOp>(total, size(input, dim));
      else
        requireEqual(size(input, dim), size(concat, dim),
                     "operands that differ in dimension " + Twine(dim));
    }
    if (isJoined)
      requireEqual(total, size(concat, dim), "the wrong total size");
  }
}

void Checker::checkPad(tensor::PadOp pad) {
  b.setInsertionPointAfter(pad);
  for (auto [dim, low, high] :
       llvm::enumerate(pad.getMixedLowPad(), pad.getMixedHighPad())) {
    requireNotNegative({low, high});
    Value padding = build<arith::AddIOp>(toValue(low), toValue(high));
    requireEqual(build<arith::AddIOp>(size(pad.getSource(), dim), padding),
                 size(pad, dim), "the wrong size in dimension " + Twine(dim));
  }
}

void Checker::checkStaticSizes(Value tensor, Type type) {
  for (auto [dim, expected] :
       llvm::enumerate(cast<ShapedType>(type).getShape()))
    if (ShapedType::isStatic(expected))
      requireEqual(size(tensor, dim), index(expected),
                   "a size other than " + Twine(expected) + " in dimension " +
                       Twine(dim));
}

void Checker::guardIndices(Value tensor, MutableOperandRange indices) {
  for (auto [dim, position] : llvm::enumerate(indices)) {
    Value fits = isInside(position.get(), size(tensor, dim));
    require(fits, "an index outside dimension " + Twine(dim));
    position.set(
        b.createOrFold<arith::SelectOp>(fits, position.get(), index(0)));
  }
}

void Checker::guardDivisor(OpOperand &divisor) {
  Type type = divisor.get().getType();
  Value isSafe = compare(Predicate::ne, divisor.get(),
                         arith::ConstantOp::create(b, b.getZeroAttr(type)));
  require(isSafe, "a divisor of zero");
  divisor.set(b.createOrFold<arith::SelectOp>(
      isSafe, divisor.get(), arith::ConstantOp::create(b, b.getOneAttr(type))));
}

void Checker::check() {
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp linalgOp) { checkLoops(linalgOp); })
      .Case([&](tensor::EmptyOp empty) {
        requireNotNegative(empty.getMixedSizes());
      })
      .Case([&](tensor::CastOp cast) {
        checkStaticSizes(cast.getSource(), cast.getType());
      })
      .Case([&](tensor::ExpandShapeOp expand) { checkExpansion(expand); })
      .Case([&](tensor::ReshapeOp reshape) { checkReshape(reshape); })
      .Case([&](tensor::ConcatOp concat) { checkConcat(concat); })
      .Case([&](tensor::PadOp pad) { checkPad(pad); })
      .Case([&](tensor::ExtractSliceOp slice) {
        checkSlice(slice, slice.getSource());
      })
      .Case([&](tensor::InsertSliceOp slice) {
        checkSlice(slice, slice.getDest());
        checkInsertedSizes(slice);
      })
      .Case([&](tensor::ExtractOp extract) {
        guardIndices(extract.getTensor(), extract.getIndicesMutable());
      })
      .Case([&](tensor::InsertOp insert) {
        guardIndices(insert.getDest(), insert.getIndicesMutable());
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(
          [&](auto division) { guardDivisor(division.getRhsMutable()); });
}

void reference::insertChecks(func::FuncOp func) {
  SmallVector<Operation *> ops;
  func.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    Checker(op).check();
}
