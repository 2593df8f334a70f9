//===- Reduce.cpp - Reductions --------------------------------------------===//

#include "Arithmetic.h"
#include "VectorCall.h"

namespace mlir::sched::ascend {

/// Combines `rows` rows of `count` elements into one, as a balanced tree.
static void foldRows(Core &core, Kernel kernel, uint8_t *to,
                     const uint8_t *from, int64_t rows, int64_t count,
                     int width) {
  int64_t pitch = count * width;
  uint8_t *level = core.getScratch(1).data, *spare = core.getScratch(2).data;
  while (rows > 1) {
    int64_t pairs = rows / 2;
    rows -= pairs;
    kernel(level, from, from + rows * pitch, pairs * count);
    if (rows > pairs)
      memcpy(level + pairs * pitch, from + pairs * pitch, pitch);
    from = level;
    std::swap(level, spare);
  }
  memcpy(to, from, pitch);
}

static void reduceInto(VectorCall &call, Op op, Type type, Bytes source,
                       int64_t rows, int64_t columns, bool alongRows) {
  int width = getBytes(type);
  auto reduce = [&](Kernel kernel, uint8_t *to, const uint8_t *from) {
    if (!alongRows)
      return foldRows(call.core, kernel, to, from, rows, columns, width);
    for (int64_t row = 0; row < rows; ++row)
      foldRows(call.core, kernel, to + row * width,
               from + row * columns * width, columns, 1, width);
  };
  int64_t results = alongRows ? rows : columns, bytes = rows * columns * width;
  reduce(getKernel(op, type), call.result.data, source.data);
  if (findPoison(source.shadow, bytes) < bytes)
    reduce(getPoisonKernel(width), call.result.shadow, source.shadow);
  else
    memset(call.result.shadow, 0, results * width);
  if (type == F16 && call.core.saturatesFloats)
    saturate(type, call.result.data, results);
}

void reduceFlat(const char *name, Op op, Type type, Local to, Local from,
                Local temporary, int64_t count) {
  int width = getBytes(type);
  int64_t bytes = count * width;
  VectorCall call(name, to, width,
                  estimateReduction(1, bytes, /*alongRows=*/true), width);
  checkRange("the count", count, 1, INT32_MAX);
  UnifiedBuffer &ub = call.core.ub;
  Bytes source =
      call.core.read(Pipe::Vector, ub.locate("the source", from, bytes));
  reduceInto(call, op, type, source, 1, count, /*alongRows=*/true);
  if (op == Op::Add) {
    int64_t registers = (bytes + kRegisterBytes - 1) / kRegisterBytes;
    call.clobber(
        ub.locate("the temporary", temporary, alignToBlock(registers * width)));
  }
  call.finish();
}

void reduceMatrix(const char *name, Type type, Local to, Local from,
                  const Reduction &reduction) {
  auto [op, alongRows, reusesSource, isPadded, shape, temporary] = reduction;
  enter(name);
  int64_t width = getBytes(type), rows = shape[0], columns = shape[1];
  checkRange("the number of rows", rows, 1, kUnifiedBytes);
  checkRange("the number of columns", columns, 1, kUnifiedBytes);
  int64_t rowBytes = columns * width, bytes = rows * rowBytes;
  VectorCall call(name, to, (alongRows ? rows : columns) * width,
                  estimateReduction(rows, rowBytes, alongRows));
  bool isProduct = op == Op::Mul;
  if (isProduct && !isPadded)
    reject("out of range: srcInnerPad must be true");
  // A sum ignores the flag. For the others the documents disagree.
  if (isPadded && op != Op::Add)
    checkMultiple("with srcInnerPad, the size of a row in bytes", rowBytes,
                  kBlockBytes);

  Range source = call.locate("the source", from, bytes);
  reduceInto(call, op, type, call.core.read(Pipe::Vector, source), rows,
             columns, alongRows);

  bool destroysSource = reusesSource || rowBytes % kBlockBytes;
  if (destroysSource)
    call.clobber(source);
  int64_t needed = destroysSource ? 0 : bytes;
  if (isProduct)
    needed = 2 * needed + kRegisterBytes;
  int64_t spare = kUnifiedBytes - call.core.ub.getUsedBytes();
  if (!temporary && needed > spare)
    reject("too much unified buffer: its temporary needs %ld bytes, and the "
           "buffers leave %ld",
           needed, spare);
  if (temporary && needed) {
    Range range = call.locate("the temporary", *temporary, needed);
    if (range.overlaps(source))
      reject("overlapping operands: the temporary must be apart from the "
             "source");
    call.clobber(range);
  }
  call.finish();
}

} // namespace mlir::sched::ascend
