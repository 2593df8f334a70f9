//===- BodyEmitter.h - Scalar code, run on all lanes at once ----*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_BODYEMITTER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_BODYEMITTER_H

#include "Mask.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::sched {

class BodyEmitter;

/// The types in which values are held, where those are not their own.
struct HeldTypes {
  Type index;
  /// A CPU computes on half floats in f32, so what cannot round stays there.
  bool widensHalves = false;
  /// A GPU computes on narrow integers in i32. Extending their sign keeps both
  /// of their orders, so what is only compared stays there.
  bool widensIntegers = false;

  Type get(Type type) const;
  /// `value`, unless it is an index, in the type that holds it.
  Value convert(ImplicitLocOpBuilder &builder, Value value) const;
};

/// The point of a stage at which its body is evaluated.
class BodyContext {
public:
  virtual ~BodyContext() = default;
  virtual int64_t getLaneCount() const = 0;
  /// Whether a branch around a load is cheaper than masking it.
  virtual bool prefersBranches() const = 0;
  /// Whether masking a load costs nothing, once the mask is there.
  virtual bool hasFreeMasks() const { return false; }
  virtual LaneIndices getPosition(Value axis) = 0;
  virtual Value load(ReadOp read, BodyEmitter &body, const Mask &mask,
                     bool speculative) = 0;
};

/// Emits the ops of a stage's body or of a combiner. A value stays a scalar
/// until something makes it differ between lanes.
class BodyEmitter {
public:
  /// A combiner needs no `context`.
  BodyEmitter(IndexEmitter &emitter, HeldTypes types, int64_t lanes,
              BodyContext *context = nullptr, Mask mask = {})
      : emitter(emitter), builder(emitter.getBuilder()), types(types),
        lanes(lanes), context(context), mask(std::move(mask)) {}

  /// Emits a stage's `region`, and returns what it yields, with `index` values
  /// as `positionType`.
  SmallVector<Value> emitElements(Region &region, Type positionType);
  /// Emits a combiner's `region`, whose `arguments` may mean nothing in lanes
  /// that the caller will drop.
  SmallVector<Value> emitSpeculatively(Region &region, ValueRange arguments) {
    speculative = true;
    return emit(region, arguments);
  }

  /// The polynomial of `value` in each lane.
  LaneIndices getIndices(Value value);

private:
  SmallVector<Value> emit(Region &region, ValueRange arguments = {});
  void emitOps(Region &region, ValueRange arguments);
  void emitElementwise(Operation *op);
  void emitGuard(GuardOp guard);
  void emitIf(scf::IfOp op);
  void emitFor(scf::ForOp op);
  SmallVector<Value> emitBroadcast(Region &region, ValueRange arguments = {});
  void define(ValueRange originals, ValueRange emitted);
  Value getValue(Value value);

  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  HeldTypes types;
  int64_t lanes;
  BodyContext *context;
  /// The lanes whose results count, as far as indices decide that.
  Mask mask;
  /// Some lanes that `mask` leaves on do not count either.
  bool speculative = false;
  DenseMap<Value, Value> values;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_BODYEMITTER_H
