//===- Array.cpp - Dense arrays in host memory ----------------------------===//

#include "Array.h"
#include "Loader.h"

#include <bit>
#include <charconv>
#include <cstring>

namespace mlir::sched::runtime {

static_assert(std::endian::native == std::endian::little);

int64_t multiplyAdd(int64_t a, int64_t b, int64_t c) {
  int64_t result;
  if (__builtin_mul_overflow(a, b, &result) ||
      __builtin_add_overflow(result, c, &result))
    fail("an array is too large to address");
  return result;
}

int64_t countElements(const Shape &shape) {
  int64_t count = 1;
  for (int64_t size : shape)
    count = multiplyAdd(count, size);
  return count;
}

FloatFormat FloatFormat::of(DLDataType element) {
  if (element.code == kDLBfloat)
    return {7, -126};
  if (element.bits == 16)
    return {10, -14};
  return element.bits == 32 ? FloatFormat{23, -126} : FloatFormat{52, -1022};
}

Array::Array(DLDataType element, Shape shape)
    : element(element), shape(std::move(shape)),
      bytes(multiplyAdd(countElements(this->shape), getElementBytes())) {}

/// Calls `visit` with an unsigned integer of `bits` bits, so that the copies
/// inside it have a constant size.
template <typename Visit>
static auto withWord(int bits, Visit visit) {
  switch (bits) {
  case 8:
    return visit(uint8_t{});
  case 16:
    return visit(uint16_t{});
  case 32:
    return visit(uint32_t{});
  default:
    return visit(uint64_t{});
  }
}

uint64_t Array::getBits(size_t index) const {
  return withWord(element.bits, [&](auto word) -> uint64_t {
    std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
    return word;
  });
}

void Array::setBits(size_t index, uint64_t bits) {
  withWord(element.bits, [&](auto word) {
    word = bits;
    std::memcpy(&bytes[index * sizeof word], &word, sizeof word);
  });
}

double Array::getFloat(size_t index) const {
  uint64_t bits = getBits(index);
  if (element.code == kDLBfloat)
    return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  if (element.bits == 16)
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  if (element.bits == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

void Array::setFloat(size_t index, double value) {
  auto single = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(single);
  if (element.code == kDLBfloat)
    setBits(index, (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  else if (element.bits == 16)
    setBits(index, std::bit_cast<uint16_t>(static_cast<_Float16>(single)));
  else
    setBits(index, element.bits == 32 ? bits : std::bit_cast<uint64_t>(value));
}

std::string Array::formatIndex(size_t index) const {
  std::string text;
  for (size_t dim = shape.size(); dim-- > 0; index /= shape[dim])
    text.insert(0, (dim ? ", " : "") + std::to_string(index % shape[dim]));
  return "[" + text + "]";
}

std::string Array::formatValue(size_t index) const {
  if (isFloat()) {
    char text[32];
    double value = getFloat(index);
    auto written =
        element.bits == 64
            ? std::to_chars(text, std::end(text), value)
            : std::to_chars(text, std::end(text), static_cast<float>(value));
    return {text, written.ptr};
  }
  if (element.code != kDLInt)
    return std::to_string(getBits(index));
  int unused = 64 - element.bits;
  return std::to_string(static_cast<int64_t>(getBits(index) << unused) >>
                        unused);
}

} // namespace mlir::sched::runtime
