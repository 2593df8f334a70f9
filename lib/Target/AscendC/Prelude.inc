//===- Prelude.inc - Helpers of the emitted Ascend C ------------*- C++ -*-===//
//
// A source file gets the parts whose names it mentions. A part may use those
// above it.
//
//===----------------------------------------------------------------------===//

//--- minOf
__aicore__ inline int64_t minOf(int64_t a, int64_t b) { return a < b ? a : b; }

//--- maxOf
__aicore__ inline int64_t maxOf(int64_t a, int64_t b) { return a > b ? a : b; }

//--- floorDiv
__aicore__ inline int64_t floorDiv(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

//--- synchronize
// Makes the second pipe of `event` wait for all that the first was given.
template <HardEvent event>
__aicore__ inline void synchronize() {
  const int32_t id = GetTPipePtr()->FetchEventID(event);
  SetFlag<event>(id);
  WaitFlag<event>(id);
}

//--- IndexTable
// Holds a linear function of the position in a tile, and computes it again only
// for another tile. Arrays have the outermost dimension first.
class IndexTable {
public:
  // Tables may share `work`, which has three chunks.
  __aicore__ IndexTable(TPipe &pipe, uint32_t bytes, LocalTensor<int32_t> work)
      : work(work) {
    pipe.InitBuffer(buffer, bytes);
    values = buffer.Get<int32_t>();
  }

  // Position p, which lies at the sum of p[d] * strides[d], gets the sum of
  // p[d] * steps[d] * scale. Each gap gets the value of some position.
  template <int n>
  __aicore__ LocalTensor<int32_t>
  ramp(const int64_t (&sizes)[n], const int64_t (&strides)[n],
       const int64_t (&steps)[n], int64_t scale = 1) {
    bool isHeld = rank == n;
    rank = n;
    for (int d = 0; d < n; ++d) {
      const Dim dim = {sizes[d], strides[d], int32_t(steps[d] * scale)};
      // Fewer of the outermost slices are a prefix of the table.
      isHeld = isHeld && dims[d].stride == dim.stride &&
               dims[d].step == dim.step &&
               (d == 0 ? dim.size <= heldSlices : dim.size == dims[d].size);
      dims[d] = dim;
    }
    if (!isHeld) {
      fill();
      heldSlices = sizes[0];
    }
    return values;
  }

  // Copies a tile that starts `offset` elements into `from`.
  template <typename T, int n>
  __aicore__ void transpose(const LocalTensor<T> &to, const LocalTensor<T> &from,
                            int64_t offset, const int64_t (&sizes)[n],
                            const int64_t (&fromStrides)[n],
                            const int64_t (&toStrides)[n]) {
    LocalTensor<int32_t> bytes = ramp(sizes, toStrides, fromStrides, sizeof(T));
    Gather(to, from, bytes.ReinterpretCast<uint32_t>(), offset * sizeof(T),
           getSpan(0));
  }

private:
  struct Dim {
    int64_t size, stride;
    int32_t step;
  };
  // In elements. A vector call starts only at a multiple of kBlock.
  static constexpr int64_t kBlock = 8, kChunk = 256;

  // The elements that dimension `outer` and those inside it reach over.
  __aicore__ int64_t getSpan(int outer) const {
    int64_t span = 1;
    for (int d = outer; d < rank; ++d)
      span += (dims[d].size - 1) * dims[d].stride;
    return span;
  }

  __aicore__ void fill() {
    int64_t positions = 1;
    int unaligned = rank - 1;
    for (int d = rank - 1; d >= 0; --d) {
      positions *= dims[d].size;
      if (dims[d].size > 1 && dims[d].stride % kBlock != 0)
        unaligned = d;
    }
    if (positions < getSpan(0))
      Duplicate(values, 0, getSpan(0));

    const Dim &dim = dims[unaligned];
    if (dim.stride == 1 && getSpan(unaligned + 1) == 1) {
      CreateVecIndex(values, 0, dim.size);
      Muls(values, values, dim.step, dim.size);
    } else {
      int64_t slices = 1;
      while (slices * dim.stride % kBlock != 0)
        slices *= 2;
      slices = minOf(slices, dim.size);
      seed(unaligned, (slices - 1) * dim.stride + getSpan(unaligned + 1));
      extend(unaligned, slices);
    }
    for (int d = unaligned - 1; d >= 0; --d)
      extend(d, 1);
  }

  // Computes the first `count` values by division. A gap is clamped to a
  // position before it.
  __aicore__ void seed(int outer, int64_t count) {
    const LocalTensor<int32_t> rest = work, index = work[kChunk],
                               term = work[2 * kChunk];
    Duplicate(values, 0, count);
    for (int64_t start = 0; start < count; start += kChunk) {
      const int64_t n = minOf(kChunk, count - start);
      CreateVecIndex(rest, int32_t(start), n);
      for (int d = outer; d < rank; ++d) {
        const Dim &dim = dims[d];
        if (dim.size == 1)
          continue;
        if (dim.stride == 1) {
          Mins(index, rest, int32_t(dim.size - 1), n);
        } else {
          Duplicate(term, int32_t(dim.stride), n);
          Div(index, rest, term, n);
          Mins(index, index, int32_t(dim.size - 1), n);
          Mul(term, index, term, n);
          Sub(rest, rest, term, n);
        }
        Muls(index, index, dim.step, n);
        Add(values[start], values[start], index, n);
      }
    }
  }

  // Doubles the first `slices` of dimension `d` until all are there.
  __aicore__ void extend(int d, int64_t slices) {
    const Dim &dim = dims[d];
    for (; slices < dim.size; slices *= 2)
      Adds(values[slices * dim.stride], values, int32_t(slices * dim.step),
           (minOf(slices, dim.size - slices) - 1) * dim.stride +
               getSpan(d + 1));
  }

  TBuf<TPosition::VECCALC> buffer;
  LocalTensor<int32_t> values, work;
  Dim dims[9] = {};
  int rank = 0;
  int64_t heldSlices = 0;
};
