//===- Array.h - Dense arrays in host memory --------------------*- C++ -*-===//

#ifndef SCHED_RUN_ARRAY_H
#define SCHED_RUN_ARRAY_H

#include "sched/Abi.h"

#include <cstddef>
#include <string>
#include <vector>

namespace mlir::sched::runtime {

using Shape = std::vector<int64_t>;

/// `a * b + c` for sizes, refusing one that overflows.
int64_t multiplyAdd(int64_t a, int64_t b, int64_t c = 0);
int64_t countElements(const Shape &shape);

struct FloatFormat {
  /// The format of a floating-point `element`.
  static FloatFormat of(DLDataType element);

  int fractionBits;
  /// The exponent of the smallest normal value.
  int minExponent;
};

/// A row-major array.
struct Array {
  Array(DLDataType element, Shape shape);

  size_t getElementBytes() const { return element.bits / 8; }
  size_t size() const { return bytes.size() / getElementBytes(); }
  bool isFloat() const {
    return element.code == kDLFloat || element.code == kDLBfloat;
  }

  uint64_t getBits(size_t index) const;
  void setBits(size_t index, uint64_t bits);
  double getFloat(size_t index) const;
  /// Rounds to the element type, which must be a floating-point one.
  void setFloat(size_t index, double value);

  /// Such as "[3, 0]", for an index into the flattened array.
  std::string formatIndex(size_t index) const;
  std::string formatValue(size_t index) const;

  DLDataType element;
  Shape shape;
  std::vector<std::byte> bytes;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_ARRAY_H
