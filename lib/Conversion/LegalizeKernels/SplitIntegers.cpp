//===- SplitIntegers.cpp - Integers of any width as i32 words -------------===//
//
// A split value is its words, the lowest first. The bits above its width are
// arbitrary, so only the ops that would see them pay to clear them.
//
//===----------------------------------------------------------------------===//

#include "Rebuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::expand;

namespace {
using Words = SmallVector<Expr>;
using Predicate = arith::CmpIPredicate;

class Splitter final : public Rebuilder {
public:
  using Rebuilder::Rebuilder;

private:
  LogicalResult rebuild(Operation *op) override;

  bool isSplit(Type type) const {
    return type.isIntOrFloat() && !type.isInteger(1) &&
           (type.getIntOrFloatBitWidth() < 32 || isWideInteger(type, target));
  }
  Expr constant(int64_t value) {
    return {b, arith::ConstantOp::create(
                   b, b.getI32IntegerAttr(static_cast<int32_t>(value)))};
  }
  /// The words of an old value of any integer or half type.
  Words getWords(Value value);
  /// `count` words, in which the value is extended by its sign or by zeros.
  Words extend(Value value, bool isSigned, size_t count);
  void setWords(Value value, ArrayRef<Expr> words);
  Expr truncate(Value wide);
  std::optional<Expr> findNarrow(Value wide);

  Words multiply(ArrayRef<Expr> x, ArrayRef<Expr> y);
  LogicalResult rebuildWide(Operation *op);
  void rebuildNarrow(Operation *op);
  void rebuildWhole(Operation *op);

  /// The low word of each new i64 that was asked for one.
  DenseMap<Value, Value> lowWords;
};
} // namespace

static size_t countWords(Type type) {
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 32);
}

/// Whether the low bits of the result depend only on those of the operands.
static bool wraps(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp>(op);
}

static bool readsSigns(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return llvm::is_contained(
        {Predicate::slt, Predicate::sle, Predicate::sgt, Predicate::sge},
        compare.getPredicate());
  return isa<arith::DivSIOp, arith::MinSIOp, arith::MaxSIOp, arith::ShRSIOp,
             arith::SIToFPOp, arith::ExtSIOp>(op);
}

/// Takes the low word of an i64 from its operands' low words, so that 32-bit
/// addresses need no 64-bit arithmetic.
Expr Splitter::truncate(Value wide) {
  if (Value known = lowWords.lookup(wide))
    return {b, known};
  OpBuilder::InsertionGuard guard(b);
  Operation *op = wide.getDefiningOp();
  Parts operands;
  if (op && wraps(op))
    operands = {truncate(op->getOperand(0)), truncate(op->getOperand(1))};
  b.setInsertionPointAfterValue(wide);
  Value low = operands.empty()
                  ? b.createOrFold<arith::TruncIOp>(b.getI32Type(), wide)
                  : recreate(op, operands, b.getI32Type()).front();
  return {b, lowWords[wide] = low};
}

/// The i32 that a new i64 is the sign extension of.
std::optional<Expr> Splitter::findNarrow(Value wide) {
  APInt number;
  if (wide.getDefiningOp<arith::ExtSIOp>() ||
      (matchPattern(wide, m_ConstantInt(&number)) && number.isSignedIntN(32)))
    return truncate(wide);
  return std::nullopt;
}

Words Splitter::getWords(Value value) {
  if (value.getType().isInteger(1))
    return {select(getOne(value), constant(1), constant(0))};
  if (value.getType().isInteger(64) && target.hasInt64)
    return {truncate(getOne(value)),
            truncate(shiftRightUnsigned(getOne(value), 32))};
  return llvm::map_to_vector(get(value),
                             [&](Value word) { return Expr(b, word); });
}

Words Splitter::extend(Value value, bool isSigned, size_t count) {
  Words words = getWords(value);
  size_t spare = 32 * words.size() - value.getType().getIntOrFloatBitWidth();
  if (spare != 0)
    words.back() = isSigned ? (words.back() << spare) >> spare
                            : words.back() & (UINT32_MAX >> spare);
  words.resize(count, isSigned ? words.back() >> 31 : constant(0));
  return words;
}

void Splitter::setWords(Value value, ArrayRef<Expr> words) {
  Type type = value.getType();
  if (type.isInteger(1))
    set(value, {(words[0] & 1) != 0});
  else if (type.isInteger(64) && target.hasInt64)
    set(value, {words[0].cast<arith::ExtUIOp>(type) |
                (words[1].cast<arith::ExtUIOp>(type) << 32)});
  else
    set(value, llvm::to_vector_of<Value>(words.take_front(countWords(type))));
}

//===----------------------------------------------------------------------===//
// Several words
//===----------------------------------------------------------------------===//

static Expr compareWords(Predicate predicate, Expr x, Expr y) {
  return x.build<arith::CmpIOp>(predicate, x, y);
}

static Words addWords(ArrayRef<Expr> x, ArrayRef<Expr> y, bool subtracts) {
  Words sum;
  Expr carry = x[0].constant(0);
  for (auto [lhs, rhs] : llvm::zip_equal(x, y)) {
    Expr part = subtracts ? lhs - rhs : lhs + rhs;
    sum.push_back(subtracts ? part - carry : part + carry);
    Predicate wrapped = subtracts ? Predicate::ugt : Predicate::ult;
    carry = select(compareWords(wrapped, part, lhs) |
                       compareWords(wrapped, sum.back(), part),
                   1, lhs.constant(0));
  }
  return sum;
}

Words Splitter::multiply(ArrayRef<Expr> x, ArrayRef<Expr> y) {
  auto multiplyHigh = [&](Expr lhs, Expr rhs) -> Expr {
    if (!target.hasInt64)
      return {b, arith::MulUIExtendedOp::create(b, lhs, rhs).getHigh()};
    Type i64 = b.getI64Type();
    return shiftRightUnsigned(lhs.cast<arith::ExtUIOp>(i64) *
                                  rhs.cast<arith::ExtUIOp>(i64),
                              32)
        .cast<arith::TruncIOp>(b.getI32Type());
  };
  Words product(x.size(), constant(0));
  for (auto [place, factor] : llvm::enumerate(y)) {
    if (matchPattern(Value(factor), m_Zero()))
      continue;
    Words lows(place, constant(0)), highs(place + 1, constant(0));
    for (Expr word : x.drop_back(place)) {
      lows.push_back(word * factor);
      highs.push_back(multiplyHigh(word, factor));
    }
    highs.pop_back();
    product = addWords(addWords(product, lows, /*subtracts=*/false), highs,
                       /*subtracts=*/false);
  }
  return product;
}

/// `fill` is the word that moves in.
static Words shiftWords(Words words, Expr amount, Expr fill, bool isLeft) {
  if (isLeft)
    std::reverse(words.begin(), words.end());
  auto getWord = [&](size_t index) {
    return index < words.size() ? words[index] : fill;
  };
  for (size_t step = 1; step < words.size(); step *= 2) {
    Expr moves = (amount & 32 * step) != 0;
    for (size_t index : llvm::seq(words.size()))
      words[index] = select(moves, getWord(index + step), words[index]);
  }
  // A shift by 32 is not defined, so the neighbour's bits take two.
  Expr bits = amount & 31;
  for (size_t index : llvm::seq(words.size())) {
    Expr word = words[index], next = getWord(index + 1);
    words[index] =
        isLeft ? (word << bits) |
                     shiftRightUnsigned(shiftRightUnsigned(next, 1), 31 - bits)
               : shiftRightUnsigned(word, bits) | (next << 1 << (31 - bits));
  }
  if (isLeft)
    std::reverse(words.begin(), words.end());
  return words;
}

/// The highest words that differ decide.
static Expr compareWide(Predicate predicate, ArrayRef<Expr> x,
                        ArrayRef<Expr> y) {
  Predicate ofLower = predicate;
  for (auto [isSigned, isUnsigned] :
       {std::pair(Predicate::slt, Predicate::ult),
        std::pair(Predicate::sle, Predicate::ule),
        std::pair(Predicate::sgt, Predicate::ugt),
        std::pair(Predicate::sge, Predicate::uge)})
    if (predicate == isSigned)
      ofLower = isUnsigned;
  Expr result = compareWords(ofLower, x[0], y[0]);
  for (size_t index : llvm::seq<size_t>(1, x.size()))
    result = select(x[index] == y[index], result,
                    compareWords(index + 1 == x.size() ? predicate : ofLower,
                                 x[index], y[index]));
  return result;
}

LogicalResult Splitter::rebuildWide(Operation *op) {
  if (!wraps(op) &&
      !isa<arith::CmpIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return refuse(op);
  Value result = op->getResult(0);
  size_t count = countWords(op->getOperand(0).getType());
  Words x = extend(op->getOperand(0), readsSigns(op), count);
  Words y = extend(op->getOperand(1), readsSigns(op), count);
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    set(result, {compareWide(compare.getPredicate(), x, y)});
  } else if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    setWords(result, addWords(x, y, isa<arith::SubIOp>(op)));
  } else if (isa<arith::MulIOp>(op)) {
    setWords(result, multiply(x, y));
  } else if (wraps(op)) {
    for (auto [lhs, rhs] : llvm::zip_equal(x, y))
      lhs = {b, recreate(op, {lhs, rhs}, b.getI32Type()).front()};
    setWords(result, x);
  } else {
    Expr fill = readsSigns(op) ? x.back() >> 31 : constant(0);
    setWords(result, shiftWords(x, y[0], fill, isa<arith::ShLIOp>(op)));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// One word
//===----------------------------------------------------------------------===//

/// Computes on i32 in place of the narrower integers.
void Splitter::rebuildNarrow(Operation *op) {
  Parts operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) -> Value {
        if (!operand.getType().isInteger())
          return getOne(operand);
        return wraps(op) ? getWords(operand)[0]
                         : extend(operand, readsSigns(op), 1)[0];
      });
  Value result = op->getResult(0);
  if (isa<arith::CmpIOp>(op) || !result.getType().isInteger())
    set(result, recreate(op, operands, result.getType()));
  else
    setWords(result, Expr(b, recreate(op, operands, b.getI32Type()).front()));
}

/// Keeps the types of an access or a conversion, and converts around it.
void Splitter::rebuildWhole(Operation *op) {
  Parts operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) -> Value {
        Type type = operand.getType();
        if (!isSplit(type))
          return getOne(operand);
        // Folding could reach back to a narrow op.
        Value bits = arith::TruncIOp::create(
            b, b.getIntegerType(type.getIntOrFloatBitWidth()), getOne(operand));
        return type.isInteger() ? bits
                                : arith::BitcastOp::create(b, type, bits);
      });
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  for (auto [before, after] :
       llvm::zip_equal(op->getResults(), copy->getResults()))
    set(before,
        {isSplit(after.getType())
             ? Expr(b, after).bits().cast<arith::ExtUIOp>(b.getI32Type())
             : Value(after)});
}

LogicalResult Splitter::rebuild(Operation *op) {
  // What is computed in another width may wrap.
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                b.getAttr<arith::IntegerOverflowFlagsAttr>(
                    arith::IntegerOverflowFlags::none));
  if (op->getNumResults() != 1 || isa<memref::LoadOp, arith::ExtFOp>(op) ||
      isa<arith::TruncFOp, arith::IndexCastOp, UnrealizedConversionCastOp>(
          op)) {
    rebuildWhole(op);
    return success();
  }

  Value result = op->getResult(0);
  Type type = result.getType();
  Type from = op->getNumOperands() > 0 ? op->getOperand(0).getType() : type;
  bool isLogic = isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                     arith::SelectOp, arith::ConstantOp, arith::CmpFOp>(op);
  bool computesOnBits =
      !isLogic &&
      (from.isInteger(1) || (type.isInteger(1) && !isa<arith::CmpIOp>(op)));
  if (!isSplit(type) && !isSplit(from) && !computesOnBits) {
    Parts operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return get(operand).front(); });
    if (isa<arith::TruncIOp>(op)) {
      set(result, {truncate(operands[0])});
      return success();
    }
    if (isa<arith::CmpIOp>(op) && from.isInteger(64))
      if (auto lhs = findNarrow(operands[0]), rhs = findNarrow(operands[1]);
          lhs && rhs)
        operands = {*lhs, *rhs};
    set(result, recreate(op, operands, type));
  } else if (auto number = dyn_cast<arith::ConstantOp>(op)) {
    auto real = dyn_cast<FloatAttr>(number.getValue());
    APInt bits = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(number.getValue()).getValue();
    bits = bits.zext(32 * countWords(type));
    setWords(result,
             llvm::map_to_vector(llvm::seq(countWords(type)), [&](size_t word) {
               return constant(bits.extractBits(32, 32 * word).getSExtValue());
             }));
  } else if (isa<arith::ExtSIOp, arith::ExtUIOp>(op)) {
    bool isNative =
        type.isInteger(64) && target.hasInt64 && countWords(from) == 1;
    Words words = extend(op->getOperand(0), readsSigns(op), countWords(type));
    if (isNative)
      set(result, recreate(op, Value(words[0]), type));
    else
      setWords(result, words);
  } else if (isa<arith::TruncIOp, arith::BitcastOp>(op)) {
    setWords(result, getWords(op->getOperand(0)));
  } else if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Words words = getWords(choice.getTrueValue());
    for (auto [word, other] :
         llvm::zip_equal(words, getWords(choice.getFalseValue())))
      word = select(getOne(choice.getCondition()), word, other);
    setWords(result, words);
  } else if (isWideInteger(type, target) || isWideInteger(from, target)) {
    return rebuildWide(op);
  } else {
    rebuildNarrow(op);
  }
  return success();
}

LogicalResult sched::splitIntegers(gpu::GPUFuncOp kernel,
                                   const Target &target) {
  return Splitter(kernel, target).run();
}
