//===- Elementwise.cpp - Arithmetic, logic and math calls -----------------===//

#include "Arithmetic.h"
#include "VectorCall.h"

namespace mlir::sched::ascend {

static VectorCost getCost(Op op) {
  if (op >= Op::Floor)
    return VectorCost::Convert;
  if (op >= Op::Tanh || op == Op::Power || op == Op::Fmod)
    return VectorCost::Library;
  return op >= Op::Exp || op == Op::Div ? VectorCost::Divide
                                        : VectorCost::Simple;
}

static uint8_t *flushSubnormals(Type type, uint8_t *to, const uint8_t *from,
                                int64_t count) {
  auto flush = [&]<typename T>(T exponent, T sign) {
    for (int64_t i = 0; i < count; ++i) {
      T bits = as<T>(from)[i];
      as<T>(to)[i] = bits & exponent ? bits : bits & sign;
    }
  };
  if (type == F16)
    flush(Half::kInfinity, uint16_t(0x8000));
  else
    flush(uint32_t(0x7f800000), uint32_t(0x80000000));
  return to;
}

/// Poisons the results that the documents leave open.
static void poisonUndefined(Op op, Type type, unsigned rules, uint8_t *shadow,
                            const uint8_t *b, int64_t count) {
  visitType(type, [&]<typename T> {
    auto poisonIf = [&](auto isUndefined) {
      for (int64_t i = 0; i < count; ++i)
        if (isUndefined(Wide<T>(as<T>(b)[i])))
          memset(shadow + i * sizeof(T), kPoison, sizeof(T));
    };
    if constexpr (!std::is_integral_v<T>) {
      if (rules & SmallArguments)
        poisonIf([](Wide<T> x) { return std::fabs(x) > 65504; });
    } else if (op == Op::Div) {
      poisonIf([](T x) { return x == 0; });
    } else if (op == Op::Power) {
      poisonIf([](T x) { return x < 0; });
    } else if (op == Op::ShiftLeft || op == Op::ShiftRight) {
      poisonIf([](std::make_signed_t<T> x) { return x < 0; });
    }
  });
}

void mapElements(const char *name, Op op, Type type, Local to, Operand first,
                 Operand second, int64_t count, unsigned rules) {
  int width = getBytes(type);
  int64_t bytes = count * width;
  VectorCall call(name, to, bytes, estimateVector(getCost(op), bytes));
  bool isUnary = op >= Op::Copy, mayBeTarget = !(rules & Apart);
  Bytes a = call.read("a source", first, width, count, mayBeTarget);
  Bytes b =
      isUnary ? a : call.read("a source", second, width, count, mayBeTarget);
  Bytes result = call.result;

  // Bit by bit, since the bits of a mask are defined one by one.
  bool isBitwise = op == Op::And || op == Op::Or || op == Op::Xor ||
                   op == Op::Not || op == Op::Copy;
  if (isBitwise)
    getKernel(Op::Or, U8)(result.shadow, a.shadow, b.shadow, bytes);
  else
    getPoisonKernel(width)(result.shadow, a.shadow, b.shadow, count);
  poisonUndefined(op, type, rules, result.shadow, b.data, count);

  Kernel kernel = getKernel(op, type);
  if (rules & FlushSubnormals && type & kHalfOrFloat) {
    Bytes flushed = call.core.getScratch(1);
    uint8_t *x = flushSubnormals(type, flushed.data, a.data, count);
    uint8_t *y = isUnary ? x : flushSubnormals(type, x + bytes, b.data, count);
    kernel(x + 2 * bytes, x, y, count);
    flushSubnormals(type, result.data, x + 2 * bytes, count);
  } else {
    kernel(result.data, a.data, b.data, count);
  }
  if (type == F16 && !isBitwise && call.core.saturatesFloats)
    saturate(type, result.data, count);
  call.finish();
}

void setSaturation(AscendC::SaturationMode mode, bool enabled) {
  Core &core = enter("SetSaturationFlag");
  (mode == AscendC::SaturationMode::FLOAT ? core.saturatesFloats
                                          : core.saturatesCasts) = enabled;
}

} // namespace mlir::sched::ascend
