//===- Inputs.cpp - Inputs from files or from a seed ----------------------===//

#include "Inputs.h"
#include "Npy.h"
#include "Tensors.h"

#include <algorithm>
#include <charconv>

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

template <typename Number>
static Number parseValue(std::string_view text, const char *kind) {
  Number value{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end())
    fail("expected ", kind, " in --values, but found '", text, "'");
  return value;
}

static void drawFrom(const std::vector<WeightedValue> &values, Array &input,
                     Random &random) {
  Array choices(input.element, {static_cast<int64_t>(values.size())});
  std::vector<int64_t> ends;
  for (const auto &[text, weight] : values) {
    if (input.isFloat())
      choices.setFloat(ends.size(), parseValue<double>(text, "a number"));
    else if (input.element.code == SCHED_DLPACK_BOOL)
      choices.setBits(ends.size(), parseValue<int>(text, "0 or 1") != 0);
    else
      choices.setBits(ends.size(), parseValue<int64_t>(text, "an integer"));
    ends.push_back(multiplyAdd(weight, 1, ends.empty() ? 0 : ends.back()));
  }
  for (size_t i = 0, size = input.size(); i < size; ++i) {
    auto draw = static_cast<int64_t>(random.nextBits() % ends.back());
    auto choice = std::ranges::upper_bound(ends, draw) - ends.begin();
    input.setBits(i, choices.getBits(choice));
  }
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

  if (options.values.size() > inputs.size() - options.inputs.size())
    fail("too many --values options for the random inputs of '",
         entry.function->name, "', which is ", entry.getSignature());

  Random random(options.seed);
  auto values = options.values.begin();
  for (Array &input : std::span(inputs).subspan(options.inputs.size())) {
    if (values != options.values.end() && !(values++)->empty()) {
      drawFrom(values[-1], input, random);
      continue;
    }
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
