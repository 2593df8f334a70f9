//===- Reduce.h - Reductions and broadcasts ---------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_REDUCE_H
#define SCHED_ASCEND_MODEL_REDUCE_H

#include "Tensor.h"

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.
namespace AscendC {

namespace Pattern::Reduce {
struct AR {
  static constexpr bool alongRows = true;
};
struct RA {
  static constexpr bool alongRows = false;
};
} // namespace Pattern::Reduce

#define SCHED_FLAT(call, op, types)                                            \
  template <typename T>                                                        \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &src,              \
            const LocalTensor<T> &tmp, int32_t count) {                        \
    using namespace model;                                                     \
    SCHED_REQUIRE_TYPE(call, T, types);                                        \
    reduceFlat(#call, Op::op, kType<T>, dst.place, src.place, tmp.place,       \
               count);                                                         \
  }
SCHED_FLAT(ReduceSum, Add, I64 | U64 | kHalfOrFloat)
SCHED_FLAT(ReduceMax, Max, kNumbers & ~(kBytes | BF16))
SCHED_FLAT(ReduceMin, Min, kNumbers & ~(kBytes | BF16))
#undef SCHED_FLAT

#define SCHED_REDUCE(call, op, types, tmp)                                     \
  using namespace model;                                                       \
  SCHED_REQUIRE_TYPE(call, T, types);                                          \
  reduceMatrix(                                                                \
      #call, kType<T>, dst.place, src.place,                                   \
      {Op::op, pattern::alongRows, isReuseSource, isPadded, shape, tmp})
#define SCHED_MATRIX(call, op, types)                                          \
  template <typename T, typename pattern, bool isReuseSource = false>          \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &src,              \
            const LocalTensor<uint8_t> &tmp, const uint32_t shape[],           \
            bool isPadded) {                                                   \
    SCHED_REDUCE(call, op, types, &tmp.place);                                 \
  }                                                                            \
  template <typename T, typename pattern, bool isReuseSource = false>          \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &src,              \
            const uint32_t shape[], bool isPadded) {                           \
    SCHED_REDUCE(call, op, types, nullptr);                                    \
  }
SCHED_MATRIX(ReduceSum, Add, I32 | U32 | I64 | U64 | F32)
SCHED_MATRIX(ReduceMax, Max, kNumbers)
SCHED_MATRIX(ReduceMin, Min, kNumbers)
SCHED_MATRIX(ReduceProd, Mul, F32)
#undef SCHED_MATRIX
#undef SCHED_REDUCE

template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src,
               const uint32_t dstShape[dim], const uint32_t srcShape[dim]) {
  static_assert(axis >= 0 && axis < dim && dim <= 2,
                "this form of Broadcast has one or two axes");
  model::broadcastElements(model::kType<T>, dst.place, src.place, dim, dstShape,
                           srcShape, axis);
}
template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src,
               const uint32_t dstShape[dim], const uint32_t srcShape[dim],
               LocalTensor<uint8_t> &) {
  Broadcast<T, dim, axis>(dst, src, dstShape, srcShape);
}

struct BroadcastTiling {
  uint32_t rank = 0;
};

template <typename T, int constRank = -1>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t *, const uint32_t *,
                            bool /*srcInnerPad*/, BroadcastTiling &tiling) {
  tiling.rank = rank;
}
template <typename T, int constRank = -1>
void Broadcast(const LocalTensor<T> &dst, const LocalTensor<T> &src,
               const uint32_t *dstShape, const uint32_t *srcShape,
               BroadcastTiling *tiling) {
  SCHED_REQUIRE_TYPE(Broadcast, T, model::kNumbers);
  model::broadcastElements(model::kType<T>, dst.place, src.place, tiling->rank,
                           dstShape, srcShape, -1);
}

} // namespace AscendC
// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_REDUCE_H
