//===- Movement.cpp - Calls that fill or rearrange the buffer -------------===//

#include "VectorCall.h"

namespace mlir::sched::ascend {

static void repeatElement(Bytes to, Bytes from, int width, int64_t count) {
  fillElements(to.data, from.data, width, count);
  fillElements(to.shadow, from.shadow, width, count);
}

void duplicateElement(Type type, Local to, Operand value, int64_t count) {
  int width = getBytes(type);
  VectorCall call("Duplicate", to, count * width,
                  estimateVector(VectorCost::Simple, count * width));
  repeatElement(call.result,
                call.read("the source", value, width, 1, /*mayBeTarget=*/true),
                width, count);
  call.finish();
}

void createIndices(Type type, Local to, const void *first, int64_t count) {
  int64_t bytes = count * getBytes(type);
  VectorCall call("CreateVecIndex", to, bytes,
                  estimateVector(VectorCost::Simple, bytes));
  visitType(type, [&]<typename T> {
    using Index = std::conditional_t<std::is_integral_v<T>, uint64_t, float>;
    T *indices = as<T>(call.result.data);
    auto start = Index(*as<T>(first));
    for (int64_t i = 0; i < count; ++i)
      indices[i] = T(start + Index(i));
  });
  memset(call.result.shadow, 0, bytes);
  call.finish();
}

void gatherElements(Type type, Local to, Local from, Local offsetTensor,
                    int64_t base, int64_t count) {
  int width = getBytes(type);
  VectorCall call("Gather", to, count * width, estimateGather(count));
  Bytes table = call.read("the offsets", offsetTensor, count * 4);
  if (int64_t at = findPoison(table.shadow, count * 4); at < count * 4)
    reject("poison: offset %ld is undefined", at / 4);
  std::span offsets(as<uint32_t>(table.data), count);
  uint32_t low = UINT32_MAX, high = 0, bits = base;
  for (uint32_t offset : offsets) {
    low = std::min(low, offset);
    high = std::max(high, offset);
    bits |= offset;
  }
  if (bits % width)
    reject("misaligned: an offset or the base is not a multiple of %d", width);
  if (width <= 2)
    checkRange("an offset", high, 0, (width << 16) - 1);

  call.core.ub.locate("the source", from, 0);
  Range range =
      call.locate("what is gathered", {from.buffer, from.offset + base + low},
                  int64_t(high - low) + width,
                  /*mayBeTarget=*/false, width);
  Bytes source = call.core.read(Pipe::Vector, range);
  visitWidth(width, [&]<typename T> {
    T *data = as<T>(call.result.data), *shadow = as<T>(call.result.shadow);
    for (uint32_t offset : offsets) {
      *data++ = *as<T>(source.data + (offset - low));
      *shadow++ = *as<T>(source.shadow + (offset - low));
    }
  });
  call.finish();
}

void copyBlocks(Local to, Local from, int64_t rows, int64_t rowBytes,
                int64_t fromGap, int64_t toGap) {
  Core &core = enter("DataCopy");
  checkRange("blockCount", rows, 0, 4095);
  checkMultiple("the size in bytes", rowBytes, kBlockBytes);
  if (rows == 0 || rowBytes == 0)
    return;
  int64_t toPitch = rowBytes + toGap, fromPitch = rowBytes + fromGap;
  Range target = core.ub.locate("the destination", to, rows * toPitch - toGap);
  Range source = core.ub.locate("the source", from, rows * fromPitch - fromGap);
  if (source.overlaps(target))
    reject("overlapping operands: the source must be apart from the "
           "destination");
  core.pipes.issue(Pipe::Vector, estimateBroadcast(rows, rowBytes));
  for (int64_t row = 0; row < rows; ++row)
    copyBytes(
        core.write(Pipe::Vector, {target.begin + row * toPitch, rowBytes}),
        core.read(Pipe::Vector, {source.begin + row * fromPitch, rowBytes}),
        rowBytes);
}

namespace {
struct BroadcastDim {
  int64_t extent;
  bool isRepeated;
  int64_t toStride, fromStride;
};
} // namespace

/// `dims` has the innermost first.
static void expand(Bytes to, Bytes from, std::span<const BroadcastDim> dims) {
  auto [extent, isRepeated, toStride, fromStride] = dims.back();
  if (dims.size() == 1)
    return isRepeated ? repeatElement(to, from, toStride, extent)
                      : copyBytes(to, from, extent * toStride);
  for (int64_t i = 0; i < extent; ++i)
    expand(to + i * toStride, from + (isRepeated ? 0 : i * fromStride),
           dims.first(dims.size() - 1));
}

void broadcastElements(Type type, Local to, Local from, int64_t rank,
                       const uint32_t *toShape, const uint32_t *fromShape,
                       int axis) {
  enter("Broadcast");
  constexpr int maxRank = 9;
  checkRange("the rank", rank, 1, maxRank);
  int64_t width = getBytes(type), toBytes = width, fromBytes = width;
  if (rank == 2 && axis == 0)
    checkMultiple("the size of a row in bytes", fromShape[1] * width,
                  kBlockBytes);

  // Neighbours of one kind merge, and unit dimensions join any.
  BroadcastDim dims[maxRank] = {{1, false, width, width}};
  BroadcastDim *last = dims;
  for (int64_t i = rank - 1; i >= 0; --i) {
    bool isRepeated = fromShape[i] != toShape[i];
    if (isRepeated && (fromShape[i] != 1 || (axis >= 0 && axis != i)))
      reject("out of range: axis %ld cannot go from %u to %u", i, fromShape[i],
             toShape[i]);
    if (toShape[i] == 1)
      continue;
    if (last->extent > 1 && last->isRepeated != isRepeated)
      *++last = {1, isRepeated, toBytes, fromBytes};
    last->extent *= toShape[i];
    last->isRepeated = isRepeated;
    toBytes *= toShape[i];
    fromBytes *= fromShape[i];
    checkRange("the size in bytes", toBytes, 1, kUnifiedBytes);
  }

  int64_t rowBytes = dims[0].extent * width;
  VectorCall call("Broadcast", to, toBytes,
                  estimateBroadcast(toBytes / rowBytes, rowBytes));
  expand(call.result, call.read("the source", from, fromBytes),
         {dims, last + 1});
  call.finish();
}

} // namespace mlir::sched::ascend
