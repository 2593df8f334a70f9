//===- IntegerKeys.cpp - A maximum of floats as one of integers -----------===//
//
// The bits of a positive float, or NaN, are its key. A negative one has the key
// `infinity - bits`, which takes -0 to just below +0 and -infinity to the least
// integer, and wraps a negative NaN around to a positive one. The same formula
// turns a key back into a float.
//
//===----------------------------------------------------------------------===//

#include "Edit.h"
#include "Step.h"

#include "Transforms/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// The keys of one type of float, for a maximum or a minimum.
struct Keys {
  ImplicitLocOpBuilder &builder;
  FloatType type;
  bool isMinimum;

  IntegerType getKeyType() const {
    return builder.getIntegerType(FloatType(type).getWidth());
  }
  IntegerAttr getLeast() const {
    return builder.getIntegerAttr(
        getKeyType(), APInt::getSignedMinValue(getKeyType().getWidth()));
  }
  Value encode(Value number) const { return reflect(orient(getBits(number))); }
  Value decode(Value key) const {
    return arith::BitcastOp::create(builder, type, orient(reflect(key)));
  }

private:
  /// A guard goes on to pad the bits, since half floats are slow to select.
  Value getBits(Value number) const {
    auto guard = number.getDefiningOp<GuardOp>();
    if (!guard || !guard->use_empty())
      return builder.createOrFold<arith::BitcastOp>(getKeyType(), number);
    OpBuilder::InsertionGuard insertion(builder);
    builder.setInsertionPoint(guard);
    guard.getOtherwiseMutable().assign(getBits(guard.getOtherwise()));
    Operation *yield = guard.getBody()->getTerminator();
    builder.setInsertionPoint(yield);
    yield->setOperands(getBits(yield->getOperand(0)));
    guard.getResult().setType(getKeyType());
    return guard;
  }
  /// A minimum is the maximum of the negated numbers.
  Value orient(Value bits) const {
    if (!isMinimum)
      return bits;
    return arith::XOrIOp::create(
        builder, bits, arith::ConstantOp::create(builder, getLeast()));
  }
  Value reflect(Value bits) const {
    APInt pattern =
        APFloat::getInf(FloatType(type).getFloatSemantics()).bitcastToAPInt();
    Value infinity =
        arith::ConstantIntOp::create(builder, getKeyType(), pattern);
    Value isNegative = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::slt, bits,
        arith::ConstantIntOp::create(builder, getKeyType(), 0));
    return arith::SelectOp::create(
        builder, isNegative, arith::SubIOp::create(builder, infinity, bits),
        bits);
  }
};
} // namespace

/// The op that merges `stage`, if that is all and it is an extremum of floats.
static Operation *matchExtremum(StageOp stage) {
  if (!stage.isReduction() || !isUnscheduled(stage) ||
      stage.getNumResults() != 1)
    return nullptr;
  CombinerOp combiner = stage.getCombinerOp();
  Block &merge = combiner.getMerge().front();
  Operation *op = &merge.front();
  if (!combiner.canMerge() || !combiner.getStep().empty() ||
      !isa<arith::MaximumFOp, arith::MinimumFOp>(op) ||
      !llvm::equal(merge.back().getOperands(), op->getResults()) ||
      !llvm::all_of(merge.getArguments(), [&](Value argument) {
        return llvm::is_contained(op->getOperands(), argument);
      }))
    return nullptr;
  return op;
}

bool Schedule::canCompareAsIntegers(StageOp stage) {
  return succeeded(status) && matchExtremum(stage);
}

StageOp Schedule::compareAsIntegers(StageOp stage) {
  Step step(*this, "compare_as_integers", stage);
  if (failed(status) || !begin("compare integers in " + quote(stage)))
    return nullptr;
  Operation *extremum = matchExtremum(stage);
  if (!extremum) {
    refuse(stage) << "it must be an unscheduled reduction by maximumf or "
                     "minimumf alone";
    return nullptr;
  }
  bool isMinimum = isa<arith::MinimumFOp>(extremum);
  Type resultType = extremum->getResult(0).getType();

  StageOp keyed;
  if (failed(editStages([&](Edit &edit) {
        StageOp total = edit(stage);
        // Widening keeps the order, so it can wait until the end.
        Value number = total.getYielded().front();
        if (auto widen = number.getDefiningOp<arith::ExtFOp>())
          number = widen.getIn();
        ImplicitLocOpBuilder builder(total.getLoc(), edit.rewriter);
        Keys keys{builder, cast<FloatType>(number.getType()), isMinimum};
        Type keyType = keys.getKeyType();

        builder.setInsertionPoint(total);
        auto combiner = CombinerOp::create(
            builder, "key", builder.getArrayAttr(keys.getLeast()));
        Block *merge =
            builder.createBlock(&combiner.getMerge(), {}, {keyType, keyType},
                                {total.getLoc(), total.getLoc()});
        YieldOp::create(builder,
                        arith::MaxSIOp::create(builder, merge->getArgument(0),
                                               merge->getArgument(1))
                            .getResult());

        keyed =
            edit.createStage(total, total.getName() + ".keys", keyType,
                             total.getSpatial(), total.getReduced(), combiner);
        builder.setInsertionPointToEnd(&keyed.getBody().front());
        IRMapping copies;
        cloneBody(builder, total.getBody(), copies);
        YieldOp::create(builder, keys.encode(copies.lookupOrDefault(number)));
        eraseDeadOps(edit.rewriter, keyed.getBody());

        // An initial value that cannot win would only cost conversions.
        if (!total.getInit().empty()) {
          Value init = total.getInit().front().back().getOperand(0);
          if (isMinimum ? matchPattern(init, m_PosInfFloat())
                        : matchPattern(init, m_NegInfFloat()))
            edit.rewriter.eraseBlock(&total.getInit().front());
        }
        Operation *yield = total.getBody().front().getTerminator();
        builder.setInsertionPoint(yield);
        edit.rewriter.setInsertionPoint(yield);
        Value result = keys.decode(
            ReadOp::create(builder, keyed.getResult(0), keyed.getSpatial()));
        if (result.getType() != resultType)
          result = arith::ExtFOp::create(builder, resultType, result);
        edit.finishFrom(total, {result});
      })))
    return nullptr;
  return keyed;
}
