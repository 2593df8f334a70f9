//===- Tensors.cpp - Checking one tensor against its type -----------------===//

#include "Tensors.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace mlir::sched::runtime {

void Text::append(const char *format, ...) {
  size_t length = strlen(chars);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(chars + length, sizeof chars - length, format, arguments);
  va_end(arguments);
}

Text describeTensor(const SchedFunction &function, int64_t index) {
  bool isInput = index < function.num_inputs;
  Text text;
  text.append("%s %" PRId64 " of '%s'", isInput ? "input" : "result",
              isInput ? index : index - function.num_inputs, function.name);
  return text;
}

Text describeType(const SchedTensorType &type) {
  Text text;
  for (int64_t dim = 0; dim < type.rank; ++dim) {
    if (type.shape[dim] == SCHED_DYNAMIC_SIZE)
      text.append("?x");
    else
      text.append("%" PRId64 "x", type.shape[dim]);
  }
  constexpr const char *prefixes[] = {"i", "si", "ui", "f", "bf", "i"};
  text.append("%s%" PRId64, prefixes[type.kind],
              type.kind == SCHED_BOOL ? 1 : type.bits);
  return text;
}

static Text describeActualType(const DLTensor &tensor) {
  Text text;
  for (int dim = 0; dim < tensor.ndim; ++dim)
    text.append("%" PRId64 "x", tensor.shape[dim]);
  auto [code, bits, lanes] = tensor.dtype;
  constexpr const char *prefixes[] = {"i",      "ui", "f",
                                      "opaque", "bf", "complex"};
  if (code < SCHED_DLPACK_BOOL)
    text.append("%s%d", prefixes[code], bits);
  else if (code == SCHED_DLPACK_BOOL && bits == 8)
    text.append("i1");
  else
    text.append("(DLPack type %d of %d bits)", code, bits);
  if (lanes != 1)
    text.append(" in %d lanes", lanes);
  return text;
}

static bool acceptsCode(int64_t kind, uint8_t code) {
  switch (kind) {
  case SCHED_SIGNLESS:
    return code == kDLInt || code == kDLUInt;
  case SCHED_SIGNED:
    return code == kDLInt;
  case SCHED_UNSIGNED:
    return code == kDLUInt;
  case SCHED_FLOAT:
    return code == kDLFloat;
  case SCHED_BFLOAT:
    return code == kDLBfloat;
  default:
    return code == SCHED_DLPACK_BOOL;
  }
}

[[gnu::cold]] static SchedStatus refuse(const SchedFunction &function,
                                        int64_t index, const char *problem) {
  return failure(SCHED_INVALID_ARGUMENT, "%s %s",
                 describeTensor(function, index).chars, problem);
}

SchedStatus checkType(const SchedFunction &function, int64_t index,
                      const SchedTensorType &type, const DLTensor *tensor) {
  if (!tensor)
    return refuse(function, index, "is null");
  if (tensor->ndim < 0 || (tensor->ndim > 0 && !tensor->shape))
    return refuse(function, index, "has no shape");

  bool matches = acceptsCode(type.kind, tensor->dtype.code) &&
                 tensor->dtype.bits == type.bits && tensor->dtype.lanes == 1 &&
                 tensor->ndim == type.rank;
  // Sizes of zero are left out, so that no partial product overflows either.
  int64_t bytes = type.bits / 8;
  for (int64_t dim = 0; matches && dim < type.rank; ++dim) {
    int64_t size = tensor->shape[dim];
    if (size < 0)
      return refuse(function, index, "has a negative size");
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes))
      return refuse(function, index, "is too large to address");
    matches = type.shape[dim] == SCHED_DYNAMIC_SIZE || type.shape[dim] == size;
  }
  if (matches)
    return kSuccess;
  return failure(SCHED_INVALID_ARGUMENT, "%s must be %s, but is %s",
                 describeTensor(function, index).chars,
                 describeType(type).chars, describeActualType(*tensor).chars);
}

SchedStatus readLayout(const SchedFunction &function, int64_t index,
                       const DLTensor &tensor, int64_t *strides, Span &span) {
  bool isEmpty = false;
  for (int dim = 0; dim < tensor.ndim; ++dim)
    isEmpty |= tensor.shape[dim] == 0;

  int64_t denseStride = 1;
  int64_t elements = 1;
  for (int dim = tensor.ndim - 1; dim >= 0; --dim) {
    int64_t size = tensor.shape[dim];
    bool isGiven = tensor.strides && size > 1 && !isEmpty;
    int64_t stride = isGiven ? tensor.strides[dim] : denseStride;
    if (stride < 0)
      return refuse(function, index, "has a negative stride; pass a copy");
    if (stride != denseStride && index >= function.num_inputs)
      return refuse(function, index, "must be dense, in row-major order");
    if (__builtin_mul_overflow(stride, size, &denseStride) ||
        __builtin_add_overflow(elements, denseStride - stride, &elements))
      return refuse(function, index, "is too large to address");
    strides[dim] = stride;
  }

  span = Span::at(tensor.device.device_type, tensor.data, tensor.byte_offset);
  if (isEmpty)
    return kSuccess;
  int64_t elementBytes = tensor.dtype.bits / 8;
  if (!tensor.data)
    return refuse(function, index, "has no data");
  if (span.begin & (elementBytes - 1))
    return refuse(function, index, "is not aligned to an element");
  int64_t bytes;
  if (__builtin_mul_overflow(elements, elementBytes, &bytes) ||
      __builtin_add_overflow(span.begin, bytes, &span.end))
    return refuse(function, index, "is too large to address");
  return kSuccess;
}

} // namespace mlir::sched::runtime
