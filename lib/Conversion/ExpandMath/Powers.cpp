//===- Powers.cpp - Powers by multiplication ------------------------------===//

#include "Powers.h"

namespace mlir::sched::expand {

/// pow(x, 1/2), which differs from sqrt at -0 and at -inf.
static Expr halfPower(Expr x) {
  return select(x == -kInfinity, kInfinity, abs(sqrt(x)));
}

std::optional<Expr> expandConstantPower(Expr x, double power,
                                        bool mayApproximate) {
  if (power == 0)
    return x.constant(1);
  if (power == 1)
    return x;
  if (power == 2)
    return x * x;
  if (power == -1)
    return 1 / x;
  if (power == 0.5)
    return halfPower(x);
  if (!mayApproximate)
    return std::nullopt;
  if (power == 3)
    return x * x * x;
  if (power == 4)
    return (x * x) * (x * x);
  // The square could overflow where its reciprocal is a denormal.
  if (power == -2)
    return 1 / x / x;
  if (power == -0.5)
    return 1 / halfPower(x);
  return std::nullopt;
}

Expr expandIntegerPower(Expr base, Expr power) {
  Expr product = mapLanes({base, power}, [](ArrayRef<Expr> lane) {
    return loop(
        {lane[0].constant(1), lane[0], lane[1]},
        [](ArrayRef<Expr> state) { return state[2] != 0; },
        [](ArrayRef<Expr> state) {
          Expr result = state[0], square = state[1], bits = state[2];
          return SmallVector<Expr>{
              select((bits & 1) == 0, result, result * square), square * square,
              shiftRightUnsigned(bits, 1)};
        })[0];
  });
  return select((power >= 0) | (base == 1) | (base == -1), product, 0);
}

} // namespace mlir::sched::expand
