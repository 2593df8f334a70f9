//===- Rebuilder.h - Replace each value by several --------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_LEGALIZEKERNELS_REBUILDER_H
#define SCHED_LIB_CONVERSION_LEGALIZEKERNELS_REBUILDER_H

#include "../ExpandMath/Expr.h"
#include "Steps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::sched {

using expand::Expr;
using Parts = SmallVector<Value>;

/// Builds a kernel's body anew in one sweep, with each value replaced by a list
/// of parts. Unlike a dialect conversion, it folds as it goes, and a subclass
/// can look at what the parts of an operand were made from.
class Rebuilder {
public:
  Rebuilder(gpu::GPUFuncOp kernel, const Target &target)
      : kernel(kernel), target(target), b(kernel.getLoc(), kernel) {}
  virtual ~Rebuilder() = default;

  LogicalResult run();

protected:
  /// Rebuilds an op without regions.
  virtual LogicalResult rebuild(Operation *op) = 0;
  /// Changes the parts of a value of `type` to those in which it leaves an
  /// `scf.if`, and back.
  virtual Parts pack(Type type, Parts parts) { return parts; }
  virtual Parts unpack(Type type, Parts packed) { return packed; }

  /// What is not rebuilt, such as an argument, is its own only part.
  Parts get(Value value) const;
  Expr getOne(Value value) { return {b, get(value).front()}; }
  void set(Value value, Parts parts) { replacements[value] = std::move(parts); }

  /// Builds `op` with other operands and result types, and folds it.
  Parts recreate(Operation *op, ValueRange operands, TypeRange types);
  LogicalResult refuse(Operation *op) const;

  gpu::GPUFuncOp kernel;
  const Target &target;
  ImplicitLocOpBuilder b;

private:
  LogicalResult rebuildAny(Operation *op);
  LogicalResult rebuildBlock(Block &block);
  LogicalResult rebuildIf(scf::IfOp op);
  LogicalResult rebuildFor(scf::ForOp op);
  LogicalResult rebuildWhile(scf::WhileOp op);
  Parts getAll(ValueRange values) const;
  /// Shares `parts` out among `values`, to each as many as its model has.
  void setLike(ValueRange values, ValueRange models, ValueRange parts);

  DenseMap<Value, Parts> replacements;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LEGALIZEKERNELS_REBUILDER_H
