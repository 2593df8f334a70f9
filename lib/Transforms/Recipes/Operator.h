//===- Operator.h - A kernel as TVM and ACL would see it --------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_RECIPES_OPERATOR_H
#define SCHED_LIB_TRANSFORMS_RECIPES_OPERATOR_H

#include "Transforms/Recipes.h"

namespace mlir::sched::recipes {

/// The axes that make up one dimension of a tensor in the source. A dimension
/// of extent 1 has none.
using Dim = SmallVector<Value, 1>;

/// The dimensions of what the result of `stage` is reshaped to.
SmallVector<Dim> getOutputDims(StageOp stage);
SmallVector<Value> getAxes(ArrayRef<Dim> dims);
/// The product of the extents of `axes`, if all are static.
std::optional<int64_t> getStaticSize(ValueRange axes);

/// A reduction, and the elementwise consumers that can share its launch.
struct Operator {
  /// The stage whose loops become the launch's.
  StageOp getOutput() const {
    return consumers.empty() ? reduction : consumers.back();
  }
  /// The read of the input with the most dimensions, or null.
  ReadOp getMainRead() const;
  bool isArgReduction() const { return reduction->getNumResults() > 1; }
  /// Whether the input is indexed by a sum of an output and a reduced axis.
  bool hasWindow() const;

  /// Starts the error for an operator that the original has no schedule for.
  InFlightDiagnostic reject() const;

  /// If the reduction is the output, leaves that to a copy of it.
  void cacheWrite(Schedule &schedule);
  /// Computes the other stages at `axis` of the output, and keeps the
  /// reduction in `scope`.
  void computeAt(Schedule &schedule, Value axis, Scope scope) const;

  StringRef recipe;
  mutable StageOp reduction;
  SmallVector<StageOp> consumers = {};
};

/// Inlines the one-to-one producers, then calls `onOperator` for each reduction
/// and `onElementwise` for each stage that is part of no operator.
LogicalResult forEachOperator(Schedule &schedule, StringRef recipe,
                              function_ref<LogicalResult(Operator)> onOperator,
                              function_ref<void(StageOp)> onElementwise);
/// The same for a GPU, where such a stage gets a thread for each element.
LogicalResult forEachOperator(Schedule &schedule, StringRef recipe,
                              const Target &target,
                              function_ref<LogicalResult(Operator)> onOperator);

/// Splits `axis` onto block x and thread x, and returns the threads' loop. A
/// null axis has one point, and stays null.
Value bindToThreads(Schedule &schedule, StageOp stage, Value axis,
                    int64_t threads);
/// Makes `loops` the outermost of `stage` and binds them, skipping null axes.
/// Returns the last.
Value arrange(Schedule &schedule, StageOp stage, ArrayRef<Loop> loops);

} // namespace mlir::sched::recipes

#endif // SCHED_LIB_TRANSFORMS_RECIPES_OPERATOR_H
