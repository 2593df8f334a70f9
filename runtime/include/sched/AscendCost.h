//===- AscendCost.h - Estimated cycles on an Ascend 950 ---------*- C++ -*-===//
//
// The scheduler and the device model share these formulas. None was measured:
// docs/AscendModel.md gives the basis of each.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_ASCENDCOST_H
#define SCHED_ASCENDCOST_H

#include <stdint.h>

namespace mlir::sched::ascend {

constexpr int64_t kRegisterBytes = 256;
constexpr double kCyclesPerMicrosecond = 1650;

/// Strides are pitches, in elements.
struct DmaDim {
  int64_t extent, gmStride, ubStride;
};

/// One call as it is issued, while `cores` cores share the memory's bandwidth.
/// The innermost dimension is first, and for DataCopyPad it is the row.
struct Dma {
  int64_t elementBytes;
  int64_t cores;
  int rank;
  DmaDim dims[5];
};

namespace cost_detail {

constexpr int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t distance(int64_t a, int64_t b) {
  return a < b ? b - a : a - b;
}
constexpr double positivePart(double x) { return x > 0 ? x : 0; }
constexpr int64_t countRegisters(int64_t bytes) {
  return (bytes + kRegisterBytes - 1) / kRegisterBytes;
}

constexpr Dma dropUnitDims(Dma dma, int first) {
  int rank = first;
  for (int i = first; i < dma.rank; ++i)
    if (dma.dims[i].extent != 1)
      dma.dims[rank++] = dma.dims[i];
  dma.rank = rank;
  return dma;
}

/// The product of the extents from dimension `first` outwards.
constexpr int64_t countFrom(const Dma &dma, int first) {
  int64_t count = 1;
  for (int i = first; i < dma.rank; ++i)
    count *= dma.dims[i].extent;
  return count;
}

/// The bytes skipped in global memory after a row, up to where that stops
/// costing more.
constexpr int64_t getGapBytes(const Dma &dma) {
  int64_t gap = 0;
  if (dma.rank > 0 && dma.dims[0].gmStride > 1)
    gap = dma.dims[0].gmStride;
  else if (dma.rank > 1)
    gap = distance(dma.dims[1].gmStride, dma.dims[0].extent);
  return min(4096, gap * dma.elementBytes);
}

struct LinearFit {
  double bytesPerCycle, sharedBytesPerCycle, callCycles, cyclesPerGapByte;

  constexpr double apply(const Dma &dma, int64_t bytes) const {
    return bytes / (bytesPerCycle + sharedBytesPerCycle / dma.cores) +
           callCycles + cyclesPerGapByte * countFrom(dma, 1) * getGapBytes(dma);
  }
};

/// The coefficients keep their published names. `t` and `h` are for more than
/// two cores, then for one or two.
struct NdDmaFit {
  double t[2], h[2], a[2], b[4], c[4], p[4], q[4];
};

/// By the logarithm of the element size. The last has no packed fit.
constexpr NdDmaFit kNdDmaFits[] = {
    {{6.05735, 11.7626},
     {373.274, 194.421},
     {2.29012, 0.0145614},
     {-69.4101, -2.08612, 6.91113, -0.0145675},
     {2.28240, 0.00543812, -0.298695, -0.00543120},
     {454.630, 2883.04, 2539.52, 0},
     {155.866, 16992.5, 502.184, 1567.27}},
    {{13.259, 25.7579},
     {399.909, 204.604},
     {1.97205, 0.00736532},
     {-65.7546, -1.76267, 3.45658, -0.00737198},
     {1.65010, 0.0160030, 0.330299, -0.0159816},
     {454.574, 1139.31, 1324.14, 208.025},
     {171.488, 8983.83, 28.0599, 35.1946}},
    {{29.4096, 57.2624},
     {453.859, 235.137},
     {1.21403, 0.00372277},
     {31.1741, -0.837305, 0.219702, -0.00328014},
     {1.97742, 0.00564006, -0.613762, 0.0215695},
     {477.678, 415.452, 567.579, 258.111},
     {194.042, 4640.02, 189.365, 359.006}},
    {{29.3906, 57.2346},
     {468.971, 243.205},
     {1.71690, 0.00158571},
     {63.5662, -1.43676, 0.0903049, -0.00122461},
     {0.760715, 0.0263091, 0.899457, -0.0157568},
     {},
     {}}};

constexpr bool isPackedTranspose(const Dma &dma) {
  const DmaDim &inner = dma.dims[0], &outer = dma.dims[1];
  return dma.rank == 2 && dma.cores > 2 && dma.elementBytes < 8 &&
         inner.ubStride == 1 && outer.ubStride == inner.extent &&
         outer.gmStride == 1 && inner.gmStride >= outer.extent;
}

constexpr double applyPackedFit(const NdDmaFit &fit, const Dma &dma) {
  double bytes = countFrom(dma, 0) * dma.elementBytes;
  double crowding = positivePart(dma.cores - 32) / 24;
  if (dma.dims[0].extent * dma.elementBytes < 128) {
    double u = bytes / 16384;
    return fit.p[0] + (fit.p[1] + fit.p[3] * crowding) * u +
           fit.p[2] * positivePart(u - 1);
  }
  bool hasGap = dma.dims[0].gmStride > dma.dims[1].extent;
  return fit.q[0] +
         bytes / 65536 * (fit.q[1] + (fit.q[2] + fit.q[3] * hasGap) * crowding);
}

constexpr double applyStridedFit(const NdDmaFit &fit, const Dma &dma) {
  bool fewCores = dma.cores <= 2;
  double cycles =
      countFrom(dma, 0) * dma.elementBytes / fit.t[fewCores] + fit.h[fewCores];
  int64_t gmSpan = 0, ubSpan = 0;
  for (int i = 0; i < dma.rank; ++i) {
    const DmaDim &dim = dma.dims[i];
    int64_t gmStep = distance(dim.gmStride, gmSpan) + (i > 0);
    int64_t ubStep = distance(dim.ubStride, ubSpan) + (i > 0);
    gmSpan += dim.extent * dim.gmStride;
    ubSpan += dim.extent * dim.ubStride;

    double bytes = countFrom(dma, i) * dma.elementBytes;
    double s = min(128, gmStep * dma.elementBytes), g = ubStep > 1;
    double term =
        (fit.a[0] + fit.a[1] * bytes) * s +
        (fit.b[0] + fit.b[1] * s + (fit.b[2] + fit.b[3] * s) * bytes) * g;
    if (!fewCores)
      term *= fit.c[0] + fit.c[1] * s + g * (fit.c[2] + fit.c[3] * s);
    cycles += term;
  }
  return cycles;
}

} // namespace cost_detail

//===----------------------------------------------------------------------===//
// DMA
//===----------------------------------------------------------------------===//

/// DataCopyPad into the buffer.
constexpr double estimateLoad(Dma dma) {
  using namespace cost_detail;
  dma = dropUnitDims(dma, 1);
  int64_t rowBytes = dma.dims[0].extent * dma.elementBytes;
  if (getGapBytes(dma) > 0 && rowBytes < 128)
    rowBytes = 128;
  LinearFit fit = dma.dims[0].extent > 256
                      ? LinearFit{11.8292, 6.6155, 160, 0.005}
                      : LinearFit{13.1355, 6.4088, 160, 0.005};
  return fit.apply(dma, rowBytes * countFrom(dma, 1));
}

/// DataCopyPad out of the buffer.
constexpr double estimateStore(Dma dma) {
  using namespace cost_detail;
  dma = dropUnitDims(dma, 1);
  return LinearFit{11.774, 10.265, 160, 0.0385}.apply(
      dma, countFrom(dma, 0) * dma.elementBytes);
}

/// NDDMA by the older fit, for where the newer one is not positive.
constexpr double estimateNdDmaCoarsely(Dma dma) {
  using namespace cost_detail;
  dma = dropUnitDims(dma, 0);
  return LinearFit{7.61, 6.39, 418.9789, 0.005}.apply(
             dma, countFrom(dma, 0) * dma.elementBytes) +
         4 * positivePart(dma.rank - 2) * getGapBytes(dma);
}

/// NDDMA. The extents include the padding.
constexpr double estimateNdDma(Dma dma) {
  using namespace cost_detail;
  dma = dropUnitDims(dma, 0);
  const NdDmaFit &fit = kNdDmaFits[__builtin_ctzll(dma.elementBytes)];
  double cycles = isPackedTranspose(dma) ? applyPackedFit(fit, dma)
                                         : applyStridedFit(fit, dma);
  return cycles > 0 ? cycles : estimateNdDmaCoarsely(dma);
}

/// Paid once by each core that loads anything.
constexpr double estimateLoadPipe(int64_t longestRowBytes) {
  return longestRowBytes >= 256 ? 1174.3 : 775;
}
/// Paid once by each core that stores anything.
constexpr double kStorePipeCycles = 571;

//===----------------------------------------------------------------------===//
// Vector and scalar work
//===----------------------------------------------------------------------===//

constexpr double kVectorCallCycles = 20;
/// GetValue or SetValue in the buffer, and in global memory.
constexpr double kLocalScalarCycles = 10;
constexpr double kGlobalScalarCycles = 100;

/// Each value is the cycles for one register.
enum class VectorCost {
  /// Add, Mul, Max, logic, Compare, Select, Duplicate, Copy and their like.
  Simple = 2,
  /// Cast, Floor, Ceil, Round and Trunc.
  Convert = 3,
  /// Div, Exp, Ln, Sqrt, Rsqrt and Reciprocal.
  Divide = 5,
  /// Tanh, Erf, Sin, Cos, Power and Fmod.
  Library = 30,
};

/// An elementwise call, whose widest operand has `bytes` bytes.
constexpr double estimateVector(VectorCost cost, int64_t bytes) {
  return kVectorCallCycles +
         static_cast<int>(cost) * cost_detail::countRegisters(bytes);
}

/// Gather, which goes by registers of 32-bit offsets whatever it moves.
constexpr double estimateGather(int64_t elements) {
  return kVectorCallCycles + 12 * cost_detail::countRegisters(4 * elements);
}

/// Broadcast to, or a strided copy of, `rows` rows. Each starts a register.
constexpr double estimateBroadcast(int64_t rows, int64_t rowBytes) {
  return estimateVector(VectorCost::Simple,
                        rows * cost_detail::countRegisters(rowBytes) *
                            kRegisterBytes);
}

/// A reduction of `rows` rows: of each to a value (AR, or flat with one row),
/// or of all to one row (RA).
constexpr double estimateReduction(int64_t rows, int64_t rowBytes,
                                   bool alongRows) {
  // Reducing a register takes 19 cycles, and one can start every other cycle.
  return estimateBroadcast(rows, rowBytes) + (alongRows ? 19 + 2 * rows : 0);
}

} // namespace mlir::sched::ascend

#endif // SCHED_ASCENDCOST_H
