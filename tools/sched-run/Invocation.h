//===- Invocation.h - A function with its buffers on a device ---*- C++ -*-===//

#ifndef SCHED_RUN_INVOCATION_H
#define SCHED_RUN_INVOCATION_H

#include "Device.h"
#include "Loader.h"
#include "Options.h"

#include <deque>

namespace mlir::sched::runtime {

/// Everything that is not data is poison: the results and the workspace before
/// a run, and the memory around inputs and their rows. Results and workspace
/// lie between fences that a run must leave as they were.
class Invocation {
public:
  /// A NaN in every floating-point type.
  static constexpr uint8_t kPoison = 0xff;

  Invocation(const Entry &entry, Device &device,
             const std::vector<Array> &inputs, Placement placement);

  /// Fills the results with `poison`, calls the function, checks the fences and
  /// returns the results.
  std::vector<Array> run(uint8_t poison = kPoison);

  /// Places one more copy of the inputs on the device.
  void addInputs(const std::vector<Array> &inputs);

  /// Only calls the function, on the given copy of the inputs.
  void enqueue(size_t copy = 0) const;

  const Entry &getEntry() const { return entry; }
  Device &getDevice() const { return device; }

private:
  struct Buffer {
    std::byte *getData() const { return memory.get() + leadingBytes; }

    Device::Memory memory;
    /// The fence before the data, and the data.
    size_t leadingBytes, bytes;
  };
  struct Tensor {
    Buffer buffer;
    Shape shape, strides;
    DLTensor view;
  };

  Buffer allocate(size_t bytes, size_t leadingBytes);
  const Tensor &addTensor(DLDataType element, const Shape &shape,
                          Placement placement);
  const DLTensor *addInput(const Array &input);
  void setFences(const Buffer &buffer);
  void checkFences(const Buffer &buffer, const char *name);

  Entry entry;
  Device &device;
  Placement placement;
  /// The first inputs, the results, then further copies of the inputs.
  std::deque<Tensor> tensors;
  /// For each copy of the inputs, the tensors of its call.
  std::vector<std::vector<const DLTensor *>> calls;
  Buffer workspace;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_INVOCATION_H
