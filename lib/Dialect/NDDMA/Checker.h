//===- Checker.h - What the verifiers know of operands ----------*- C++ -*-===//

#ifndef SCHED_LIB_DIALECT_NDDMA_CHECKER_H
#define SCHED_LIB_DIALECT_NDDMA_CHECKER_H

#include "Dialect/NDDMA/NDDMAOps.h"

namespace mlir::nddma {

/// The values that a number may have.
struct Bounds {
  int64_t least, most;
  int64_t multipleOf = 1;

  bool isConstant() const { return least == most; }
};

/// Where a local tensor lies.
struct Place {
  /// The operand's role, for diagnostics.
  StringRef name;
  /// The op that gave its memory, and the bytes that it has from the tensor on.
  Operation *owner = nullptr;
  int64_t room = 0;
  /// Bytes from the start of the owner or of the scratch area, if constant.
  std::optional<int64_t> start = std::nullopt;
};

enum class Access : uint8_t { View, Load, Store, Read, Write };

/// Checks the operands of one op, and reports only the first broken rule. What
/// it returns after that is in range, but means nothing.
class Checker {
public:
  explicit Checker(Operation *op) : op(op) {}
  LogicalResult getResult() const { return failure(isBroken); }

  void require(bool holds, const Twine &message);
  void requireLaunch();
  void requireWithin(Bounds known, const Twine &name, Bounds allowed);
  void requireType(bool isSupported, const Twine &call, Type element);

  /// The bounds of a constant or of the result of `nddma.bounded`.
  std::optional<Bounds> findBounds(Value number) const;
  /// Checks a number that must have bounds.
  Bounds number(Value number, const Twine &name, Bounds allowed);
  SmallVector<Bounds> numbers(ValueRange numbers, const Twine &name,
                              Bounds allowed);
  /// Checks a number if it has bounds, and otherwise returns `allowed`.
  Bounds anyNumber(Value number, const Twine &name, Bounds allowed);

  /// The op that gives the queue or table `handle`.
  template <typename OpT>
  OpT getOwner(Value handle) {
    auto owner = dyn_cast_if_present<OpT>(findEarlierOp(handle, op));
    require(static_cast<bool>(owner),
            "needs the result of an earlier '" + OpT::getOperationName() + "'");
    return owner;
  }

  /// Checks that the queues order `access` with the other pipes' accesses.
  Place place(Value tensor, StringRef name, Access access);
  void requireRoom(const Place &place, int64_t bytes);

private:
  /// The op that defines `value`, if it comes before `user`. Only such an op
  /// has been verified: dominance is checked last.
  static Operation *findEarlierOp(Value value, Operation *user);

  Operation *op;
  bool isBroken = false;
};

/// The most that `measure` gives while one of `sizes` is at its most and the
/// others are at their least. Bounds do not say which can peak together.
int64_t getPeak(ArrayRef<Bounds> sizes,
                function_ref<int64_t(ArrayRef<int64_t>)> measure);

/// The elements from the first of a box to its last, by `getPeak`.
int64_t getPeakSpan(ArrayRef<Bounds> sizes, ArrayRef<Bounds> strides);

} // namespace mlir::nddma

#endif // SCHED_LIB_DIALECT_NDDMA_CHECKER_H
