//===- Inputs.cpp - Inputs from files or from a seed ----------------------===//

#include "Inputs.h"
#include "Npy.h"
#include "Tensors.h"

#include <algorithm>

namespace mlir::sched::runtime {

static Shape getShape(const SchedTensorType &type) {
  return {type.shape, type.shape + type.rank};
}

/// Adds an array of zeros for each input that no file gave. `shapes` has one
/// shape for each of those, or one for each that has dynamic sizes.
static void addMissing(const Entry &entry, const std::vector<Shape> &shapes,
                       std::vector<Array> &inputs) {
  bool coversAll = shapes.size() == entry.countInputs() - inputs.size();
  auto next = shapes.begin();
  for (size_t i = inputs.size(); i < entry.countInputs(); ++i) {
    const SchedTensorType &type = entry.getInputType(i);
    Shape shape = getShape(type);
    if (coversAll || std::ranges::count(shape, SCHED_DYNAMIC_SIZE)) {
      if (next == shapes.end())
        fail(describeTensor(*entry.function, i).chars, " is ",
             describeType(type).chars,
             "; give its data with --input or its sizes with --shape");
      shape = *next++;
    }
    inputs.emplace_back(getElement(type), shape);
  }
  if (next != shapes.end())
    fail("too many --shape options for the random inputs of '",
         entry.function->name, "', which is ", entry.getSignature());
}

/// Wide integers may be indices into another input, as class labels are.
/// Returns a limit that keeps them inside any of its dimensions, or 0 for none.
static uint64_t getIndexLimit(const std::vector<Array> &inputs,
                              const Array &indices) {
  if (indices.element.bits < 32)
    return 0;
  int64_t limit = 0;
  for (const Array &input : inputs)
    for (int64_t size : input.shape)
      if (&input != &indices && size > 0 && (limit == 0 || size < limit))
        limit = size;
  return limit;
}

std::vector<Array> makeInputs(const Entry &entry, const Options &options) {
  if (options.inputs.size() > entry.countInputs())
    fail("'", entry.function->name, "' takes ",
         countOf(entry.countInputs(), "input"), ", but was given ",
         options.inputs.size());
  std::vector<Array> inputs;
  for (const std::string &path : options.inputs)
    inputs.push_back(readNpy(path));
  addMissing(entry, options.shapes, inputs);

  Random random(options.seed);
  for (Array &input : std::span(inputs).subspan(options.inputs.size())) {
    uint64_t limit = input.element.code == SCHED_DLPACK_BOOL
                         ? 2
                         : getIndexLimit(inputs, input);
    for (size_t i = 0, size = input.size(); i < size; ++i) {
      if (input.isFloat())
        input.setFloat(i, random.nextFloat());
      else
        input.setBits(i, limit ? random.nextBits() % limit : random.nextBits());
    }
  }
  return inputs;
}

} // namespace mlir::sched::runtime
