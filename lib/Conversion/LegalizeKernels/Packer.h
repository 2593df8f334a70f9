//===- Packer.h - Between lanes and the words that hold them ----*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_LEGALIZEKERNELS_PACKER_H
#define SCHED_LIB_CONVERSION_LEGALIZEKERNELS_PACKER_H

#include "Rebuilder.h"

namespace mlir::sched {

/// Regroups the bits of scalars, low bits first. Lanes that were cut from a
/// word and are joined again in order give that word back.
class Packer {
public:
  explicit Packer(ImplicitLocOpBuilder &b) : b(b) {}

  /// Returns the bits of `scalars`, which have one type, as scalars of `type`.
  /// The last is filled up with zeros.
  Parts regroup(ValueRange scalars, Type type);

private:
  Expr toBits(Value scalar);
  Value join(ValueRange lanes, Type bits);

  ImplicitLocOpBuilder &b;
  /// The word that a lane was cut from, and its place in it.
  DenseMap<Value, std::pair<Value, unsigned>> origins;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LEGALIZEKERNELS_PACKER_H
