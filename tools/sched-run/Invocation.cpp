//===- Invocation.cpp - A function with its buffers on a device -----------===//

#include "Invocation.h"
#include "Tensors.h"

#include <algorithm>

namespace mlir::sched::runtime {

constexpr size_t kFenceBytes = 4096;
static_assert(kFenceBytes % Device::kAlignment == 0);
/// Not the poison, so that poison copied from past an input's end shows too.
constexpr uint8_t kCanary = 0xc3;

Invocation::Buffer Invocation::allocate(size_t bytes, size_t leadingBytes) {
  size_t fenced = multiplyAdd(1, bytes, leadingBytes + kFenceBytes);
  Buffer buffer = {device.allocate(fenced), leadingBytes, bytes};
  device.fill(buffer.memory.get(), kPoison, fenced);
  return buffer;
}

void Invocation::setFences(const Buffer &buffer) {
  device.fill(buffer.memory.get(), kCanary, buffer.leadingBytes);
  device.fill(buffer.getData() + buffer.bytes, kCanary, kFenceBytes);
}

void Invocation::checkFences(const Buffer &buffer, const char *name) {
  auto isIntact = [&](std::byte *start) {
    std::byte fence[kFenceBytes];
    device.download(fence, start, kFenceBytes);
    return std::ranges::count(fence, std::byte{kCanary}) == kFenceBytes;
  };
  if (buffer.leadingBytes > 0 && !isIntact(buffer.memory.get()))
    fail("the function wrote before the start of ", name);
  if (!isIntact(buffer.getData() + buffer.bytes))
    fail("the function wrote past the end of ", name);
}

const Invocation::Tensor &Invocation::addTensor(DLDataType element,
                                                const Shape &shape,
                                                Placement placement) {
  Shape strides(shape.size());
  int64_t elements = 1;
  for (size_t dim = shape.size(); dim-- > 0;) {
    strides[dim] = elements;
    elements = multiplyAdd(elements, shape[dim],
                           dim + 1 == shape.size() ? placement.rowPadding : 0);
  }
  int64_t offset = multiplyAdd(placement.offset, element.bits / 8);
  Tensor &tensor = tensors.emplace_back(Tensor{
      allocate(multiplyAdd(elements, element.bits / 8, offset), kFenceBytes),
      shape, strides, DLTensor{}});
  Device::Location location = device.locate(tensor.buffer.getData());
  tensor.view = {.data = location.data,
                 .device = device.getId(),
                 .ndim = static_cast<int>(shape.size()),
                 .dtype = element,
                 .shape = tensor.shape.data(),
                 .strides = tensor.strides.data(),
                 .byte_offset = location.offset + offset};
  return tensor;
}

const DLTensor *Invocation::addInput(const Array &input) {
  const Tensor &tensor = addTensor(input.element, input.shape, placement);
  std::byte *start =
      tensor.buffer.getData() + placement.offset * input.getElementBytes();
  if (input.bytes.empty())
    return &tensor.view;
  if (placement.rowPadding == 0 || input.shape.empty()) {
    device.upload(start, input.bytes.data(), input.bytes.size());
    return &tensor.view;
  }

  size_t rowBytes = input.shape.back() * input.getElementBytes();
  size_t pitch = rowBytes + placement.rowPadding * input.getElementBytes();
  size_t rows = input.bytes.size() / rowBytes;
  std::vector<std::byte> padded(rows * pitch, std::byte{kPoison});
  for (size_t row = 0; row < rows; ++row)
    std::copy_n(&input.bytes[row * rowBytes], rowBytes, &padded[row * pitch]);
  device.upload(start, padded.data(), padded.size());
  return &tensor.view;
}

Invocation::Invocation(const Entry &entry, Device &device,
                       const std::vector<Array> &inputs, Placement placement)
    : entry(entry), device(device), placement(placement), calls(1) {
  std::vector<const DLTensor *> &call = calls[0];
  for (const Array &input : inputs)
    call.push_back(addInput(input));

  std::vector<Shape> shapes(entry.countResults());
  std::vector<int64_t *> shapePointers;
  for (size_t i = 0; i < shapes.size(); ++i) {
    shapes[i].resize(entry.getResultType(i).rank);
    shapePointers.push_back(shapes[i].data());
  }
  size_t workspaceBytes;
  require(entry.api->query(entry.function, call.data(), shapePointers.data(),
                           &workspaceBytes));
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Tensor &result =
        addTensor(entry.getResultElement(i, call.data()), shapes[i], {});
    setFences(result.buffer);
    call.push_back(&result.view);
  }

  // A workspace that is named by a handle starts where its buffer does.
  workspace = allocate(
      workspaceBytes, hasHandles(device.getId().device_type) ? 0 : kFenceBytes);
  setFences(workspace);
  require(entry.api->prepare(
      entry.function, device.getId().device_id, device.getStream(),
      device.locate(workspace.getData()).data, workspace.bytes));
}

void Invocation::addInputs(const std::vector<Array> &inputs) {
  std::vector<const DLTensor *> call = calls[0];
  for (size_t i = 0; i < inputs.size(); ++i)
    call[i] = addInput(inputs[i]);
  calls.push_back(std::move(call));
}

void Invocation::enqueue(size_t copy) const {
  require(entry.api->call(
      entry.function, calls[copy].data(), device.getStream(),
      device.locate(workspace.getData()).data, workspace.bytes));
}

std::vector<Array> Invocation::run(uint8_t poison) {
  size_t first = entry.countInputs(), last = first + entry.countResults();
  for (size_t i = first; i < last; ++i)
    device.fill(tensors[i].buffer.getData(), poison, tensors[i].buffer.bytes);
  enqueue();

  std::vector<Array> results;
  for (size_t i = first; i < last; ++i) {
    const Tensor &tensor = tensors[i];
    checkFences(tensor.buffer, describeTensor(*entry.function, i).chars);
    Array &result = results.emplace_back(tensor.view.dtype, tensor.shape);
    device.download(result.bytes.data(), tensor.buffer.getData(),
                    tensor.buffer.bytes);
  }
  checkFences(workspace, "the workspace");
  return results;
}

} // namespace mlir::sched::runtime
