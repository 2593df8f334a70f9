//===- Code.h - Expressions and statements of C++ ---------------*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_ASCENDC_CODE_H
#define SCHED_LIB_TARGET_ASCENDC_CODE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::sched::ascendc {

/// From the loosest to the tightest.
enum class Precedence : uint8_t {
  Conditional,
  Logical,
  Comparison,
  Bitwise,
  Sum,
  Product,
  Primary
};

/// An expression without side effects.
struct Expr {
  std::string text;
  /// Its type in C++, which for an integer may be narrower than in the IR.
  std::string type;
  Precedence precedence = Precedence::Primary;
  bool isLiteral = false;

  /// This with exactly the type `to`.
  Expr as(StringRef to) const;
  /// The text for a field of type `field` in braces, which forbid narrowing.
  std::string narrowed(StringRef field) const;
  /// The text as an operand, in parentheses if it binds less than `needed`.
  std::string operand(Precedence needed) const;
};

/// A signless integer is signed, and a local tensor is a `LocalTensor`.
std::string getTypeName(Type type);
Expr getLiteral(TypedAttr constant);
Expr getInfix(const Expr &lhs, StringRef symbol, const Expr &rhs,
              Precedence precedence, StringRef type);
/// Returns `{a, b, ...}`.
std::string getBraced(ArrayRef<std::string> items);

/// The text of one function.
class Code {
public:
  /// Returns `stem` the first time, and then `stem` with a number.
  std::string takeName(StringRef stem);

  void line(const Twine &statement);
  /// Writes `head`, the items and `tail`, on more lines if one is too short.
  void list(const Twine &head, ArrayRef<std::string> items, StringRef tail);
  void call(const Twine &callee, ArrayRef<std::string> arguments) {
    list(callee + "(", arguments, ");");
  }
  /// Leaves a line empty, unless a block or a paragraph has just begun.
  void paragraph();

  std::string text;
  size_t depth = 0;

private:
  llvm::StringMap<unsigned> timesTaken;
};

} // namespace mlir::sched::ascendc

#endif // SCHED_LIB_TARGET_ASCENDC_CODE_H
