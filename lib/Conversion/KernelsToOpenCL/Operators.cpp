//===- Operators.cpp - Arithmetic and built-ins in OpenCL C ---------------===//

#include "Writer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// A function of the preamble.
struct Helper {
  StringLiteral name;
  StringLiteral source;
};

// These two need no `cl_khr_fp16`.
constexpr Helper kFromHalf = {"from_half", R"(static float from_half(ushort h) {
  return vload_half(0, (const half *)&h);
})"};
constexpr Helper kToHalf = {"to_half", R"(static ushort to_half(float x) {
  ushort h;
  vstore_half_rte(x, 0, (half *)&h);
  return h;
})"};

constexpr Helper kFromHalfPTX = {"from_half",
                                 R"(static float from_half(ushort h) {
  float x;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h));
  return x;
})"};
constexpr Helper kToHalfPTX = {"to_half", R"(static ushort to_half(float x) {
  ushort h;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x));
  return h;
})"};
constexpr Helper kShufflePTX = {"shuffle_xor",
                                R"(static uint shuffle_xor(uint x, uint bit) {
  uint y;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(y) : "r"(x), "r"(bit));
  return y;
})"};

/// The PTX instruction of each NVVM intrinsic that `sched-expand-math` calls.
constexpr std::pair<StringLiteral, StringLiteral> kInstructions[] = {
    {"llvm.nvvm.div.rn.f", "div.rn"},
    {"llvm.nvvm.ex2.approx", "ex2.approx"},
    {"llvm.nvvm.ex2.approx.ftz", "ex2.approx.ftz"},
    {"llvm.nvvm.fmax.nan.f", "max.NaN"},
    {"llvm.nvvm.fmin.nan.f", "min.NaN"},
    {"llvm.nvvm.rcp.approx.ftz.f", "rcp.approx.ftz"},
    {"llvm.nvvm.rsqrt.approx.f", "rsqrt.approx"},
    {"llvm.nvvm.sqrt.rn.f", "sqrt.rn"}};
} // namespace

static StringRef include(const Helper &helper, SetVector<StringRef> &preamble) {
  preamble.insert(helper.source);
  return helper.name;
}

/// Defines a function that is one PTX instruction on floats, and names it.
static std::string includeInstruction(StringRef instruction, Operation *op,
                                      SetVector<StringRef> &preamble) {
  std::string name = "ptx_" + instruction.lower();
  llvm::replace(name, '.', '_');
  bool isBinary = op->getNumOperands() == 2;
  preamble.insert(StringAttr::get(
      op->getContext(),
      "static float " + name + (isBinary ? "(float x, float y)" : "(float x)") +
          " {\n  float z;\n  __asm__(\"" + instruction +
          (isBinary ? R"(.f32 %0, %1, %2;" : "=f"(z) : "f"(x), "f"(y));)"
                    : R"(.f32 %0, %1;" : "=f"(z) : "f"(x));)") +
          "\n  return z;\n}"));
  return name;
}

Value OpenCLWriter::callOn(const Twine &callee, Operation *op, bool isSigned) {
  return call(callee,
              llvm::map_to_vector(op->getOperands(),
                                  [&](Value x) { return read(x, isSigned); }),
              getCType(op->getResult(0).getType(), isSigned));
}

template <typename COp>
Value OpenCLWriter::applyOperator(Operation *op, bool isSigned) {
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value x) { return read(x, isSigned); });
  return COp::create(
      b, TypeRange(getCType(op->getResult(0).getType(), isSigned)), operands);
}

Value OpenCLWriter::writeArithmetic(Operation *op) {
  bool isBool =
      op->getNumResults() == 1 && op->getResult(0).getType().isInteger(1);
  constexpr bool kSigned = true;
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddIOp, arith::AddFOp>(
          [&](Operation *) { return applyOperator<emitc::AddOp>(op); })
      .Case<arith::SubIOp, arith::SubFOp>(
          [&](Operation *) { return applyOperator<emitc::SubOp>(op); })
      .Case<arith::MulIOp, arith::MulFOp>(
          [&](Operation *) { return applyOperator<emitc::MulOp>(op); })
      .Case<arith::DivUIOp, arith::DivFOp>(
          [&](Operation *) { return applyOperator<emitc::DivOp>(op); })
      .Case([&](arith::DivSIOp) {
        return applyOperator<emitc::DivOp>(op, kSigned);
      })
      .Case([&](arith::RemUIOp) { return applyOperator<emitc::RemOp>(op); })
      .Case(
          [&](arith::NegFOp) { return applyOperator<emitc::UnaryMinusOp>(op); })
      .Case([&](arith::ShLIOp) {
        return applyOperator<emitc::BitwiseLeftShiftOp>(op);
      })
      .Case<arith::ShRUIOp, arith::ShRSIOp>([&](Operation *) {
        return applyOperator<emitc::BitwiseRightShiftOp>(
            op, isa<arith::ShRSIOp>(op));
      })
      .Case([&](arith::AndIOp) {
        return isBool ? applyOperator<emitc::LogicalAndOp>(op)
                      : applyOperator<emitc::BitwiseAndOp>(op);
      })
      .Case([&](arith::OrIOp) {
        return isBool ? applyOperator<emitc::LogicalOrOp>(op)
                      : applyOperator<emitc::BitwiseOrOp>(op);
      })
      .Case(
          [&](arith::XOrIOp) { return applyOperator<emitc::BitwiseXorOp>(op); })
      .Case([&](arith::SelectOp) {
        return applyOperator<emitc::ConditionalOp>(op);
      })
      .Case<arith::MinSIOp, arith::MinUIOp>([&](Operation *) {
        return callOn("min", op, isa<arith::MinSIOp>(op));
      })
      .Case<arith::MaxSIOp, arith::MaxUIOp>([&](Operation *) {
        return callOn("max", op, isa<arith::MaxSIOp>(op));
      })
      .Case([&](arith::RemFOp) { return callOn("fmod", op); })
      .Case([&](vector::FromElementsOp vector) {
        return callOn("(" + getTypeName(vector.getType()) + ")", op);
      })
      .Default(Value());
}

Value OpenCLWriter::writeComparison(Operation *op) {
  StringRef name;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    name = stringifyEnum(compare.getPredicate());
  else if (auto compare = dyn_cast<arith::CmpFOp>(op))
    name = stringifyEnum(compare.getPredicate());
  else
    return nullptr;

  Type i1 = b.getI1Type();
  auto negate = [&](Value x) { return emitc::LogicalNotOp::create(b, i1, x); };
  auto compare = [&](StringRef relation, unsigned lhs = 0, unsigned rhs = 1) {
    Value x = read(op->getOperand(lhs), name.starts_with('s'));
    return emitc::CmpOp::create(
        b, i1, *emitc::symbolizeCmpPredicate(relation), x,
        read(op->getOperand(rhs), name.starts_with('s')));
  };
  auto either = [&](Value x, Value y) {
    return emitc::LogicalOrOp::create(b, i1, x, y);
  };
  if (name == "true" || name == "false")
    return literal(name, i1);
  if (name == "uno" || name == "ord") {
    Value hasNaN = compare("ne", 0, 0);
    if (op->getOperand(0) != op->getOperand(1))
      hasNaN = either(hasNaN, compare("ne", 1, 1));
    return name == "uno" ? hasNaN : negate(hasNaN);
  }
  if (name == "one" || name == "ueq") {
    Value isLess = compare("lt");
    Value differ = either(isLess, compare("gt"));
    return name == "one" ? differ : negate(differ);
  }
  // In C, only `!=` holds for a NaN.
  if (isa<arith::CmpFOp>(op) && name.starts_with('u') && name != "une")
    return negate(compare(StringSwitch<StringRef>(name)
                              .Case("ult", "ge")
                              .Case("ule", "gt")
                              .Case("ugt", "le")
                              .Default("lt")));
  return compare(name.take_back(2));
}

Value OpenCLWriter::writeConversion(Operation *op) {
  if (!isa<CastOpInterface>(op))
    return nullptr;
  Value x = op->getOperand(0);
  Type from = x.getType(), to = op->getResult(0).getType();
  if (auto truncate = dyn_cast<arith::TruncFOp>(op);
      truncate && truncate.getRoundingmode())
    return nullptr;
  if (isa<arith::BitcastOp>(op))
    return from.getIntOrFloatBitWidth() == 16
               ? read(x)
               : callOn("as_" + getTypeName(to), op);
  if (from.isF16())
    return callOn(
        include(target.hasInlinePTX ? kFromHalfPTX : kFromHalf, preamble), op);
  if (to.isF16())
    return callOn(include(target.hasInlinePTX ? kToHalfPTX : kToHalf, preamble),
                  op);
  return castTo(read(x, isa<arith::ExtSIOp, arith::SIToFPOp>(op)),
                getCType(to, isa<arith::ExtSIOp, arith::FPToSIOp>(op)));
}

Value OpenCLWriter::writeFunction(Operation *op) {
  if (auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(op))
    for (auto [name, instruction] : kInstructions)
      if (name == intrinsic.getIntrin() && target.hasInlinePTX)
        return callOn(includeInstruction(instruction, op, preamble), op);
  if (!isa<math::MathDialect>(op->getDialect()))
    return nullptr;
  StringRef name = op->getName().stripDialect();
  return callOn(StringSwitch<StringRef>(name)
                    .Case("absf", "fabs")
                    .Case("ctpop", "popcount")
                    .Case("powf", "pow")
                    .Case("roundeven", "rint")
                    .Default(name),
                op);
}

Value OpenCLWriter::writeThreadOp(Operation *op) {
  Type word = getCType(b.getI32Type());
  if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op)) {
    Type type = shuffle.getValue().getType();
    Value x = read(shuffle.getValue());
    if (!target.hasInlinePTX)
      return callInPlace("sub_group_shuffle_xor",
                         {x, read(shuffle.getOffset())}, getCType(type));
    x = callInPlace(include(kShufflePTX, preamble),
                    {type.isF32() ? call("as_uint", x, word) : x,
                     read(shuffle.getOffset())},
                    word);
    return type.isF32() ? call("as_float", x, getCType(type)) : x;
  }
  if (!isa<arith::IndexCastOp>(op))
    return nullptr;
  auto alongDimension = [&](StringRef callee, gpu::Dimension dimension) {
    Value axis = literal(Twine(static_cast<unsigned>(dimension)), word);
    return castTo(call(callee, axis, b.getType<emitc::OpaqueType>("size_t")),
                  word);
  };
  return TypeSwitch<Operation *, Value>(op->getOperand(0).getDefiningOp())
      .Case([&](gpu::ThreadIdOp id) {
        return alongDimension("get_local_id", id.getDimension());
      })
      .Case([&](gpu::BlockIdOp id) {
        return alongDimension("get_group_id", id.getDimension());
      })
      .Case([&](gpu::LaneIdOp) {
        return call("get_sub_group_local_id", {}, word);
      })
      .Case(
          [&](gpu::SubgroupIdOp) { return call("get_sub_group_id", {}, word); })
      .Case([&](gpu::SubgroupSizeOp) {
        return call("get_max_sub_group_size", {}, word);
      })
      .Default(Value());
}
