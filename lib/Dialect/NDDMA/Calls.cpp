//===- Calls.cpp - The types for which the device has each call -----------===//
//
// docs/AscendModel.md cites the source of each entry.
//
//===----------------------------------------------------------------------===//

#include "Dialect/NDDMA/NDDMAOps.h"

using namespace mlir;
using namespace mlir::nddma;

bool nddma::isUnary(Function function) { return function >= Function::Copy; }

bool nddma::hasFunction(Function function, Type element) {
  bool isInteger = element.isInteger();
  bool isSingleOrHalf = element.isF32() || element.isF16();
  switch (function) {
  case Function::Add:
  case Function::Sub:
  case Function::Max:
  case Function::Min:
  case Function::Copy:
    return !element.isF64();
  case Function::Mul:
    return !element.isF64() && !element.isInteger(8);
  case Function::Div:
    return isSingleOrHalf || (isInteger && !element.isInteger(8));
  case Function::And:
  case Function::Or:
  case Function::Xor:
  case Function::Shl:
  case Function::Shr:
    return isInteger;
  case Function::Abs:
  case Function::Neg:
    return isSingleOrHalf || element.isSignlessInteger();
  default:
    return isSingleOrHalf;
  }
}

bool nddma::hasScalarFunction(Function function, Type element) {
  return (element.isSignlessInteger() || element.isF32()) &&
         hasFunction(function, element) &&
         llvm::is_contained({Function::Add, Function::Mul, Function::Max,
                             Function::Min, Function::Shl, Function::Shr},
                            function);
}

bool nddma::hasReduction(Function function, Type element) {
  if (function == Function::Add)
    return element.isF32() || element.isInteger(32) || element.isInteger(64);
  return (function == Function::Max || function == Function::Min) &&
         !element.isF64();
}

bool nddma::hasCast(Type from, Type to, Rounding rounding) {
  static constexpr StringLiteral kExact[] = {
      "i8 i16",    "i8 i32",  "i8 f16",   "ui8 ui16", "ui8 ui32", "ui8 f16",
      "i16 ui8",   "i16 i32", "i16 ui32", "i16 f32",  "ui16 ui8", "ui16 ui32",
      "i32 ui8",   "i32 i16", "i32 ui16", "i32 i64",  "ui32 ui8", "ui32 i16",
      "ui32 ui16", "i64 i32", "f16 f32",  "bf16 f32"};
  static constexpr StringLiteral kRounded[] = {
      "i16 f16",  "i32 f32", "i64 f32",  "i64 f64",  "f16 i8",
      "f16 ui8",  "f16 i16", "f16 i32",  "f16 bf16", "bf16 i32",
      "bf16 f16", "f32 i16", "f32 i32",  "f32 i64",  "f32 f16",
      "f32 bf16", "f32 f32", "f64 bf16", "f64 f32"};
  std::string pair;
  llvm::raw_string_ostream(pair) << from << ' ' << to;
  return llvm::is_contained(
      rounding == Rounding::None ? ArrayRef(kExact) : ArrayRef(kRounded), pair);
}
