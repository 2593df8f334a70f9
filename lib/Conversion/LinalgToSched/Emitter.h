//===- Emitter.h - Ops from expressions and plans ---------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_EMITTER_H
#define SCHED_CONVERSION_LINALGTOSCHED_EMITTER_H

#include "Plan.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::sched::importer {

class Emitter {
public:
  Emitter(ExprBuilder &exprs, MLIRContext *context, bool strict)
      : exprs(exprs), host(context), body(context),
        loc(UnknownLoc::get(context)), strict(strict) {}

  /// Kernels and the host's arithmetic go before `op`, which must not be
  /// earlier than the last such op.
  void moveTo(Operation *op) {
    host.setInsertionPoint(op);
    loc = op->getLoc();
  }
  OpBuilder &getHostBuilder() { return host; }

  /// The value of `x`: on the host if it can be, else in the current body.
  Value emit(Expr x);
  Value emit(const IndexExpr &index) { return emit(exprs.index(index)); }
  /// Offers `value`, which is on the host, for later uses of `x`.
  void reuse(Expr x, Value value) { hostValues.try_emplace(x, value); }

  void emitKernels(ArrayRef<Kernel> kernels, ArrayRef<Output> outputs,
                   function_ref<std::string()> getNextName);
  /// The result of a kernel, in the shape of the tensor that it replaces.
  Value emitOutput(const Output &output, RankedTensorType type);

private:
  using Result = std::pair<Stage *, unsigned>;

  Value create(Expr x, OpBuilder &builder);
  Value createOp(Expr x, OpBuilder &builder);
  Value createIndex(const IndexExpr &index, OpBuilder &builder);
  Value createAtom(Atom atom, OpBuilder &builder);
  Value createLoop(Expr x);
  SmallVector<Value> emitAll(ArrayRef<Expr> values);
  /// Makes `block` yield `values`, given its arguments.
  void fill(Block &block, ArrayRef<Expr> values);
  void bindArguments(ValueRange arguments);
  /// Runs `emitCode` in `block`, then forgets the values that it made.
  void inBlock(Block &block, function_ref<void()> emitCode);

  void emitKernel(const Kernel &kernel, StringRef name,
                  const DenseSet<Result> &escaping);
  Value emitCombiner(const Stage &stage);

  ExprBuilder &exprs;
  OpBuilder host, body;
  Location loc;
  bool strict;
  DenseMap<Expr, Value> hostValues;
  llvm::MapVector<Expr, Value> bodyValues;
  DenseMap<Result, Value> tensors;
  /// Products that must be rounded wherever they are computed.
  DenseSet<Operation *> uncontracted;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_EMITTER_H
