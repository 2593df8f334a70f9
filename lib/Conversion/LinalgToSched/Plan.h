//===- Plan.h - Stages and kernels before they are ops ----------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_PLAN_H
#define SCHED_CONVERSION_LINALGTOSCHED_PLAN_H

#include "Expr.h"

#include <deque>

namespace mlir::sched::importer {

/// A `sched.combiner`, over the arguments that are its state followed by those
/// that are a contribution. Either `merge` or `step` may be empty.
struct Combiner {
  StringRef name;
  SmallVector<Attribute> identity = {};
  Exprs merge = {}, step = {};

  bool operator==(const Combiner &) const = default;
};

struct Axis {
  /// The loop of the source that this is, or is a part of.
  unsigned loop;
  IndexExpr extent;
  IndexExpr variable;
};

/// A `sched.stage`.
struct Stage {
  std::string name;
  Location loc;
  SmallVector<Axis> axes = {};
  /// Positions in `axes`: in the order of the result, and of the reduction.
  SmallVector<unsigned> spatial = {}, reduced = {};
  Exprs values = {}, inits = {};
  std::optional<Combiner> combiner = {};
  /// What to tell the user if the stage is not dead.
  StringRef remark = {};
  /// It is stored because of its size, so no reader may share its kernel.
  bool isLarge = false;

  const IndexExpr &getSize(unsigned dim) const {
    return axes[spatial[dim]].extent;
  }
  Indices getVariables(ArrayRef<unsigned> positions) const;
  SmallVector<Type> getElementTypes() const;
  /// The reads of inputs and of other stages.
  Exprs getReads() const;
  void substitute(ExprBuilder &exprs, Substitution &substitution);
};

/// Stages with the same `axes`, each after those that it reads.
using Kernel = SmallVector<Stage *>;

/// A result of a stage that takes the place of a tensor of the source.
struct Output {
  Stage *stage;
  unsigned result;
  /// For each dimension of the tensor, how many of the stage's it spans.
  SmallVector<unsigned> spans;
};

/// The stages that a run of ops needs.
class Plan {
public:
  explicit Plan(ExprBuilder &exprs) : exprs(exprs) {}

  /// Adds `stage`, without its axes of extent 1 and with an axis for each piece
  /// of one that it divides. Returns its results, in the variables it came
  /// with.
  Exprs add(Stage stage);
  /// Stores `element`, which is at `indices` in `shape` and too large to
  /// inline, and returns its read.
  Expr storeLarge(Location loc, ArrayRef<IndexExpr> shape,
                  ArrayRef<IndexExpr> indices, Expr element);
  /// Likewise for a tensor that leaves the kernels. Each is a distinct result.
  Output addOutput(Location loc, ArrayRef<IndexExpr> shape,
                   ArrayRef<IndexExpr> indices, Expr element);

  /// Groups the stages that the outputs need into kernels, each after those
  /// that it reads.
  SmallVector<Kernel> group();

private:
  Expr store(Stage stage, ArrayRef<IndexExpr> shape,
             ArrayRef<IndexExpr> indices, Expr element);
  void refine(Stage &stage);
  /// The stages that the outputs need, in order.
  SmallVector<Stage *> getLiveStages();
  void mergeNestedReductions();
  /// Makes stages of the expressions that `kernel` should not recompute.
  void shareExpressions(Kernel &kernel);

  ExprBuilder &exprs;
  std::deque<Stage> stages;
  SmallVector<Output> outputs;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_PLAN_H
