//===- Scalars.cpp - Integer arithmetic as expressions --------------------===//
//
// An expression has the signed value of its integer, and an i1 is a bool. An
// index counts or addresses memory, so it neither overflows nor is negative
// where it is divided without a sign. The other types wrap around.
//
//===----------------------------------------------------------------------===//

#include "KernelPrinter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched::ascendc;

namespace {
/// The values on which an operator of C++ does what an op does.
enum class Domain : uint8_t {
  Signed,
  /// Either, but a signed result must not overflow.
  Wrapping,
  /// Unsigned, or not negative.
  Natural,
  Unsigned
};

struct Operator {
  StringLiteral op;
  /// A symbol, or a function of the prelude.
  StringLiteral spelling;
  Precedence precedence;
  Domain domain;
};

constexpr Operator kOperators[] = {
    {"addi", "+", Precedence::Sum, Domain::Wrapping},
    {"subi", "-", Precedence::Sum, Domain::Wrapping},
    {"muli", "*", Precedence::Product, Domain::Wrapping},
    {"divsi", "/", Precedence::Product, Domain::Signed},
    {"divui", "/", Precedence::Product, Domain::Natural},
    {"remsi", "%", Precedence::Product, Domain::Signed},
    {"remui", "%", Precedence::Product, Domain::Natural},
    {"floordivsi", "floorDiv", Precedence::Primary, Domain::Signed},
    {"minsi", "minOf", Precedence::Primary, Domain::Signed},
    {"maxsi", "maxOf", Precedence::Primary, Domain::Signed},
    {"andi", "&", Precedence::Bitwise, Domain::Signed},
    {"ori", "|", Precedence::Bitwise, Domain::Signed},
    {"xori", "^", Precedence::Bitwise, Domain::Signed},
    {"shli", "<<", Precedence::Bitwise, Domain::Unsigned},
    {"shrsi", ">>", Precedence::Bitwise, Domain::Signed},
    {"shrui", ">>", Precedence::Bitwise, Domain::Unsigned},
};
} // namespace

static bool isNaturalLiteral(const Expr &expr) {
  return expr.isLiteral && llvm::isDigit(expr.text.front());
}

/// Returns `expr` cut to the bits of `type`.
static Expr wrap(const Expr &expr, Type type) {
  if (type.isInteger(1))
    return getInfix(expr, "&", {"1", "int32_t"}, Precedence::Bitwise, "")
        .as("bool");
  return expr.as(getTypeName(type));
}

/// In C++ `true` is 1, but as a signed i1 it is -1.
static Expr getSigned(const Expr &expr, Type type) {
  if (!type.isInteger(1))
    return expr;
  return {"-" + expr.operand(Precedence::Primary), "int32_t", Precedence::Sum};
}

Expr KernelPrinter::getUnsigned(Value value) const {
  Expr expr = get(value);
  if (value.getType().isInteger(1) || isNaturalLiteral(expr))
    return expr;
  return expr.as("u" + getTypeName(value.getType()));
}

std::optional<Expr> KernelPrinter::getBinary(Operation *op) const {
  const Operator *found = llvm::find_if(kOperators, [&](const Operator &each) {
    return each.op == op->getName().stripDialect();
  });
  if (found == std::end(kOperators))
    return std::nullopt;
  auto [name, spelling, precedence, domain] = *found;
  Type type = op->getResult(0).getType();
  Expr lhs = get(op->getOperand(0));
  Expr rhs = get(op->getOperand(1));
  if (type.isInteger(1) && isa<arith::AndIOp, arith::OrIOp>(op))
    return getInfix(lhs, (spelling + spelling).str(), rhs, Precedence::Logical,
                    "bool");

  if (domain == Domain::Unsigned ||
      (domain != Domain::Signed && !type.isIndex())) {
    lhs = getUnsigned(op->getOperand(0)).as("uint64_t");
    rhs = getUnsigned(op->getOperand(1));
    return wrap(getInfix(lhs, spelling, rhs, precedence, "uint64_t"), type);
  }
  lhs = getSigned(lhs, type);
  rhs = getSigned(rhs, type);
  if (precedence == Precedence::Primary)
    return wrap(
        {spelling.str() + "(" + lhs.text + ", " + rhs.text + ")", "int64_t"},
        type);
  if (isa<arith::AddIOp>(op) && rhs.isLiteral && rhs.text.front() == '-') {
    spelling = "-";
    rhs.text.erase(0, 1);
  }
  // C++ computes in the wider operand's type, but shifts in the first one's.
  if (rhs.type != "int64_t" || isa<arith::ShRSIOp>(op))
    lhs = lhs.as("int64_t");
  return wrap(getInfix(lhs, spelling, rhs, precedence, "int64_t"), type);
}

std::optional<Expr> KernelPrinter::getArithmetic(Operation *op) const {
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()))
    return std::nullopt;
  Type type = op->getResult(0).getType();
  return TypeSwitch<Operation *, std::optional<Expr>>(op)
      .Case([&](arith::CmpIOp compare) {
        // In the order of `CmpIPredicate`.
        static constexpr StringLiteral kSymbols[] = {
            "==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
        auto side = [&](Value value) {
          return compare.getPredicate() >= arith::CmpIPredicate::ult
                     ? getUnsigned(value)
                     : getSigned(get(value), value.getType());
        };
        return getInfix(side(compare.getLhs()),
                        kSymbols[size_t(compare.getPredicate())],
                        side(compare.getRhs()), Precedence::Comparison, "bool");
      })
      .Case([&](arith::SelectOp select) {
        Expr lhs = get(select.getTrueValue());
        Expr rhs = get(select.getFalseValue());
        // Of two types, one is the result's and the other a literal's.
        std::string common = lhs.type;
        if (lhs.type != rhs.type)
          common = llvm::is_contained({lhs.type, rhs.type}, "int64_t")
                       ? "int64_t"
                       : "int32_t";
        return Expr{get(select.getCondition()).operand(Precedence::Logical) +
                        " ? " + lhs.operand(Precedence::Logical) + " : " +
                        rhs.operand(Precedence::Logical),
                    common, Precedence::Conditional};
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](auto cast) { return wrap(getUnsigned(cast.getIn()), type); })
      .Case<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp>(
          [&](auto cast) {
            Value source = cast.getIn();
            return wrap(getSigned(get(source), source.getType()), type);
          })
      .Default([&](Operation *) { return getBinary(op); });
}
