//===- Importer.h - Turns a run of tensor ops into kernels ------*- C++ -*-===//
//
// Each op defines the elements of its results as expressions of their position,
// into which the expressions of its operands are substituted. Only reductions
// and the tensors that other ops need become stages, so nothing else is copied.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_IMPORTER_H
#define SCHED_CONVERSION_LINALGTOSCHED_IMPORTER_H

#include "SizeChecks.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::sched::importer {

/// Whether `op` is an op on tensors that a kernel can compute.
bool isSupported(Operation *op);
bool isSupportedType(Type type);
/// Whether `op` is a matrix product or a convolution, or only starts one off.
bool belongsToProduct(Operation *op);
/// Whether `op` is pure arithmetic on scalars that a stage may hold.
bool isScalarArithmetic(Operation *op);

/// TOSA's `scf.if` that stretches dimension `dim` of `source` to `size` if
/// `tested`, which should be that dimension, is 1.
struct ConditionalBroadcast {
  Value source;
  int64_t dim;
  OpFoldResult size;
  Value tested;
};
std::optional<ConditionalBroadcast> matchConditionalBroadcast(scf::IfOp op);

class Importer {
public:
  Importer(MLIRContext *context, bool strict)
      : exprs(context), plan(exprs), emitter(exprs, context, strict),
        checks(exprs, emitter), strict(strict) {}

  /// Takes in the next op of the block. Fails if that needs a value which is
  /// still an expression; the run of ops must then end before it.
  LogicalResult visit(Operation *op);
  /// Like `visit`, for an op that is to stay.
  LogicalResult skip(Operation *op) { return failure(usesPendingValue(op)); }
  /// Replaces the ops that were taken by kernels before `end`. With
  /// `ownsResults`, every tensor that `end` returns becomes a distinct result
  /// of a kernel, even an argument. Returns whether anything changed.
  bool finish(Operation *end, bool ownsResults,
              function_ref<std::string()> getKernelName);

private:
  /// A tensor, or a scalar that comes from one.
  struct Definition {
    Indices shape;
    /// The position that `element` is at.
    Indices indices;
    Expr element;
  };
  using ElementFn = function_ref<Expr(ArrayRef<IndexExpr>)>;

  bool isPending(Value value) const {
    return taken.contains(value.getDefiningOp());
  }
  bool usesPendingValue(Operation *op) const;
  bool knowsSizesOf(Operation *op);
  void observe(Operation *op);

  Indices getShape(Value tensor);
  IndexExpr getSize(OpFoldResult size) {
    return exprs.rebuild(exprs.get(size));
  }
  Indices getSizes(ArrayRef<OpFoldResult> sizes);
  /// The polynomial of an index, which may depend on data.
  IndexExpr getIndex(OpFoldResult index);
  Expr getScalar(Value value, unsigned depth = 0);
  Exprs getOperands(Operation *op, unsigned depth = 0);
  Expr getElement(Value tensor, ArrayRef<IndexExpr> indices);
  /// The element, or zero if `indices` are out of bounds.
  Expr getElementOrZero(Value tensor, ArrayRef<IndexExpr> indices);
  /// Evaluates an op on scalars, inside `loops` if it is in a linalg op.
  void evaluate(Operation *op, ArrayRef<IndexExpr> loops);
  Exprs evaluate(Block &block, ArrayRef<Expr> arguments,
                 ArrayRef<IndexExpr> loops = {});
  void define(Value result, Indices shape, ElementFn getElementAt);
  void storeLargeOperands(Operation *op);

  void importOp(Operation *op);
  void importOp(linalg::LinalgOp op);
  void importOp(tensor::ExpandShapeOp op);
  void importOp(tensor::CollapseShapeOp op);
  void importOp(tensor::ReshapeOp op);
  void importOp(tensor::PadOp op);
  void importOp(tensor::ConcatOp op);
  void importOp(tensor::ExtractSliceOp op);
  void importOp(tensor::InsertSliceOp op);
  void importOp(tensor::FromElementsOp op);
  void importOp(scf::IfOp op);
  /// The shape that `op` asks for, if the host can know it.
  std::optional<Indices> getTargetShape(tensor::ReshapeOp op);
  void checkSlice(OffsetSizeAndStrideOpInterface op, Value whole);
  Indices getLoopExtents(linalg::LinalgOp op);
  Expr getOperandElement(linalg::LinalgOp op, OpOperand &operand,
                         ArrayRef<IndexExpr> loops);

  ExprBuilder exprs;
  Plan plan;
  Emitter emitter;
  SizeChecks checks;
  bool strict;

  /// The ops whose results are expressions.
  SetVector<Operation *> taken;
  DenseMap<Value, Definition> tensors;
  DenseMap<Value, Expr> scalars;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_IMPORTER_H
