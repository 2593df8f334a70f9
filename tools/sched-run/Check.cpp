//===- Check.cpp - Comparing results with the reference -------------------===//
//
// The error of a sum follows the size of its terms, not of its value, so no
// relative bound suits a sum that cancels, and an absolute one that does would
// hide every small value of a softmax. Each element therefore gets a bound of
// its own:
//
//   |got - expected| <= tolerance * (|expected| + 2 * sensitivity) + floor
//
// The sensitivity is measured: it is how far the reference's value moves for a
// random relative change of the inputs, divided by that change. For a sum it is
// about the root of the sum of the squared terms.
//
//===----------------------------------------------------------------------===//

#include "Check.h"
#include "Inputs.h"
#include "Tensors.h"

#include <algorithm>
#include <cmath>

namespace mlir::sched::runtime {

/// f32 and f64 may be off by 2^7 units in the last place: several times the
/// error of a sum in blocks of thousands, and 16 times less than one term of a
/// sum of 4096. Narrower types are computed in f32, and are allowed one unit.
constexpr int kToleranceBits = 7;
/// Each term may add an eighth of f64's last place to the reference's own
/// error.
constexpr int kDriftExponent = -55;
/// The floor is 2^2 units in the last place of 1, or of a smaller result.
constexpr int kFloorBits = 2;
/// Inputs change by 2^-10, where most functions are still linear, or by the 2^3
/// units in the last place that a narrow type needs to show a random change.
constexpr int kChangeExponent = -10;
constexpr int kNarrowChangeBits = 3;
/// One random change may happen to move an element very little; this many all
/// but never do.
constexpr int kMaxProbes = 16;

namespace {
/// An element that is not yet known to be within its bound.
struct Suspect {
  size_t result, index;
  double error;
  /// The bound without its term for sensitivity, and the factor of that term.
  double baseBound, tolerance;
  double sensitivity = 0;

  double getBound() const { return baseBound + 2 * tolerance * sensitivity; }
};
} // namespace

static std::vector<Array> runReference(const Entry &reference,
                                       const std::vector<Array> &inputs) {
  std::unique_ptr<Device> device = Device::open(reference.function->target);
  return Invocation(reference, *device, inputs, {}).run();
}

static int getFewestFractionBits(const std::vector<Array> &arrays) {
  int bits = std::numeric_limits<double>::digits - 1;
  for (const Array &array : arrays)
    if (array.isFloat())
      bits = std::min(bits, FloatFormat::of(array.element).fractionBits);
  return bits;
}

/// Covers the cancellation that changing the float inputs does not reveal.
/// Probabilities get no floor, because their small values matter.
static double getFloor(const Array &expected, const std::vector<Array> &inputs,
                       int workingBits) {
  std::vector<double> magnitudes;
  bool areProbabilities = true;
  for (size_t i = 0, size = expected.size(); i < size; ++i) {
    double value = expected.getFloat(i);
    if (!std::isfinite(value))
      continue;
    areProbabilities &= value >= 0 && value <= 1;
    magnitudes.push_back(std::abs(value));
  }
  if (areProbabilities)
    return 0;

  // Against a constant, as in log(1 + tiny).
  double floor = std::ldexp(std::min(1.0, std::ranges::max(magnitudes)),
                            kFloorBits - workingBits);
  auto isQuantized = [](const Array &input) {
    auto [code, bits, lanes] = input.element;
    return (code == kDLInt || code == kDLUInt) && bits < 32;
  };
  if (std::ranges::any_of(inputs, &Array::isFloat) &&
      std::ranges::none_of(inputs, isQuantized))
    return floor;
  // Among terms made from integers, which may be indices and so are never
  // changed. A typical element stands in for the sensitivity.
  auto median = magnitudes.begin() + magnitudes.size() / 2;
  std::ranges::nth_element(magnitudes, median);
  return floor + std::ldexp(*median, kToleranceBits - workingBits);
}

static std::string describeElement(const Entry &entry, size_t result,
                                   const Array &array, size_t index) {
  Text name = describeTensor(*entry.function, entry.countInputs() + result);
  return name.chars + (" at " + array.formatIndex(index));
}

namespace {
class Comparison {
public:
  Comparison(const Entry &reference, const std::vector<Array> &inputs,
             const std::vector<Array> &results)
      : reference(reference), inputs(inputs), results(results),
        expected(runReference(reference, inputs)) {}

  void run() {
    for (size_t result = 0; result < results.size(); ++result)
      compare(result);
    for (int i = 0; i < kMaxProbes && !suspects.empty(); ++i)
      probe();
    if (suspects.empty())
      return;
    const Suspect &first = suspects.front();
    fail(describeMismatch(first.result, first.index), " to within ",
         first.getBound(), " (", countOf(suspects.size(), "wrong element"),
         ")");
  }

private:
  std::string describeMismatch(size_t result, size_t index) const {
    return describeElement(reference, result, results[result], index) +
           ": got " + results[result].formatValue(index) + ", expected " +
           expected[result].formatValue(index);
  }

  void compare(size_t result) {
    const Array &got = results[result], &wanted = expected[result];
    if (got.shape != wanted.shape)
      fail("result ", result, " has a different shape in the reference");
    if (got.bytes == wanted.bytes)
      return;
    if (got.isFloat())
      return compareFloats(result);
    for (size_t i = 0;; ++i)
      if (got.getBits(i) != wanted.getBits(i))
        fail(describeMismatch(result, i));
  }

  void compareFloats(size_t result) {
    const Array &got = results[result], &wanted = expected[result];
    FloatFormat format = FloatFormat::of(got.element);
    // Arithmetic is in f32 unless the result and all the inputs are f64.
    int workingBits =
        std::max(std::min(format.fractionBits, getFewestFractionBits(inputs)),
                 std::numeric_limits<float>::digits - 1);
    double tolerance = std::ldexp(
        1, std::max(kToleranceBits - workingBits, -format.fractionBits));
    // The reference sums in f64, in order, so it drifts with the terms.
    for (const Array &input : inputs)
      tolerance = std::max(tolerance, std::ldexp(input.size(), kDriftExponent));
    double floor = getFloor(wanted, inputs, workingBits);
    double smallestNormal = std::ldexp(1, format.minExponent);

    for (size_t i = 0, size = got.size(); i < size; ++i) {
      double value = got.getFloat(i), exact = wanted.getFloat(i);
      if (value == exact || (std::isnan(value) && std::isnan(exact)))
        continue;
      if (!std::isfinite(value) || !std::isfinite(exact))
        fail(describeMismatch(result, i));
      double error = std::abs(value - exact);
      double bound =
          tolerance * std::max(std::abs(exact), smallestNormal) + floor;
      if (error > bound)
        suspects.push_back({result, i, error, bound, tolerance});
    }
  }

  /// Runs the reference on changed inputs, and clears the suspects that turn
  /// out to be sensitive enough.
  void probe() {
    double change = std::ldexp(
        1, std::max(kChangeExponent,
                    kNarrowChangeBits - getFewestFractionBits(inputs)));
    std::vector<Array> changed = inputs;
    for (Array &input : changed)
      for (size_t i = 0, size = input.size(); input.isFloat() && i < size; ++i)
        if (double value = input.getFloat(i); std::isfinite(value))
          input.setFloat(i, value * (1 + change * random.nextFloat()));

    std::vector<Array> moved = runReference(reference, changed);
    for (Suspect &suspect : suspects) {
      double distance = moved[suspect.result].getFloat(suspect.index) -
                        expected[suspect.result].getFloat(suspect.index);
      if (std::isfinite(distance))
        suspect.sensitivity =
            std::max(suspect.sensitivity, std::abs(distance) / change);
    }
    std::erase_if(suspects, [](const Suspect &suspect) {
      return suspect.error <= suspect.getBound();
    });
  }

  const Entry &reference;
  const std::vector<Array> &inputs, &results;
  std::vector<Array> expected;
  std::vector<Suspect> suspects;
  /// Not a seed of the inputs, with whose signs the changes would then agree.
  Random random{~uint64_t{0}};
};
} // namespace

void checkAgainstReference(const Entry &reference,
                           const std::vector<Array> &inputs,
                           const std::vector<Array> &results) {
  Comparison(reference, inputs, results).run();
}

void checkRepeatable(const Entry &entry, Invocation &invocation,
                     const std::vector<Array> &results) {
  // A different poison shows an element that is never written, even where the
  // first one happens to be the right answer.
  std::vector<Array> again = invocation.run(/*poison=*/0x7b);
  for (size_t result = 0; result < results.size(); ++result) {
    const Array &first = results[result], &second = again[result];
    if (first.bytes == second.bytes)
      continue;
    for (size_t i = 0;; ++i)
      if (first.getBits(i) != second.getBits(i))
        fail(describeElement(entry, result, first, i), ": got ",
             first.formatValue(i), ", but ", second.formatValue(i),
             " in a second run on the same workspace");
  }
}

} // namespace mlir::sched::runtime
