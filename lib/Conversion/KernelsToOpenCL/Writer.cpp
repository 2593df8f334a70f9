//===- Writer.cpp - Types, memory and control flow in OpenCL C ------------===//

#include "Writer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using namespace mlir;
using namespace mlir::sched;

//===----------------------------------------------------------------------===//
// Types and values
//===----------------------------------------------------------------------===//

std::string OpenCLWriter::getTypeName(Type type, bool isSigned) {
  if (auto vector = dyn_cast<VectorType>(type))
    return getTypeName(vector.getElementType()) +
           std::to_string(vector.getNumElements());
  if (type.isF32())
    return "float";
  if (type.isF64()) {
    preamble.insert("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    return "double";
  }
  // An f16 is its bits.
  unsigned bits = type.getIntOrFloatBitWidth();
  std::string name = bits == 8    ? "char"
                     : bits == 16 ? "short"
                     : bits == 32 ? "int"
                                  : "long";
  return isSigned ? name : "u" + name;
}

Type OpenCLWriter::getCType(Type type, bool isSigned) {
  if (type.isInteger(1))
    return type;
  return b.getType<emitc::OpaqueType>(getTypeName(type, isSigned));
}

Value OpenCLWriter::literal(const Twine &text, Type type) {
  return emitc::LiteralOp::create(b, type, text.str());
}

/// The shortest digits that read back as `number`.
template <typename T>
static std::string spellFinite(T number) {
  std::array<char, 32> digits{};
  std::string text(digits.begin(),
                   std::to_chars(digits.begin(), digits.end(), number).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

static std::string spellFloat(const APFloat &number, bool isF32) {
  if (number.isFinite())
    return isF32 ? spellFinite(number.convertToFloat()) + "f"
                 : spellFinite(number.convertToDouble());
  if (number.isInfinity() && isF32)
    return number.isNegative() ? "-INFINITY" : "INFINITY";
  return llvm::formatv(isF32 ? "as_float({0:x}u)" : "as_double({0:x}ul)",
                       number.bitcastToAPInt().getZExtValue());
}

static std::string spellInteger(const APInt &number, bool isSigned) {
  bool isLong = number.getBitWidth() == 64;
  if (number.getBitWidth() == 1)
    return number.isZero() ? "false" : "true";
  if (isSigned && number.isMinSignedValue())
    return isLong ? "LONG_MIN" : "INT_MIN";
  std::string text;
  if (isSigned)
    text = std::to_string(number.getSExtValue());
  else if (number.isNegative() && (-number).isIntN(15))
    text = llvm::formatv("{0}u", number.getSExtValue());
  else if (number.isMask() && number.uge(0xff))
    text = llvm::formatv("{0:x}u", number.getZExtValue());
  else
    text = llvm::formatv(number.isIntN(24) ? "{0}u" : "{0:x}u",
                         number.getZExtValue());
  return isLong ? text + "l" : text;
}

Value OpenCLWriter::spell(Attribute constant, bool isSigned) {
  Type type = cast<TypedAttr>(constant).getType();
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    return call("(" + getTypeName(type) + ")",
                llvm::map_to_vector(dense.getValues<Attribute>(),
                                    [&](Attribute lane) {
                                      return spell(lane, /*isSigned=*/false);
                                    }),
                getCType(type));
  auto real = dyn_cast<FloatAttr>(constant);
  return literal(
      real ? spellFloat(real.getValue(), type.isF32())
           : spellInteger(cast<IntegerAttr>(constant).getValue(), isSigned),
      getCType(type, isSigned));
}

Value OpenCLWriter::castTo(Value value, Type type) {
  return value.getType() == type ? value
                                 : emitc::CastOp::create(b, type, value);
}

Value OpenCLWriter::read(Value value, bool isSigned) {
  if (Attribute constant; matchPattern(value, m_Constant(&constant)))
    return spell(constant, isSigned);
  Value held = values.at(value);
  if (auto variable = dyn_cast<emitc::LValueType>(held.getType()))
    held = emitc::LoadOp::create(b, variable.getValueType(), held);
  return castTo(held, getCType(value.getType(), isSigned));
}

Value OpenCLWriter::call(const Twine &callee, ValueRange operands,
                         Type result) {
  return emitc::CallOpaqueOp::create(b, result, callee.str(), operands)
      .getResult(0);
}

Value OpenCLWriter::callInPlace(const Twine &callee, ValueRange operands,
                                Type result) {
  Value value = call(callee, operands, result);
  pinned.insert(value.getDefiningOp());
  return value;
}

/// Gives each of `held` a variable.
SmallVector<Value> OpenCLWriter::declare(ValueRange held) {
  return llvm::map_to_vector(held, [&](Value value) -> Value {
    return values[value] = emitc::VariableOp::create(
               b, emitc::LValueType::get(getCType(value.getType())),
               b.getAttr<emitc::OpaqueAttr>(""));
  });
}

// All are read before any is written, as a loop's values may trade places.
void OpenCLWriter::assign(ValueRange variables, ValueRange sources) {
  SmallVector<Value> results =
      llvm::map_to_vector(sources, [&](Value value) { return read(value); });
  for (auto [variable, result] : llvm::zip_equal(variables, results))
    emitc::AssignOp::create(b, variable, result);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Declares a pointer, where `address` has a `{}` for each of `operands`.
void OpenCLWriter::declareView(Value view, const Twine &name,
                               const Twine &qualifiers, const Twine &address,
                               ValueRange operands) {
  std::string type =
      (qualifiers + " " + getTypeName(getElementTypeOrSelf(view)) + " *").str();
  emitc::VerbatimOp::create(
      b, (type + name + " = (" + type + ")" + address + ";").str(), operands);
  values[view] = literal(name, b.getType<emitc::OpaqueType>(type + "const"));
}

void OpenCLWriter::declareGlobal(Value buffer, unsigned number, Block &body) {
  BufferUse use = BufferUse::of(buffer);
  std::string qualifiers = use.isWritten ? "global" : "global const";
  // `restrict` would let accesses cross a barrier.
  Value base = body.addArgument(
      b.getType<emitc::OpaqueType>(qualifiers + " uchar *" +
                                   (use.isExchanged() ? "const" : "restrict")),
      b.getLoc());
  Value distance = body.addArgument(getCType(b.getI64Type()), b.getLoc());
  // Without fences of its own, OpenCL 1.2 leaves caches out of it this way.
  if (use.isExchanged() && target.hasDeviceFences && !target.hasInlinePTX)
    qualifiers += " volatile";
  StringRef role = use.isExchanged() ? "shared" : use.isWritten ? "out" : "in";
  for (Value view : use.views) {
    std::string name = (role + Twine(number)).str();
    if (use.views.size() > 1)
      name += "_" + getTypeName(getElementTypeOrSelf(view));
    declareView(view, name, qualifiers, "({} + {})", {base, distance});
  }
}

void OpenCLWriter::declareLocal(Value buffer, unsigned number) {
  BufferUse use = BufferUse::of(buffer);
  if (use.views.empty())
    return;
  std::string name = "tile" + std::to_string(number);
  auto widest = cast<MemRefType>(use.views.front().getType());
  std::string unit = "local " + getTypeName(widest.getElementType());
  emitc::VerbatimOp::create(
      b, llvm::formatv("{0} {1}[{2}];", unit, name, widest.getNumElements())
             .str());
  values[use.views.front()] =
      literal(name, b.getType<emitc::OpaqueType>(unit + " *const"));
  for (Value view : llvm::drop_begin(use.views))
    declareView(view, name + "_" + getTypeName(getElementTypeOrSelf(view)),
                "local", name, {});
}

Value OpenCLWriter::subscript(Value view, ValueRange indices) {
  Value index = indices.front().getDefiningOp()->getOperand(0);
  // C widens an int by itself, and no sum that is an address overflows.
  Value offset;
  if (auto sum = index.getDefiningOp<arith::AddIOp>();
      sum && sum.getType().isInteger(64) &&
      matchPattern(sum.getRhs(), m_Constant())) {
    index = sum.getLhs();
    offset = read(sum.getRhs(), /*isSigned=*/true);
  }
  if (auto extend = index.getDefiningOp<arith::ExtSIOp>())
    index = extend.getIn();
  index = read(index, /*isSigned=*/true);
  if (offset)
    index = emitc::AddOp::create(b, offset.getType(), index, offset);
  return emitc::SubscriptOp::create(
      b, emitc::LValueType::get(getCType(getElementTypeOrSelf(view))),
      values.at(view), index);
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

static constexpr StringLiteral kEndBranch =
    R"(// PoCL goes wrong if it merges the barriers that end two branches.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define END_BRANCH __asm__ volatile("")
#else
#define END_BRANCH
#endif)";

LogicalResult OpenCLWriter::writeIf(scf::IfOp op) {
  SmallVector<Value> variables = declare(op.getResults());
  auto branch =
      emitc::IfOp::create(b, read(op.getCondition()),
                          /*withElseRegion=*/op.elseBlock() != nullptr);
  OpBuilder::InsertionGuard guard(b);
  for (auto [from, to] : llvm::zip(op->getRegions(), branch->getRegions())) {
    if (from.empty())
      continue;
    b.setInsertionPointToStart(&to.front());
    if (failed(writeBlock(from.front(), variables)))
      return failure();
    if (&from == &op.getThenRegion() && !target.hasInlinePTX &&
        isa_and_present<gpu::BarrierOp>(op.thenYield()->getPrevNode())) {
      preamble.insert(kEndBranch);
      emitc::VerbatimOp::create(b, "END_BRANCH;");
    }
    emitc::YieldOp::create(b);
  }
  return success();
}

LogicalResult OpenCLWriter::writeFor(scf::ForOp op) {
  SmallVector<Value> variables = declare(op.getResults());
  assign(variables, op.getInitArgs());
  auto bounds =
      llvm::map_to_vector(op->getOperands().take_front(3), [&](Value bound) {
        return read(bound, /*isSigned=*/true);
      });
  auto loop = emitc::ForOp::create(b, bounds[0], bounds[1], bounds[2]);
  values[op.getInductionVar()] = loop.getInductionVar();
  for (auto [argument, variable] :
       llvm::zip_equal(op.getRegionIterArgs(), variables))
    values[argument] = variable;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  return writeBlock(*op.getBody(), variables);
}

LogicalResult OpenCLWriter::writeWhile(scf::WhileOp op) {
  SmallVector<Value> variables = declare(op.getResults());
  assign(variables, op.getInits());
  for (Region &region : op->getRegions())
    for (auto [argument, variable] :
         llvm::zip_equal(region.getArguments(), variables))
      values[argument] = variable;
  // `emitc.do` has no place for statements before its condition.
  emitc::VerbatimOp::create(b, "while (true) {");
  if (failed(writeBlock(*op.getBeforeBody())))
    return failure();
  scf::ConditionOp condition = op.getConditionOp();
  Value ends = emitc::LogicalNotOp::create(b, b.getI1Type(),
                                           read(condition.getCondition()));
  pinned.insert(ends.getDefiningOp());
  if (!llvm::equal(condition.getArgs(), op.getBeforeArguments()))
    assign(variables, condition.getArgs());
  emitc::VerbatimOp::create(b, "if ({}) break;", ends);
  if (failed(writeBlock(*op.getAfterBody(), variables)))
    return failure();
  emitc::VerbatimOp::create(b, "}");
  return success();
}

static StringRef getAtomicFunction(arith::AtomicRMWKind kind) {
  return kind == arith::AtomicRMWKind::addi   ? "atomic_add"
         : kind == arith::AtomicRMWKind::andi ? "atomic_and"
                                              : "";
}

LogicalResult OpenCLWriter::writeOp(Operation *op) {
  b.setLoc(op->getLoc());
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return writeIf(branch);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return writeFor(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return writeWhile(loop);
  // These are written where they are used.
  if (isa<arith::ConstantOp, UnrealizedConversionCastOp>(op) ||
      (op->getNumResults() == 1 && op->getResult(0).getType().isIndex()))
    return success();

  auto update = dyn_cast<memref::AtomicRMWOp>(op);
  if (auto array = dyn_cast<memref::AllocaOp>(op)) {
    MemRefType type = array.getType();
    values[array] = emitc::VariableOp::create(
        b,
        emitc::ArrayType::get(type.getShape(), getCType(type.getElementType())),
        b.getAttr<emitc::OpaqueAttr>(""));
  } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
    Value loaded =
        emitc::LoadOp::create(b, getCType(load.getType()),
                              subscript(load.getMemref(), load.getIndices()));
    // Only a variable has members.
    if (isa<VectorType>(load.getType())) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(loaded.getDefiningOp());
      declare(load.getResult());
    }
    if (Value variable = values.lookup(load)) {
      emitc::AssignOp::create(b, variable, loaded);
    } else {
      values[load] = loaded;
      pinned.insert(loaded.getDefiningOp());
    }
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    assign(subscript(store.getMemref(), store.getIndices()), store.getValue());
  } else if (auto extract = dyn_cast<vector::ExtractOp>(op)) {
    values[extract] = emitc::MemberOp::create(
        b, emitc::LValueType::get(getCType(extract.getType())),
        StringRef("xyzw").substr(extract.getStaticPosition().front(), 1),
        values.at(extract.getSource()));
  } else if (update && !getAtomicFunction(update.getKind()).empty()) {
    Value address = emitc::AddOp::create(
        b, values.at(update.getMemref()).getType(),
        values.at(update.getMemref()),
        read(update.getIndices().front().getDefiningOp()->getOperand(0)));
    values[update] = callInPlace(getAtomicFunction(update.getKind()),
                                 {address, read(update.getValue())},
                                 getCType(update.getType()));
  } else if (isa<gpu::BarrierOp>(op)) {
    emitc::VerbatimOp::create(
        b, exchangesGlobal
               ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
               : "barrier(CLK_LOCAL_MEM_FENCE);");
  } else if (isa<LLVM::FenceOp>(op)) {
    emitc::VerbatimOp::create(
        b, target.hasInlinePTX
               ? R"(__asm__ volatile("fence.acq_rel.gpu;" ::: "memory");)"
               : "mem_fence(CLK_GLOBAL_MEM_FENCE);");
  } else {
    for (auto write :
         {&OpenCLWriter::writeThreadOp, &OpenCLWriter::writeArithmetic,
          &OpenCLWriter::writeComparison, &OpenCLWriter::writeConversion,
          &OpenCLWriter::writeFunction})
      if (Value result = (this->*write)(op)) {
        values[op->getResult(0)] = result;
        return success();
      }
    return op->emitError() << "cannot compile '" << op->getName()
                           << "' for opencl";
  }
  return success();
}

/// Ends by assigning what `block` yields to any `variables`.
LogicalResult OpenCLWriter::writeBlock(Block &block, ValueRange variables) {
  for (Operation &op : block.without_terminator())
    if (failed(writeOp(&op)))
      return failure();
  if (!variables.empty())
    assign(variables, block.getTerminator()->getOperands());
  return success();
}

/// Whether `op` only names or computes a value that nothing uses.
static bool isUnused(Operation *op, const DenseSet<Operation *> &pinned) {
  return op->getNumResults() == 1 && op->use_empty() && !pinned.contains(op);
}

LogicalResult OpenCLWriter::write() {
  exchangesGlobal = exchangesGlobalMemory(kernel);
  auto func =
      emitc::FuncOp::create(b, kernel.getName(), b.getFunctionType({}, {}));
  ArrayRef<int32_t> block = *kernel.getKnownBlockSize();
  func.setSpecifiersAttr(b.getStrArrayAttr(
      {"kernel",
       llvm::formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))",
                     block[0], block[1], block[2])
           .str()}));
  Block &body = *func.addEntryBlock();
  b.setInsertionPointToEnd(&body);
  unsigned numBuffers = 0;
  for (Value argument :
       kernel.getArguments().take_front(kernel.getNumArguments()))
    if (isa<MemRefType>(argument.getType()))
      declareGlobal(argument, numBuffers++, body);
    else
      values[argument] =
          body.addArgument(getCType(argument.getType()), b.getLoc());
  func.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  for (auto [number, buffer] :
       llvm::enumerate(kernel.getWorkgroupAttributions()))
    declareLocal(buffer, number);

  if (failed(writeBlock(kernel.front())))
    return failure();
  emitc::ReturnOp::create(b, Value());
  func.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isUnused(op, pinned))
      op->erase();
  });
  formExpressions(func, pinned);
  return success();
}
