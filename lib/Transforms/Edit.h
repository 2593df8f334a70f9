//===- Edit.h - One run of an edit to the stages of a kernel ----*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_EDIT_H
#define SCHED_LIB_TRANSFORMS_EDIT_H

#include "Transforms/Schedule.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::sched {

/// An edit runs twice: on a copy of the kernel, to learn whether the result is
/// legal, and then on the kernel. It passes whatever it took from the kernel
/// through `operator()`, which gives the counterpart in the one being edited.
class Schedule::Edit {
public:
  RewriterBase &rewriter;
  IRMapping mapping = {};

  Value operator()(Value value) const { return mapping.lookupOrDefault(value); }
  Loop operator()(Loop loop) const {
    return {(*this)(loop.axis), loop.mapping};
  }
  template <std::derived_from<OpState> Op>
  Op operator()(Op op) const {
    return cast<Op>(mapping.lookupOrDefault(op.getOperation()));
  }
  template <typename T>
  SmallVector<T> operator()(ArrayRef<T> items) const {
    return llvm::map_to_vector(items, std::cref(*this));
  }
  template <typename T, unsigned N>
  SmallVector<T> operator()(const SmallVector<T, N> &items) const {
    return (*this)(ArrayRef<T>(items));
  }

  /// Creates a stage before `next` with the element types of `like`.
  StageOp createStage(StageOp next, const Twine &name, TypeRange like,
                      ValueRange spatial, ValueRange reduced = {},
                      Value combiner = {}) const;
  /// A combiner like `combiner` for partial results, which come in any order.
  Value dropStep(CombinerOp combiner) const;
  /// Makes the reduction `stage` yield `total`, merged with its initial value.
  void finishFrom(StageOp stage, SmallVector<Value> total) const;
  /// Makes the body of `stage`, which is empty, yield `source` at `indices`.
  void yieldReads(StageOp stage, ValueRange sources, ValueRange indices) const;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_EDIT_H
