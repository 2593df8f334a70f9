//===- Masks.cpp - Compare and Select -------------------------------------===//

#include "VectorCall.h"

#include <functional>

using AscendC::CMPMODE;
using AscendC::SELMODE;

namespace mlir::sched::ascend {

/// Packs bytes that are 0 or 1, the first into the lowest bit.
static void packBits(uint8_t *bits, const uint8_t *flags, int64_t count) {
  for (int64_t i = 0; i < count / 8; ++i)
    bits[i] = as<uint64_t>(flags)[i] * 0x0102040810204080 >> 56;
}

template <typename T, typename Test>
static void testAll(uint8_t *flags, const void *a, const void *b, int64_t count,
                    Test test) {
  for (int64_t i = 0; i < count; ++i)
    flags[i] = test(Wide<T>(as<T>(a)[i]), Wide<T>(as<T>(b)[i]));
}

void compareElements(const char *name, Type type, Local mask, Local first,
                     Operand second, CMPMODE mode, int64_t count) {
  int width = getBytes(type);
  VectorCall call(name, mask, (count + 7) / 8,
                  estimateVector(VectorCost::Simple, count * width));
  checkMultiple("the size of a source in bytes", count * width, kRegisterBytes);
  if (type == F64 && second.scalar && mode != CMPMODE::EQ)
    reject("unsupported type: a double is compared with a scalar only for EQ");
  Bytes a = call.read("a source", first, count * width);
  Bytes b = call.read("a source", second, width, count, /*mayBeTarget=*/false);

  Bytes flags = call.core.getScratch(1);
  if (mode == CMPMODE::GT || mode == CMPMODE::GE)
    std::swap(a, b);
  visitType(type, [&]<typename T> {
    if (mode == CMPMODE::EQ)
      testAll<T>(flags.data, a.data, b.data, count, std::equal_to());
    else if (mode == CMPMODE::NE)
      testAll<T>(flags.data, a.data, b.data, count, std::not_equal_to());
    else if (mode == CMPMODE::LT || mode == CMPMODE::GT)
      testAll<T>(flags.data, a.data, b.data, count, std::less());
    else
      testAll<T>(flags.data, a.data, b.data, count, std::less_equal());
  });
  visitWidth(width, [&]<typename T> {
    testAll<T>(flags.shadow, a.shadow, b.shadow, count,
               [](T x, T y) { return (x | y) != 0; });
  });
  packBits(call.result.data, flags.data, count);
  packBits(call.result.shadow, flags.shadow, count);
  call.finish();
}

/// Makes each bit a byte that is not 0 if it was set. The bits repeat after
/// `period` bytes.
static void unpackBits(uint8_t *flags, const uint8_t *bits, int64_t period,
                       int64_t count) {
  for (int64_t i = 0, from = 0; i * 8 < count; ++i) {
    as<uint64_t>(flags)[i] =
        bits[from] * uint64_t(0x0101010101010101) & 0x8040201008040201;
    from = from + 1 == period ? 0 : from + 1;
  }
}

void selectElements(Type type, Local to, Local mask, Local first,
                    Operand second, SELMODE mode, int64_t count) {
  int width = getBytes(type);
  VectorCall call("Select", to, count * width,
                  estimateVector(VectorCost::Simple, count * width));
  if ((mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) != bool(second.scalar))
    reject("out of range: VSEL_TENSOR_SCALAR_MODE is the mode for a scalar, "
           "and for nothing else");
  int64_t maskBytes = (count + 7) / 8;
  if (mode == SELMODE::VSEL_CMPMASK_SPR)
    maskBytes = std::min(maskBytes, kRegisterBytes / width / 8);
  Bytes bits = call.read("the mask", mask, maskBytes);
  Bytes a = call.read("a source", first, count * width, /*mayBeTarget=*/true);
  Bytes b = call.read("a source", second, width, count, /*mayBeTarget=*/true);

  Bytes flags = call.core.getScratch(1), result = call.result;
  unpackBits(flags.data, bits.data, maskBytes, count);
  unpackBits(flags.shadow, bits.shadow, maskBytes, count);
  visitWidth(width, [&]<typename T> {
    auto choose = [count, take = flags.data](T *to, const T *x, const T *y) {
      for (int64_t i = 0; i < count; ++i) {
        T ifSet = x[i], ifClear = y[i];
        to[i] = take[i] ? ifSet : ifClear;
      }
    };
    T *shadow = as<T>(result.shadow);
    choose(as<T>(result.data), as<T>(a.data), as<T>(b.data));
    choose(shadow, as<T>(a.shadow), as<T>(b.shadow));
    std::transform(shadow, shadow + count, flags.shadow, shadow,
                   [](T own, uint8_t bit) { return bit ? T(-1) : own; });
  });
  call.finish();
}

} // namespace mlir::sched::ascend
