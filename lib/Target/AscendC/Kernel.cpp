//===- Kernel.cpp - The frame, variables and control flow of a kernel -----===//

#include "KernelPrinter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::ascendc;

/// An expression is written in place if it is used once and is this short, or
/// if it is no longer than a name.
constexpr size_t kMaxInlineLength = 40;
constexpr size_t kNameLength = 8;

Value ascendc::skipBounds(Value value) {
  while (auto bounded = value.getDefiningOp<nddma::BoundedOp>())
    value = bounded.getValue();
  return value;
}

/// Whether `op` is printed only if its result is used.
static bool isExpression(Operation *op) {
  return isa<nddma::BoundedOp, nddma::BufferOp, nddma::CoreIndexOp,
             nddma::GlobalOp, nddma::ViewOp>(op) ||
         isa_and_present<arith::ArithDialect>(op->getDialect());
}

static bool isScalar(Type type) {
  return type.isIndex() || type.isF32() ||
         (type.isSignlessInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                             type.getIntOrFloatBitWidth()));
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

/// What `use` takes a number for, if that is clear.
static StringRef getRole(OpOperand &use) {
  Value value = use.get();
  auto getRowRole = [&](auto op) -> StringRef {
    if (value == op.getOffset())
      return "offset";
    if (value == op.getRows() || value == op.getBytes())
      return value == op.getRows() ? "rows" : "bytes";
    return llvm::is_contained(op.getLoop(), value) ? "" : "gap";
  };
  return TypeSwitch<Operation *, StringRef>(use.getOwner())
      .Case<nddma::LoadOp, nddma::StoreOp>(getRowRole)
      .Case<nddma::LoadNDOp, nddma::TransposeOp>([&](auto op) {
        if (value == op.getOffset())
          return "offset";
        return llvm::is_contained(op.getSizes(), value) ? "size" : "stride";
      })
      .Case<nddma::CastOp, nddma::CompareOp, nddma::ComputeOp, nddma::FillOp,
            nddma::GatherOp, nddma::SelectOp>([](auto) { return "count"; })
      .Case<nddma::BroadcastOp, nddma::ReduceOp>([](auto) { return "size"; })
      .Case([](nddma::ViewOp) { return "offset"; })
      .Case([](nddma::BoundedOp op) {
        return op->use_empty() ? "" : getRole(*op->use_begin());
      })
      .Default(StringRef());
}

static StringRef chooseStem(Value value) {
  Type type = value.getType();
  if (isa<nddma::LocalType>(type))
    return "view";
  if (!type.isIndex())
    return type.isInteger(1) ? "flag" : "scalar";
  if (value.getDefiningOp<nddma::CoreIndexOp>())
    return "core";
  if (value.getDefiningOp<arith::MinSIOp>())
    return "size";
  for (OpOperand &use : value.getUses())
    if (StringRef role = getRole(use); !role.empty())
      return role;
  return value.getParentRegion()->getParentOfType<nddma::LaunchOp>() ? "t"
                                                                     : "n";
}

void KernelPrinter::countUse(Value value) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value used = skipBounds(pending.pop_back_val());
    Operation *op = used.getDefiningOp();
    if (++uses[used] == 1 && op && launch->isAncestor(op) && isExpression(op))
      llvm::append_range(pending, op->getOperands());
  }
}

std::string KernelPrinter::name(Value value, StringRef stem) {
  Type type = value.getType();
  bool isHandle = isa<nddma::QueueType, nddma::TableType>(type);
  Expr variable = {code.takeName(stem), isHandle ? "" : getTypeName(type)};
  return (values[value] = variable).text;
}

void KernelPrinter::declare(Value value, StringRef stem,
                            const Twine &initializer) {
  code.line((isScalar(value.getType()) ? "const " : "") +
            getTypeName(value.getType()) + " " + name(value, stem) + " = " +
            initializer + ";");
}

void KernelPrinter::define(Value value, Expr expr) {
  bool isName = llvm::all_of(expr.text, llvm::isAlnum);
  size_t limit = uses.lookup(value) == 1 ? kMaxInlineLength : kNameLength;
  if (isName || expr.isLiteral || expr.text.size() <= limit)
    values[value] = std::move(expr);
  else
    declare(value, chooseStem(value), expr.text);
}

Expr KernelPrinter::get(Value value) const {
  value = skipBounds(value);
  TypedAttr constant;
  if (matchPattern(value, m_Constant(&constant)))
    return getLiteral(constant);
  return values.lookup(value);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void KernelPrinter::assign(ValueRange variables, ValueRange sources) {
  SmallVector<std::string> texts;
  for (Value source : sources) {
    texts.push_back(text(source));
    // One variable's next value may depend on another's last.
    if (sources.size() > 1 && isa<BlockArgument>(variables.front())) {
      std::string next = code.takeName("next");
      code.line("const auto " + next + " = " + texts.back() + ";");
      texts.back() = next;
    }
  }
  for (auto [variable, source] : llvm::zip_equal(variables, texts))
    code.line(text(variable) + " = " + source + ";");
}

LogicalResult KernelPrinter::printFor(scf::ForOp loop) {
  if (loop.getUnsignedCmp())
    return loop.emitError("a loop of an Ascend kernel must be signed");
  if (loopDepth == 0)
    code.paragraph();
  for (auto [variable, result, initial] : llvm::zip_equal(
           loop.getRegionIterArgs(), loop.getResults(), loop.getInitArgs())) {
    code.line(getTypeName(variable.getType()) + " " +
              name(variable, "carried") + " = " + text(initial) + ";");
    values[result] = get(variable);
  }

  // Loops side by side share a name.
  std::string index = loopDepth < 3 ? std::string(1, "ijk"[loopDepth])
                                    : "i" + std::to_string(loopDepth + 1);
  std::string type = getTypeName(loop.getInductionVar().getType());
  values[loop.getInductionVar()] = {index, type};
  std::string step = text(loop.getStep());
  code.line(llvm::formatv("for ({0} {1} = {2}; {1} < {3}; {4}) {{", type, index,
                          text(loop.getLowerBound()),
                          get(loop.getUpperBound()).operand(Precedence::Sum),
                          step == "1" ? "++" + index : index + " += " + step));
  ++code.depth;
  llvm::SaveAndRestore nested(loopDepth, loopDepth + 1);
  if (failed(printBlock(*loop.getBody())))
    return failure();
  assign(loop.getRegionIterArgs(), loop.getYieldedValues());
  --code.depth;
  code.line("}");
  return success();
}

LogicalResult KernelPrinter::printIf(scf::IfOp branch) {
  for (Value result : branch.getResults())
    code.line(getTypeName(result.getType()) + " " + name(result, "chosen") +
              ";");
  code.line("if (" + text(branch.getCondition()) + ") {");
  for (Block *block : {branch.thenBlock(), branch.elseBlock()}) {
    if (!block)
      break;
    if (block == branch.elseBlock())
      code.line("} else {");
    ++code.depth;
    if (failed(printBlock(*block)))
      return failure();
    assign(branch.getResults(), block->getTerminator()->getOperands());
    --code.depth;
  }
  code.line("}");
  return success();
}

LogicalResult KernelPrinter::printBlock(Block &block) {
  for (Operation &op : block) {
    if (isa<arith::ConstantOp, nddma::GlobalOp, nddma::QueueOp, nddma::TableOp,
            scf::YieldOp>(op) ||
        (isExpression(&op) && llvm::none_of(op.getResults(), [&](Value result) {
           return uses.contains(result);
         })))
      continue;
    LogicalResult printed = success();
    if (auto loop = dyn_cast<scf::ForOp>(op))
      printed = printFor(loop);
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      printed = printIf(branch);
    else if (std::optional<Expr> expr = getArithmetic(&op))
      define(op.getResult(0), std::move(*expr));
    else
      printed = printCall(&op);
    if (failed(printed))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// The frame
//===----------------------------------------------------------------------===//

static bool isStoredTo(Value memref, nddma::LaunchOp launch) {
  return llvm::any_of(memref.getUsers(), [&](Operation *global) {
    return launch->isAncestor(global) &&
           llvm::any_of(global->getUsers(), llvm::IsaPred<nddma::StoreOp>);
  });
}

void KernelPrinter::printSignature(StringRef kernel,
                                   ArrayRef<Value> arguments) {
  SmallVector<std::string> parameters;
  for (Value argument : arguments) {
    StringRef stem = chooseStem(argument);
    if (isa<MemRefType>(argument.getType()))
      stem = isStoredTo(argument, launch) ? "y" : "x";
    parameters.push_back(getTypeName(argument.getType()) + " " +
                         name(argument, stem));
  }
  code.list("extern \"C\" __global__ __vector__ void " + kernel + "(",
            parameters, ") {");
}

void KernelPrinter::printSetup() {
  code.line("SetSaturationFlag<SaturationMode::FLOAT>(false);");
  code.line("SetSaturationFlag<SaturationMode::CAST>(false);");
  if (launch.walk([](nddma::LoadNDOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    code.line("NdDmaDci();");
  launch.walk([&](nddma::ComputeOp op) { printConfiguration(op); });

  code.paragraph();
  launch.walk([&](nddma::GlobalOp op) {
    if (uses.contains(op))
      print(op);
  });

  code.paragraph();
  code.line("TPipe pipe;");
  for (auto queue : launch.getOps<nddma::QueueOp>()) {
    static constexpr std::pair<StringLiteral, StringLiteral> kByFlow[] = {
        {"TQue<TPosition::VECIN, 1>", "inQueue"},
        {"TQue<TPosition::VECOUT, 1>", "outQueue"},
        {"TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>", "copyQueue"}};
    auto [type, stem] = kByFlow[uint32_t(queue.getFlow())];
    code.line(type + " " + name(queue, stem) + ";");
    code.call("pipe.InitBuffer",
              {text(queue), std::to_string(queue.getBuffers()),
               std::to_string(queue.getBytes())});
  }
  auto initBuffer = [&](StringRef buffer, int64_t bytes) {
    code.line("TBuf<TPosition::VECCALC> " + buffer + ";");
    code.call("pipe.InitBuffer", {buffer.str(), std::to_string(bytes)});
  };
  if (int64_t bytes = launch.getScratchBytes())
    initBuffer("scratch", bytes);
  if (!launch.getOps<nddma::TableOp>().empty())
    initBuffer("tableWork", nddma::kTableWorkBytes);
  for (auto table : launch.getOps<nddma::TableOp>())
    code.call(
        "IndexTable " + name(table, "table"),
        {"pipe", std::to_string(table.getBytes()), "tableWork.Get<int32_t>()"});
  code.paragraph();
}

FailureOr<AscendKernel> KernelPrinter::print(StringRef kernel) {
  launch.getRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isExpression(op))
      for (Value operand : op->getOperands())
        countUse(operand);
  });

  SmallVector<Value> captures;
  for (auto [value, count] : uses) {
    Type type = value.getType();
    bool isInside = launch.getRegion().isAncestor(value.getParentRegion());
    if (!isScalar(type) && !isa<MemRefType>(type) &&
        !(isInside && isa<nddma::NDDMADialect>(type.getDialect())))
      return emitError(value.getLoc())
             << "an Ascend kernel cannot use a value of type " << type;
    if (!isInside && !matchPattern(value, m_Constant()))
      captures.push_back(value);
  }
  // What is read, then what is written, then scalars.
  auto rank = [&](Value value) {
    return isa<MemRefType>(value.getType()) ? int(isStoredTo(value, launch))
                                            : 2;
  };
  SmallVector<Value> arguments;
  for (int wanted : {0, 1, 2})
    llvm::copy_if(captures, std::back_inserter(arguments),
                  [&](Value value) { return rank(value) == wanted; });

  printSignature(kernel, arguments);
  ++code.depth;
  printSetup();
  if (failed(printBlock(launch.getRegion().front())))
    return failure();
  return AscendKernel{StringRef(code.text).rtrim().str() + "\n}\n",
                      std::move(arguments)};
}

FailureOr<AscendKernel> sched::printAscendKernel(nddma::LaunchOp launch,
                                                 StringRef name) {
  return KernelPrinter(launch).print(name);
}
