//===- TileBody.h - Scalar code, run on a whole tile at once ----*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEBODY_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEBODY_H

#include "TileSpace.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::sched {

/// Where a read finds its element.
struct TileSource {
  /// The tensor in global memory, or else the tile of an earlier stage.
  const Buffer *global = nullptr;
  Value local = {};
  IndexExpr offset = {};
  /// The elements of `local` that may be touched.
  int64_t capacity = 0;
};

/// The tile of a stage at which its body is evaluated.
class TileContext {
public:
  virtual ~TileContext() = default;
  virtual IndexExpr getPosition(Value axis) = 0;
  virtual TileSource locate(ReadOp read, ArrayRef<IndexExpr> indices) = 0;
};

/// Emits the ops of a stage's body or of a combiner as vector calls.
class TileBody {
public:
  /// Values of type `index` are held as `indexType`. A combiner needs no
  /// `context`.
  TileBody(TileSpace &space, Type indexType, TileContext *context = nullptr)
      : space(space), unit(space.unit), device(space.device),
        emitter(device.getEmitter()), algebra(emitter.getAlgebra()),
        builder(emitter.getBuilder()), indexType(getHeldType(indexType)),
        context(context) {}

  /// Returns what `region` yields, with `index` values as `positionType`.
  SmallVector<Value> emit(Region &region, ValueRange arguments,
                          Type positionType);

private:
  SmallVector<Value> emit(Region &region, ValueRange arguments = {}) {
    return emit(region, arguments, indexType);
  }
  Type getType(Value value) const;
  Value getValue(Value value, Type held);
  IndexExpr getIndex(Value value);
  bool isPolynomial(Value value);
  Value evaluate(const IndexExpr &expr, Type type);
  Value evaluate(IndexExpr::Atom atom);
  Value evaluate(ArrayRef<IndexExpr> tests);

  void addConditions(GuardOp guard);
  Value emitGuard(GuardOp guard);
  Value emitPaddedLoad(GuardOp guard);
  TileSource locate(ReadOp read);
  Value emitRead(ReadOp read);
  Value emitScattered(const TileSource &source);
  SmallVector<Value> allocate(ValueRange like);
  SmallVector<Value> emitIf(scf::IfOp op);
  SmallVector<Value> emitFor(scf::ForOp op);

  TileSpace &space;
  VectorUnit &unit;
  TileDevice &device;
  IndexEmitter &emitter;
  IndexAlgebra &algebra;
  ImplicitLocOpBuilder &builder;
  Type indexType;
  TileContext *context;

  /// The positions that count are those where none of these is negative.
  SmallVector<IndexExpr> conditions;
  /// Some of those do not count either, so their reads may be out of bounds.
  bool isSpeculative = false;
  DenseMap<Value, Value> values;
  /// The counters of the loops in the body.
  DenseMap<Value, IndexExpr> counters;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEBODY_H
