//===- Code.cpp - Expressions and statements of C++ -----------------------===//

#include "Code.h"

#include "Dialect/NDDMA/NDDMAOps.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

using namespace mlir;
using namespace mlir::sched::ascendc;

constexpr size_t kColumnLimit = 100;
constexpr size_t kIndent = 2;

Expr Expr::as(StringRef to) const {
  return type == to ? *this : Expr{to.str() + "(" + text + ")", to.str()};
}

std::string Expr::narrowed(StringRef field) const {
  bool fits = isLiteral && !StringRef(text).starts_with("-");
  return fits || field == "int64_t" ? text : as(field).text;
}

std::string Expr::operand(Precedence needed) const {
  return precedence < needed ? "(" + text + ")" : text;
}

std::string sched::ascendc::getTypeName(Type type) {
  if (auto local = dyn_cast<nddma::LocalType>(type))
    return "LocalTensor<" + getTypeName(local.getElementType()) + ">";
  if (auto global = dyn_cast<nddma::GlobalType>(type))
    return "GlobalTensor<" + getTypeName(global.getElementType()) + ">";
  if (isa<MemRefType>(type))
    return "GM_ADDR";
  if (type.isIndex())
    return "int64_t";
  if (type.isInteger(1))
    return "bool";
  if (type.isInteger())
    return (type.isUnsignedInteger() ? "uint" : "int") +
           std::to_string(type.getIntOrFloatBitWidth()) + "_t";
  if (type.isF16())
    return "half";
  if (type.isBF16())
    return "bfloat16_t";
  return type.isF32() ? "float" : "double";
}

static std::string spellFloat(const APFloat &value) {
  if (value.isInfinity())
    return value.isNegative() ? "-__builtin_inff()" : "__builtin_inff()";
  if (value.isNaN())
    return "__builtin_bit_cast(float, 0x" +
           llvm::utohexstr(value.bitcastToAPInt().getZExtValue()) + "u)";
  // The shortest digits that read back as the same number.
  std::array<char, 32> buffer{};
  std::string digits(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), value.convertToFloat()).ptr);
  return digits +
         (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

Expr sched::ascendc::getLiteral(TypedAttr constant) {
  auto literal = [](std::string text, StringRef type) {
    return Expr{std::move(text), type.str(), Precedence::Primary, true};
  };
  if (auto real = dyn_cast<FloatAttr>(constant))
    return literal(spellFloat(real.getValue()), "float");
  int64_t value = cast<IntegerAttr>(constant).getValue().getSExtValue();
  if (constant.getType().isInteger(1))
    return literal(value ? "true" : "false", "bool");
  // A negative literal is the negation of a positive one.
  if (value == INT64_MIN)
    return literal("INT64_MIN", "int64_t");
  return literal(std::to_string(value),
                 std::abs(value) <= INT32_MAX ? "int32_t" : "int64_t");
}

Expr sched::ascendc::getInfix(const Expr &lhs, StringRef symbol,
                              const Expr &rhs, Precedence precedence,
                              StringRef type) {
  // Readers know how arithmetic binds, but not the other operators.
  auto tighter = Precedence(uint8_t(precedence) + 1);
  if (precedence == Precedence::Bitwise)
    tighter = Precedence::Primary;
  else if (precedence == Precedence::Comparison)
    tighter = Precedence::Sum;
  return {lhs.operand(precedence >= Precedence::Sum ? precedence : tighter) +
              " " + symbol.str() + " " + rhs.operand(tighter),
          type.str(), precedence};
}

std::string sched::ascendc::getBraced(ArrayRef<std::string> items) {
  return "{" + llvm::join(items, ", ") + "}";
}

std::string Code::takeName(StringRef stem) {
  unsigned times = ++timesTaken[stem];
  return stem.str() + (times > 1 ? std::to_string(times) : "");
}

void Code::line(const Twine &statement) {
  text.append(depth * kIndent, ' ');
  text += statement.str() + "\n";
}

void Code::list(const Twine &head, ArrayRef<std::string> items,
                StringRef tail) {
  std::string current = head.str();
  size_t room = kColumnLimit - std::min(kColumnLimit / 2, depth * kIndent);
  size_t hanging = current.size() <= room / 4 ? current.size() : 2 * kIndent;
  for (auto [index, item] : llvm::enumerate(items)) {
    bool isLast = index + 1 == items.size();
    if (current.size() > hanging &&
        current.size() + item.size() + (isLast ? tail.size() : 1) > room) {
      line(StringRef(current).rtrim());
      current.assign(hanging, ' ');
    }
    current += item + (isLast ? "" : ", ");
  }
  line(current + tail);
}

void Code::paragraph() {
  StringRef written = text;
  if (!written.ends_with("{\n") && !written.ends_with("\n\n"))
    text += "\n";
}
