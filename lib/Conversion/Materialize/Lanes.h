//===- Lanes.h - Values with one element for each lane ----------*- C++ -*-===//
//
// The vector loops of a stage are flattened into one dimension of lanes. A
// value that all lanes share, or that has one lane, is a scalar.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_LANES_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_LANES_H

#include "mlir/IR/Builders.h"

namespace mlir::sched {

int64_t getLaneCount(Value value);
Type getLaneType(Type element, int64_t lanes);

Value broadcast(ImplicitLocOpBuilder &builder, Value value, int64_t lanes);
Value extractLane(ImplicitLocOpBuilder &builder, Value value, int64_t lane);
Value createVector(ImplicitLocOpBuilder &builder, ValueRange scalars);
Value createZeros(ImplicitLocOpBuilder &builder, Type type);
Value createBool(ImplicitLocOpBuilder &builder, bool value);

/// These broadcast scalar operands to match the vectors among them.
Value createAnd(ImplicitLocOpBuilder &builder, Value lhs, Value rhs);
Value createSelect(ImplicitLocOpBuilder &builder, Value condition, Value ifTrue,
                   Value ifFalse);

/// Emits an `scf.if`, or only the branch that a constant condition picks. The
/// branches return their results; `ifFalse` may be null if there are none.
using Branch = function_ref<SmallVector<Value>()>;
SmallVector<Value> createIf(ImplicitLocOpBuilder &builder, Value condition,
                            Branch ifTrue, Branch ifFalse);
void createIfThen(ImplicitLocOpBuilder &builder, Value condition,
                  function_ref<void()> ifTrue,
                  function_ref<void()> ifFalse = nullptr);

/// Lane `lane` of source `source`. A negative source means any value will do.
struct LanePick {
  int64_t source = -1;
  int64_t lane = 0;
};

/// A vector of the `picks` from `sources`, by shuffles that suit registers of
/// `registerLanes` lanes.
Value gatherLanes(ImplicitLocOpBuilder &builder, ArrayRef<Value> sources,
                  ArrayRef<LanePick> picks, int64_t registerLanes);
/// The given lanes of `value`.
Value selectLanes(ImplicitLocOpBuilder &builder, Value value,
                  ArrayRef<int64_t> lanes);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_LANES_H
