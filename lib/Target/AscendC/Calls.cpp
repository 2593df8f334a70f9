//===- Calls.cpp - The vendor's call for each nddma op --------------------===//
//
// docs/AscendModel.md cites the source of each call.
//
//===----------------------------------------------------------------------===//

#include "KernelPrinter.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::nddma;
using namespace mlir::sched::ascendc;

static std::string getElementName(Value local) {
  return getTypeName(getElementType(local));
}

static std::string reinterpret(const Expr &tensor, StringRef element) {
  if (tensor.type == "LocalTensor<" + element.str() + ">")
    return tensor.text;
  return tensor.operand(Precedence::Primary) + ".ReinterpretCast<" +
         element.str() + ">()";
}

std::string KernelPrinter::at(Value tensor, Value offset) const {
  if (!offset || text(offset) == "0")
    return get(tensor).operand(Precedence::Primary);
  return get(tensor).operand(Precedence::Primary) + "[" + text(offset) + "]";
}

/// Templates deduce their type from a scalar too, so it must match exactly.
std::string KernelPrinter::getElement(Value scalar, Value tensor) const {
  return scalar ? get(scalar).as(getElementName(tensor)).text : "0";
}

std::string KernelPrinter::getArray(ValueRange numbers, StringRef type) const {
  return getBraced(llvm::map_to_vector(
      numbers, [&](Value number) { return get(number).narrowed(type); }));
}

std::string KernelPrinter::declareShape(StringRef stem, ValueRange sizes) {
  std::string shape = code.takeName(stem);
  code.line("const uint32_t " + shape + "[] = " + getArray(sizes, "uint32_t") +
            ";");
  return shape;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

void KernelPrinter::print(GlobalOp op) {
  Value &first = globals[{op.getMemref(), op.getType()}];
  if (first)
    return define(op, get(first));
  first = op;
  std::string address = text(op.getMemref());
  code.line(getTypeName(op.getType()) + " " + name(op, address + "Gm") + ";");
  code.line(text(op) + ".SetGlobalBuffer((__gm__ " +
            getTypeName(op.getType().getElementType()) + " *)" + address +
            ");");
}

void KernelPrinter::print(BufferOp op) {
  uint64_t offset = op.getOffset() / getElementBytes(op);
  declare(op, "buffer",
          "scratch.Get<" + getElementName(op) + ">()" +
              (offset ? "[" + std::to_string(offset) + "]" : ""));
}

void KernelPrinter::print(ViewOp op) {
  Expr part = {at(op.getSource(), op.getOffset()), get(op.getSource()).type};
  define(op,
         {reinterpret(part, getElementName(op)), getTypeName(op.getType())});
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

template <typename CopyOp>
void KernelPrinter::printRows(CopyOp op, std::string to, std::string from,
                              StringRef direction,
                              ArrayRef<std::string> padding) {
  std::string way = "DataCopyMVType::" + direction.str();
  SmallVector<std::string> loop;
  for (auto [index, number] : llvm::enumerate(op.getLoop()))
    loop.push_back(get(number).narrowed(
        int64_t(index) < kMaxCopyLoops ? "uint32_t" : "uint64_t"));
  if (!loop.empty())
    code.call("SetLoopModePara", {"LoopModeParams" + getBraced(loop), way});

  SmallVector<std::string> arguments = {
      std::move(to), std::move(from),
      "DataCopyExtParams" +
          getBraced({get(op.getRows()).narrowed("uint16_t"),
                     get(op.getBytes()).narrowed("uint32_t"),
                     text(op.getSourceGap()), text(op.getTargetGap()), "0"})};
  llvm::append_range(arguments, padding);
  code.call(op.getMode() == Mode::Compact
                ? "DataCopyPad<" +
                      getTypeName(op.getSource().getType().getElementType()) +
                      ", PaddingMode::Compact>"
                : "DataCopyPad",
            arguments);
  if (!loop.empty())
    code.call("ResetLoopModePara", way);
}

void KernelPrinter::print(LoadOp op) {
  bool isPadded = !op.getPad().empty() || op.getValue();
  SmallVector<std::string> padding = {
      isPadded ? "true" : "false", "0", "0",
      getElement(op.getValue(), op.getTarget())};
  for (auto [side, elements] : llvm::enumerate(op.getPad()))
    padding[1 + side] = get(elements).narrowed("uint8_t");
  printRows(op, text(op.getTarget()), at(op.getSource(), op.getOffset()),
            "OUT_TO_UB",
            "DataCopyPadExtParams<" + getElementName(op.getTarget()) + ">" +
                getBraced(padding));
}

void KernelPrinter::print(StoreOp op) {
  printRows(op, at(op.getTarget(), op.getOffset()), text(op.getSource()),
            "UB_TO_OUT", {});
}

void KernelPrinter::print(LoadNDOp op) {
  std::string rank = std::to_string(op.getSizes().size());
  std::string box = code.takeName("box");
  code.list("const NdDmaLoopInfo<" + rank + "> " + box + "{",
            {getArray(op.getSourceStrides(), "uint64_t"),
             getArray(op.getTargetStrides(), "uint32_t"),
             getArray(op.getSizes(), "uint32_t"),
             getArray(op.getBefore(), "uint8_t"),
             getArray(op.getAfter(), "uint8_t")},
            "};");
  std::string parameters =
      "<" + getElementName(op.getTarget()) + ", " + rank + ">";
  code.call("DataCopy" + parameters,
            {text(op.getTarget()), at(op.getSource(), op.getOffset()),
             "NdDmaParams" + parameters +
                 getBraced({box, getElement(op.getValue(), op.getTarget())})});
}

void KernelPrinter::print(LoadScalarsOp op) {
  code.line("synchronize<HardEvent::V_S>();");
  code.line("for (int64_t e = 0; e < " +
            get(op.getCount()).operand(Precedence::Sum) + "; ++e)");
  code.line("  " + at(op.getTarget(), {}) + ".SetValue(e, " +
            at(op.getSource(), {}) + ".GetValue(" + at(op.getOffsets(), {}) +
            ".GetValue(e)));");
  code.line("synchronize<HardEvent::S_V>();");
}

//===----------------------------------------------------------------------===//
// Vector calls
//===----------------------------------------------------------------------===//

namespace {
/// The accurate way to compute a function, which also keeps subnormals.
struct Configuration {
  std::string name;
  /// The initializer, without the name of its enum.
  StringRef algorithm;
  /// Whether the template has `isReuseSource` before the configuration.
  bool isHighLevel = false;
};
} // namespace

static std::string getCallee(Function function) {
  switch (function) {
  case Function::Xor:
    return "BitwiseXor";
  case Function::Shl:
    return "ShiftLeft";
  case Function::Shr:
    return "ShiftRight";
  default:
    return llvm::convertToCamelFromSnakeCase(stringifyFunction(function),
                                             /*capitalizeFirst=*/true);
  }
}

static std::optional<Configuration> getConfiguration(ComputeOp op) {
  Type element = getElementType(op.getTarget());
  std::string name = (element.isF32() ? "kAccurate" : "kAccurateHalf") +
                     getCallee(op.getFunction());
  if (element.isInteger())
    return std::nullopt;
  switch (op.getFunction()) {
  case Function::Div:
    return Configuration{name, element.isF32() ? "PRECISION_0ULP_FTZ_FALSE"
                                               : "PRECISION_1ULP_FTZ_FALSE"};
  case Function::Exp:
  case Function::Ln:
  // The roots' own exact algorithm is wrong for the largest floats.
  case Function::Sqrt:
  case Function::Rsqrt:
    return Configuration{name, "PRECISION_1ULP_FTZ_FALSE"};
  case Function::Tanh:
    return Configuration{name, "SUBSECTION_COMPENSATION", true};
  case Function::Erf:
    return Configuration{name, "SUBSECTION_POLYNOMIAL_APPROXIMATION", true};
  case Function::Sin:
  case Function::Cos:
    return Configuration{name, "RADIAN_REDUCTION", true};
  case Function::Power:
    return Configuration{name, "DOUBLE_FLOAT_TECH", true};
  case Function::Fmod:
    // The most iterations that there can be. Halves are computed as floats.
    if (element.isF32())
      return Configuration{name, "ITERATION_COMPENSATION, 11", true};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

void KernelPrinter::printConfiguration(ComputeOp op) {
  std::optional<Configuration> accurate = getConfiguration(op);
  if (accurate && configurations.insert(accurate->name).second)
    code.line(llvm::formatv("static constexpr {0}Config {1} = {{{0}Algo::{2}};",
                            getCallee(op.getFunction()), accurate->name,
                            accurate->algorithm));
}

void KernelPrinter::print(ComputeOp op) {
  std::string callee = getCallee(op.getFunction());
  std::string element = getElementName(op.getTarget());
  bool isShift =
      llvm::is_contained({Function::Shl, Function::Shr}, op.getFunction());
  SmallVector<std::string> arguments = {text(op.getTarget()),
                                        text(op.getLhs())};
  if (op.getScalar()) {
    callee += isShift ? "" : "s";
    arguments.push_back(getElement(op.getScalar(), op.getTarget()));
  } else if (op.getRhs()) {
    // The amounts of a shift are signed.
    arguments.push_back(reinterpret(
        get(op.getRhs()), isShift ? StringRef(element).ltrim('u') : element));
  }
  arguments.push_back(text(op.getCount()));
  if (std::optional<Configuration> accurate = getConfiguration(op))
    callee += "<" + element + (accurate->isHighLevel ? ", false, " : ", ") +
              accurate->name + ">";
  code.call(callee, arguments);
}

void KernelPrinter::print(FillOp op) {
  code.call("Duplicate",
            {text(op.getTarget()), getElement(op.getValue(), op.getTarget()),
             text(op.getCount())});
}

void KernelPrinter::print(CastOp op) {
  code.call("Cast",
            {text(op.getTarget()), text(op.getSource()),
             "RoundMode::CAST_" + stringifyRounding(op.getRounding()).upper(),
             text(op.getCount())});
}

void KernelPrinter::print(CompareOp op) {
  code.call("Compare",
            {text(op.getTarget()), text(op.getLhs()), text(op.getRhs()),
             "CMPMODE::" + stringifyRelation(op.getRelation()).upper(),
             text(op.getCount())});
}

void KernelPrinter::print(SelectOp op) {
  code.call("Select",
            {text(op.getTarget()), text(op.getMask()), text(op.getLhs()),
             text(op.getRhs()), "SELMODE::VSEL_TENSOR_TENSOR_MODE",
             text(op.getCount())});
}

void KernelPrinter::print(ReduceOp op) {
  std::string shape = declareShape("shape", {op.getRows(), op.getColumns()});
  code.call(llvm::formatv("Reduce{0}<{1}, Pattern::Reduce::{2}, true>",
                          op.getFunction() == Function::Add
                              ? "Sum"
                              : getCallee(op.getFunction()),
                          getElementName(op.getTarget()),
                          op.getDirection() == Direction::Rows ? "AR" : "RA"),
            {text(op.getTarget()), text(op.getSource()), shape, "false"});
}

void KernelPrinter::print(BroadcastOp op) {
  std::string element = "<" + getElementName(op.getTarget()) + ">";
  std::string to = declareShape("toShape", op.getTargetShape());
  std::string from = declareShape("fromShape", op.getSourceShape());
  std::string tiling = code.takeName("tiling");
  code.line("BroadcastTiling " + tiling + ";");
  code.call(
      "GetBroadcastTilingInfo" + element,
      {std::to_string(op.getTargetShape().size()), to, from, "false", tiling});
  code.call("Broadcast" + element, {text(op.getTarget()), text(op.getSource()),
                                    to, from, "&" + tiling});
}

void KernelPrinter::print(FirstOp op) {
  code.line("synchronize<HardEvent::V_S>();");
  declare(op, "first", at(op.getSource(), {}) + ".GetValue(0)");
  code.line("synchronize<HardEvent::S_V>();");
}

//===----------------------------------------------------------------------===//
// Rearranging a tile
//===----------------------------------------------------------------------===//

void KernelPrinter::print(RampOp op) {
  code.call(getTypeName(op.getType()) + " " + name(op, "ramp") + " = " +
                text(op.getTable()) + ".ramp",
            {getArray(op.getSizes(), "int64_t"),
             getArray(op.getStrides(), "int64_t"),
             getArray(op.getSteps(), "int64_t")});
}

void KernelPrinter::print(TransposeOp op) {
  code.call(text(op.getTable()) + ".transpose",
            {text(op.getTarget()), text(op.getSource()), text(op.getOffset()),
             getArray(op.getSizes(), "int64_t"),
             getArray(op.getSourceStrides(), "int64_t"),
             getArray(op.getTargetStrides(), "int64_t")});
}

void KernelPrinter::print(GatherOp op) {
  code.call("Gather", {text(op.getTarget()), text(op.getSource()),
                       reinterpret(get(op.getOffsets()), "uint32_t"), "0",
                       text(op.getCount())});
}

LogicalResult KernelPrinter::printCall(Operation *op) {
  auto take = [&](auto take, StringRef method, StringRef stem) {
    declare(take, stem,
            text(take.getQueue()) + "." + method + "<" + getElementName(take) +
                ">()");
  };
  auto give = [&](auto give, StringRef method) {
    code.call(text(give.getQueue()) + "." + method,
              text(getViewed(give.getTensor())));
  };
  auto getFlow = [](Value queue) {
    return queue.getDefiningOp<QueueOp>().getFlow();
  };
  LogicalResult result = success();
  TypeSwitch<Operation *>(op)
      .Case([&](CoreIndexOp op) { define(op, {"GetBlockIdx()", "int64_t"}); })
      .Case([&](AllocOp op) {
        take(op, "AllocTensor",
             getFlow(op.getQueue()) == Flow::Out ? "out" : "loading");
      })
      .Case([&](DequeueOp op) {
        take(op, "DeQue",
             getFlow(op.getQueue()) == Flow::In ? "in" : "storing");
      })
      .Case([&](EnqueueOp op) { give(op, "EnQue"); })
      .Case([&](FreeOp op) { give(op, "FreeTensor"); })
      .Case<BufferOp, ViewOp, LoadOp, StoreOp, LoadNDOp, LoadScalarsOp, FillOp,
            ComputeOp, CastOp, CompareOp, SelectOp, ReduceOp, BroadcastOp,
            FirstOp, RampOp, TransposeOp, GatherOp>([&](auto op) { print(op); })
      .Default([&](Operation *) {
        result = op->emitError()
                 << "cannot compile '" << op->getName() << "' for ascend";
      });
  return result;
}
