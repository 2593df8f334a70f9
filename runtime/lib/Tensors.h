//===- Tensors.h - Checking one tensor against its type ---------*- C++ -*-===//

#ifndef SCHED_RUNTIME_TENSORS_H
#define SCHED_RUNTIME_TENSORS_H

#include "Status.h"

namespace mlir::sched::runtime {

/// A short piece of a message. What does not fit is cut off.
struct Text {
  char chars[200] = "";
  [[gnu::format(printf, 2, 3)]] void append(const char *format, ...);
};

/// Such as "input 0 of 'softmax'". `index` counts inputs, then results.
Text describeTensor(const SchedFunction &function, int64_t index);
/// Such as "4x?xf32".
Text describeType(const SchedTensorType &type);

/// Whether memory of this kind is named by a buffer and an offset into it.
inline bool hasHandles(DLDeviceType memory) {
  return memory == kDLOpenCL || memory == kDLVulkan;
}

/// The addresses from a tensor's first byte up to its last.
struct Span {
  uintptr_t begin, end;
  /// If not null, the addresses are offsets into this.
  void *buffer;

  /// The `bytes` at `offset` from `data`, which is an address or a handle.
  static Span at(DLDeviceType memory, void *data, uintptr_t offset,
                 uintptr_t bytes = 0) {
    if (!hasHandles(memory))
      offset += reinterpret_cast<uintptr_t>(data);
    return {offset, offset + bytes, hasHandles(memory) ? data : nullptr};
  }

  bool overlaps(Span other) const {
    return buffer == other.buffer && begin != end && other.begin != other.end &&
           begin < other.end && other.begin < end;
  }
};

/// Checks that `tensor` has the element type and the shape of `type`.
SchedStatus checkType(const SchedFunction &function, int64_t index,
                      const SchedTensorType &type, const DLTensor *tensor);

/// Checks the address and strides of a tensor that passed `checkType`, and
/// writes the strides in the normal form that `SchedRunFn` describes.
SchedStatus readLayout(const SchedFunction &function, int64_t index,
                       const DLTensor &tensor, int64_t *strides, Span &span);

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_TENSORS_H
