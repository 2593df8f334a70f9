//===- SchedSyntax.cpp - Parsing and printing of sched ops ----------------===//

#include "Dialect/Sched/SchedOps.h"

#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::sched;

using Operand = OpAsmParser::UnresolvedOperand;

//===----------------------------------------------------------------------===//
// Names of results
//===----------------------------------------------------------------------===//

void AxisOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getAxis(), getName());
}

void SplitOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getOuter(), getAxisName(getOuter()));
  setName(getInner(), getAxisName(getInner()));
}

void FuseOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getFused(), getAxisName(getFused()));
}

void CombinerOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getCombiner(), getName());
}

void StageOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  if (getNumResults() > 0)
    setName(getResult(0), getName());
}

//===----------------------------------------------------------------------===//
// Custom directives
//===----------------------------------------------------------------------===//

/// extent ::= integer | ssa-value
static ParseResult parseExtent(OpAsmParser &parser,
                               std::optional<Operand> &dynamicExtent,
                               IntegerAttr &staticExtent) {
  int64_t extent = ShapedType::kDynamic;
  OptionalParseResult integer = parser.parseOptionalInteger(extent);
  staticExtent = parser.getBuilder().getI64IntegerAttr(extent);
  return integer.has_value() ? *integer
                             : parser.parseOperand(dynamicExtent.emplace());
}

static void printExtent(OpAsmPrinter &printer, Operation *, Value dynamicExtent,
                        IntegerAttr staticExtent) {
  if (dynamicExtent)
    printer << dynamicExtent;
  else
    printer << staticExtent.getInt();
}

/// lambda ::= `(` typed-arguments `)` region
static ParseResult parseLambda(OpAsmParser &parser, Region &region) {
  SmallVector<OpAsmParser::Argument> arguments;
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseArgumentList(arguments, AsmParser::Delimiter::Paren,
                               /*allowType=*/true) ||
      parser.parseRegion(region, arguments))
    return failure();

  // After a later error, the generated parser would free the region and leave
  // an earlier op with a dangling operand.
  DenseSet<Operation *> inside, users;
  region.walk([&](Operation *op) {
    inside.insert(op);
    users.insert_range(op->getUsers());
  });
  if (llvm::set_is_subset(users, inside))
    return success();
  for (Block &block : region)
    block.dropAllDefinedValueUses();
  return parser.emitError(loc, "a value of this region is used outside it");
}

static void printLambda(OpAsmPrinter &printer, Operation *, Region &region) {
  printer << '(';
  llvm::interleaveComma(region.getArguments(), printer, [&](BlockArgument arg) {
    printer.printRegionArgument(arg);
  });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

template <typename Enum>
static FailureOr<Enum> parseEnum(OpAsmParser &parser, StringRef what,
                                 uint32_t last) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  if (parser.parseKeyword(&keyword))
    return failure();
  if (std::optional<Enum> value = symbolizeEnum<Enum>(keyword))
    return *value;
  InFlightDiagnostic error = parser.emitError(loc);
  error << "unknown " << what << " '" << keyword << "'; expected one of ";
  llvm::interleaveComma(llvm::seq_inclusive(0U, last), error, [&](uint32_t i) {
    error << stringifyEnum(static_cast<Enum>(i));
  });
  return error;
}

/// loops ::= `[` (ssa-value (`:` mapping)?),* `]`
static ParseResult parseLoops(OpAsmParser &parser,
                              SmallVectorImpl<Operand> &leaves,
                              SmallVectorImpl<int32_t> &mappings) {
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Square, [&]() -> ParseResult {
        if (parser.parseOperand(leaves.emplace_back()))
          return failure();
        FailureOr<Mapping> mapping = Mapping::Serial;
        if (succeeded(parser.parseOptionalColon()))
          mapping =
              parseEnum<Mapping>(parser, "mapping", getMaxEnumValForMapping());
        if (failed(mapping))
          return failure();
        mappings.push_back(static_cast<int32_t>(*mapping));
        return success();
      });
}

/// attach-point ::= `launch` | ssa-value
static FailureOr<int64_t> parseSharedLoops(OpAsmParser &parser,
                                           ArrayRef<Operand> leaves) {
  if (succeeded(parser.parseOptionalKeyword("launch")))
    return 0;
  Operand at;
  if (parser.parseOperand(at))
    return failure();
  for (auto [index, leaf] : llvm::enumerate(leaves))
    if (leaf.name == at.name && leaf.number == at.number)
      return static_cast<int64_t>(index) + 1;
  return parser.emitError(at.location) << "cannot attach at " << at.name
                                       << ": it is not in the stage's loops";
}

ParseResult StageOp::parse(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  auto &properties = result.getOrAddProperties<Properties>();
  Region &body = *result.addRegion(), &init = *result.addRegion();
  auto has = [&](StringRef keyword) {
    return succeeded(parser.parseOptionalKeyword(keyword));
  };
  constexpr auto kSquare = AsmParser::Delimiter::Square;

  SmallVector<Operand> spatial, reduced, combiner, leaves, initValues;
  if (parser.parseAttribute(properties.name) ||
      parser.parseOperandList(spatial, kSquare))
    return failure();
  if (has("reduce") && (parser.parseOperandList(reduced, kSquare) ||
                        parser.parseKeyword("with") ||
                        parser.parseOperand(combiner.emplace_back())))
    return failure();
  SMLoc initLoc = parser.getCurrentLocation();
  if (has("init") && (parser.parseOperandList(
                          initValues, AsmParser::Delimiter::OptionalParen) ||
                      (initValues.empty() && parser.parseRegion(init))))
    return failure();

  SmallVector<int32_t> mappings;
  if (!has("loops")) {
    llvm::append_range(leaves, llvm::concat<Operand>(spatial, reduced));
    mappings.resize(leaves.size());
  } else if (parseLoops(parser, leaves, mappings)) {
    return failure();
  }
  properties.mappings = builder.getDenseI32ArrayAttr(mappings);
  if (has("at")) {
    FailureOr<int64_t> shared = parseSharedLoops(parser, leaves);
    if (failed(shared))
      return failure();
    properties.shared_loops = builder.getI64IntegerAttr(*shared);
  }
  if (has("scope")) {
    auto scope = parseEnum<Scope>(parser, "scope", getMaxEnumValForScope());
    if (failed(scope))
      return failure();
    properties.scope = ScopeAttr::get(builder.getContext(), *scope);
  }
  if (has("pad") && parser.parseAttribute(properties.pad, builder.getI64Type()))
    return failure();
  if (has("packed") &&
      parser.parseAttribute(properties.packed, builder.getI64Type()))
    return failure();
  if (parser.parseArrow() || parser.parseTypeList(result.types) ||
      parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
      parser.parseRegion(body))
    return failure();

  if (!initValues.empty()) {
    SmallVector<Value> values;
    auto types = llvm::map_to_vector(
        result.types, [](Type type) { return getElementTypeOrSelf(type); });
    if (parser.resolveOperands(initValues, types, initLoc, values))
      return failure();
    OpBuilder initBuilder(builder.getContext());
    initBuilder.createBlock(&init);
    YieldOp::create(initBuilder, result.location, values);
  }

  Type index = builder.getIndexType();
  auto count = [](ArrayRef<Operand> list) { return int32_t(list.size()); };
  properties.operandSegmentSizes = {count(spatial), count(reduced),
                                    count(combiner), count(leaves)};
  return failure(parser.resolveOperands(spatial, index, result.operands) ||
                 parser.resolveOperands(reduced, index, result.operands) ||
                 parser.resolveOperands(combiner,
                                        builder.getType<CombinerType>(),
                                        result.operands) ||
                 parser.resolveOperands(leaves, index, result.operands));
}

void StageOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getNameAttr() << " [" << getSpatial() << ']';
  if (isReduction())
    printer << " reduce [" << getReduced() << "] with " << getCombiner();
  if (!getInit().empty()) {
    if (auto yield = dyn_cast<YieldOp>(getInit().front().front())) {
      printer << " init(" << yield.getValues() << ')';
    } else {
      printer << " init ";
      printer.printRegion(getInit());
    }
  }

  SmallVector<Loop> loops = getLoops();
  if (!llvm::equal(loops, getAxes(),
                   [](Loop loop, Value axis) { return loop == Loop{axis}; })) {
    printer.printNewline();
    printer << "    loops [";
    llvm::interleaveComma(loops, printer, [&](Loop loop) {
      printer << loop.axis;
      if (loop.mapping != Mapping::Serial)
        printer << ": " << stringifyMapping(loop.mapping);
    });
    printer << ']';
  }
  if (std::optional<uint64_t> shared = getSharedLoops()) {
    if (*shared == 0)
      printer << " at launch";
    else
      printer << " at " << loops[*shared - 1].axis;
  }
  if (std::optional<Scope> scope = getScope())
    printer << " scope " << stringifyScope(*scope);
  if (std::optional<uint64_t> pad = getPad())
    printer << " pad " << *pad;
  if (std::optional<uint64_t> packed = getPacked())
    printer << " packed " << *packed;
  printer << " -> " << getResultTypes();
  printer.printOptionalAttrDictWithKeyword(
      (*this)->getDiscardableAttrDictionary().getValue());
  printer << ' ';
  printer.printRegion(getBody());
}

#define GET_OP_CLASSES
#include "Dialect/Sched/SchedOps.cpp.inc"
