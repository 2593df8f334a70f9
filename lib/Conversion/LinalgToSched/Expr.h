//===- Expr.h - The element of a tensor as an expression --------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_EXPR_H
#define SCHED_CONVERSION_LINALGTOSCHED_EXPR_H

#include "IndexSpace.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <set>

namespace mlir::sched::importer {

struct Node;
struct Stage;

/// A scalar expression. Equal expressions are the same node.
using Expr = const Node *;
using Exprs = SmallVector<Expr>;
/// A sorted set of numbers.
using NumberSet = SmallVector<unsigned, 4>;

struct Node {
  enum class Kind : uint8_t {
    /// `value`, a scalar from outside.
    Host,
    /// The polynomial `index`. The operands are the unknowns in it.
    Index,
    /// Argument `number` of the enclosing combiner or loop.
    Argument,
    /// Result `number` of the op `name`, with `attributes`.
    Op,
    /// An element of the tensor `value`, or of result `number` of `stage`.
    Read,
    /// Operands: the value outside, the value inside, then (index, bound)
    /// pairs.
    Guard,
    /// Operands: the condition and the two values.
    If,
    /// The last state `number` of a loop nest. Operands: the first states, the
    /// next states, then `depth` (variable, extent) pairs.
    Loop,
    /// An f16 or bf16 value that is still held as its operand, an f32.
    Unrounded,
  };

  Kind kind;
  Type type;
  Exprs operands = {};
  std::optional<OperationName> name = {};
  DictionaryAttr attributes = {};
  Value value = {};
  Stage *stage = nullptr;
  unsigned number = 0;
  unsigned depth = 0;
  IndexExpr index = {};

  // The rest is not part of the node's identity.

  /// The op of the source that this came from, if any.
  Operation *origin = nullptr;
  /// Greater than the operands'.
  unsigned id = 0;
  /// The variables and the arguments that the value depends on.
  NumberSet variables = {}, arguments = {};
  /// It can be evaluated anywhere: it neither traps nor reads out of bounds.
  bool isSpeculatable = true;
  /// It is arithmetic on sizes and constants, which the host can do.
  bool isHost = false;

  bool operator<(const Node &other) const;

  template <typename... OpTys>
  bool is() const {
    return name && ((name->getTypeID() == TypeID::get<OpTys>()) || ...);
  }
  bool isChoice() const { return kind == Kind::If || is<arith::SelectOp>(); }
  /// The value of an `arith.constant`, or null.
  TypedAttr getConstant() const;
  /// The predicate of an `arith.cmpi` or `arith.cmpf`.
  template <typename Predicate>
  Predicate getPredicate() const {
    return static_cast<Predicate>(
        attributes.getAs<IntegerAttr>("predicate").getInt());
  }
  /// The number of states of a loop.
  unsigned getNumStates() const { return operands.size() / 2 - depth; }
  /// Whether an operand may not be evaluated although the node is.
  bool isConditional(unsigned operand) const;
};

/// What to put in place of variables and of whole expressions.
struct Substitution {
  DenseMap<Atom, IndexExpr> variables;
  DenseMap<Expr, Expr> exprs;

  Substitution() = default;
  /// Entries of `from` that are no variables are skipped.
  Substitution(ArrayRef<IndexExpr> from, ArrayRef<IndexExpr> to);
};

/// Makes and owns expressions.
class ExprBuilder : public IndexSpace {
public:
  explicit ExprBuilder(MLIRContext *context) : IndexSpace(context) {}

  Expr host(Value value);
  Expr index(const IndexExpr &index);
  Expr argument(unsigned number, Type type);
  Expr constant(TypedAttr value);
  Expr zero(Type type);
  /// Result `number` of the scalar form of `op`, on other operands.
  Expr apply(Operation *op, ArrayRef<Expr> operands, unsigned number = 0);
  Expr create(StringRef name, Type type, ArrayRef<Expr> operands,
              ArrayRef<NamedAttribute> attributes = {});
  template <typename OpTy>
  Expr create(Expr lhs, Expr rhs) {
    return create(OpTy::getOperationName(), lhs->type, {lhs, rhs});
  }
  Expr compare(arith::CmpIPredicate predicate, Expr lhs, Expr rhs);
  Expr compare(arith::CmpFPredicate predicate, Expr lhs, Expr rhs);
  Expr isNaN(Expr x) { return compare(arith::CmpFPredicate::UNO, x, x); }
  Expr select(Expr condition, Expr ifTrue, Expr ifFalse);
  /// Like `select`, but evaluates only the side that it needs.
  Expr branch(Expr condition, Expr ifTrue, Expr ifFalse);
  Expr read(Value tensor, ArrayRef<IndexExpr> indices);
  Expr read(Stage *stage, unsigned result, ArrayRef<IndexExpr> indices);
  /// `inside` where `0 <= index < bound` for each pair, else `outside`.
  Expr guard(ArrayRef<IndexExpr> indices, ArrayRef<IndexExpr> bounds,
             Expr inside, Expr outside);
  /// State `number` after folding `next`, which takes the states as arguments,
  /// over `variables` in order.
  Expr loop(ArrayRef<IndexExpr> variables, ArrayRef<IndexExpr> extents,
            ArrayRef<Expr> first, ArrayRef<Expr> next, unsigned number);

  /// `wide`, an f32, standing in for a value of the type `narrow`. Ops on it
  /// compute in f32, and then round if they would have.
  Expr unrounded(Expr wide, Type narrow);
  /// `x` as an f32 if it is an f16 or a bf16.
  Expr widen(Expr x);
  /// `x` in its own type, even if it was unrounded.
  Expr round(Expr x);

  /// The polynomial of `x`, in which what is no index arithmetic is an unknown.
  IndexExpr toIndex(Expr x);
  /// The index that the `arith.select` `x` gives, if its condition is known.
  std::optional<IndexExpr> resolveSelect(Expr x);
  /// The expression that `atom` stands for if it is an unknown, or null.
  Expr getUnknown(Atom atom) const { return unknowns.lookup(atom); }

  /// Remembers its results in `substitution`.
  Expr substitute(Expr x, Substitution &substitution);
  /// Whether the code for `roots` would have more than about `limit` ops.
  bool isLargerThan(ArrayRef<Expr> roots, int64_t limit) const;

private:
  Expr intern(Node node);
  /// Simplifies `node` and interns it.
  Expr build(Node node);
  Expr withOperands(Expr x, ArrayRef<Expr> operands);
  Expr buildUnrounded(Node node);
  Expr simplifyGuard(Node node);
  void analyze(Node &node);
  std::optional<IndexExpr> computeIndex(Expr x);

  std::set<Node> nodes;
  DenseMap<Expr, IndexExpr> polynomials;
  DenseMap<Atom, Expr> unknowns;
};

inline bool isNarrowFloat(Type type) { return type.isF16() || type.isBF16(); }

/// The nodes that `roots` reach, operands first. With `onlyUnconditional`,
/// those that are sure to be evaluated.
Exprs collect(ArrayRef<Expr> roots, bool onlyUnconditional = false);

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_EXPR_H
