//===- SchedTransformOps.cpp - The primitives as transform ops ------------===//

#include "TransformOps/SchedTransformOps.h"

#include "NamedSchedule.h"
#include "ScriptTarget.h"
#include "Transforms/AutoSchedule.h"
#include "Transforms/Utils.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::transform;

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

//===----------------------------------------------------------------------===//
// What all steps share
//===----------------------------------------------------------------------===//

/// Calls `edit` for each kernel of the op's handle. A refusal leaves the kernel
/// as it was, so the failure can be silenced.
static DiagnosedSilenceableFailure
applyStep(Operation *op, TransformRewriter &rewriter, TransformResults &results,
          TransformState &state, function_ref<void(NamedSchedule &)> edit) {
  SmallVector<Diagnostic> refusals;
  ScopedDiagnosticHandler collect(op->getContext(), [&](Diagnostic &message) {
    if (message.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    refusals.push_back(std::move(message));
    return success();
  });

  SmallVector<Operation *> variants;
  for (Operation *payload : state.getPayloadOps(op->getOperand(0))) {
    auto kernel = dyn_cast<KernelOp>(payload);
    if (!kernel) {
      emitError(op->getLoc())
          << "expected a handle to a kernel, not to '" << payload->getName()
          << "'; get one with transform.sched.kernel";
      break;
    }
    NamedSchedule schedule(rewriter, kernel, op->getLoc());
    edit(schedule);
    if (schedule.variant)
      variants.push_back(schedule.variant);
  }
  for (OpResult result : op->getResults())
    results.set(result, variants);
  return refusals.empty() ? DiagnosedSilenceableFailure::success()
                          : DiagnosedSilenceableFailure::silenceableFailure(
                                std::move(refusals));
}

static void getStepEffects(Operation *op, Effects &effects) {
  onlyReadsHandle(op->getOpOperands(), effects);
  producesHandle(op->getOpResults(), effects);
  modifiesPayload(effects);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

DiagnosedSilenceableFailure SchedKernelOp::apply(TransformRewriter &,
                                                 TransformResults &results,
                                                 TransformState &state) {
  SmallVector<std::string> names;
  SmallVector<Operation *> matches;
  for (Operation *root : state.getPayloadOps(getRoot())) {
    for (KernelOp kernel : getKernels(root)) {
      names.emplace_back(kernel.getName());
      if (kernel.getName() == getName())
        matches.push_back(kernel);
    }
  }
  if (matches.size() != 1)
    return emitSilenceableError()
           << "the program has " << (matches.empty() ? "no" : "more than one")
           << " kernel " << getNameAttr() << "; it has " << listNames(names)
           << (names.empty() ? " until --convert-linalg-to-sched has run" : "");
  results.set(getOperation()->getOpResult(0), matches);
  return DiagnosedSilenceableFailure::success();
}

void SchedKernelOp::getEffects(Effects &effects) {
  onlyReadsHandle(getOperation()->getOpOperands(), effects);
  producesHandle(getOperation()->getOpResults(), effects);
  onlyReadsPayload(effects);
}

DiagnosedSilenceableFailure
SchedAutoScheduleOp::apply(TransformRewriter &rewriter,
                           TransformResults &results, TransformState &state) {
  auto *compiling = state.getExtension<ScriptTarget>();
  StringRef spec = getTarget().value_or(compiling ? compiling->spec : "cpu");
  bool isHalfDone = false;
  DiagnosedSilenceableFailure status =
      applyStep(*this, rewriter, results, state, [&](NamedSchedule &s) {
        KernelOp kernel = s.getKernel();
        if (!llvm::all_of(kernel.getOps<StageOp>(), isUnscheduled)) {
          mlir::emitError(getLoc())
              << "kernel " << kernel.getNameAttr()
              << " has a schedule already; specialize it before its first step";
          return;
        }
        FailureOr<Target> device = Target::parse(spec, getLoc());
        isHalfDone |= succeeded(device) &&
                      failed(autoSchedule(rewriter, kernel, *device));
      });
  if (!isHalfDone)
    return status;
  (void)status.checkAndReport();
  return DiagnosedSilenceableFailure::definiteFailure();
}

void SchedAutoScheduleOp::getEffects(Effects &effects) {
  getStepEffects(*this, effects);
}

/// Each list of axes has a number in `bounds` for each of these; 0 is none.
static constexpr std::array<StringRef, 3> kBounds = {"at_least", "at_most",
                                                     "multiple_of"};

LogicalResult SchedSpecializeOp::verify() {
  if (getBounds().size() != getAxes().size() * kBounds.size())
    return emitOpError("expects three bounds for each list of axes");
  return success();
}

void SchedSpecializeOp::edit(NamedSchedule &s) {
  Requirements requirements{.denseAlignment =
                                getDenseAttr() ? getDenseAttr().getInt() : 0};
  for (auto [index, names] : llvm::enumerate(getAxes())) {
    ArrayRef<int64_t> bounds = getBounds().drop_front(index * kBounds.size());
    requirements.extents.push_back(
        {s.axes(cast<ArrayAttr>(names)), bounds[0], bounds[1], bounds[2]});
  }
  s.variant = s.specialize(getSuffix(), requirements);
}

//===----------------------------------------------------------------------===//
// Primitives
//===----------------------------------------------------------------------===//

void SchedSplitOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  Value axis = s.loop(stage, getAxis());
  std::optional<SplitOrigin> origin;
  if (getOrigin())
    origin = {s.tensor(*getOrigin()),
              static_cast<int64_t>(getAlignment().value_or(0))};
  s.split(stage, axis, getFactorAttr().getInt(), getTail(), origin);
}

void SchedFuseOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.fuse(stage, s.loops(stage, getAxes()));
}

void SchedReorderOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.reorder(stage, s.loops(stage, getAxes()));
}

void SchedBindOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  Value axis = s.loop(stage, getAxis());
  s.bind(stage, axis, s.mapping(getMapping()));
}

void SchedParallelOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.parallel(stage, s.loop(stage, getAxis()));
}

void SchedUnrollOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.unroll(stage, s.loop(stage, getAxis()));
}

void SchedVectorizeOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.vectorize(stage, s.loop(stage, getAxis()));
}

void SchedMergeAxesOp::edit(NamedSchedule &s) {
  s.mergeAxes(s.stage(getStage()));
}

void SchedFollowOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.follow(stage, s.stage(getLeader()));
}

void SchedComputeAtOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage()), host = s.stage(getHost());
  s.computeAt(stage, host, getAxis() ? s.loop(host, *getAxis()) : Value());
}

void SchedComputeInlineOp::edit(NamedSchedule &s) {
  s.computeInline(s.stage(getStage()));
}

void SchedSetScopeOp::edit(NamedSchedule &s) {
  s.setScope(s.stage(getStage()), getScope(), static_cast<int64_t>(getPad()));
}

void SchedPrefetchOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.prefetch(stage, s.axis(getAxis()), getDistanceAttr().getInt(),
             getOfResult());
}

void SchedStreamOp::edit(NamedSchedule &s) { s.stream(s.stage(getStage())); }

void SchedPackOp::edit(NamedSchedule &s) {
  s.pack(s.stage(getStage()), static_cast<int64_t>(getLoops()));
}

void SchedFoldPaddingOp::edit(NamedSchedule &s) {
  s.foldPadding(s.stage(getStage()));
}

void SchedRFactorOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.rfactor(stage, s.loops(stage, getAxes()));
}

void SchedMergeReductionsOp::edit(NamedSchedule &s) {
  StageOp first = s.stage(getStage());
  s.mergeReductions(first, s.stage(getSecond()));
}

void SchedSeparateWindowOp::edit(NamedSchedule &s) {
  StageOp stage = s.stage(getStage());
  s.separateWindow(stage, s.loop(stage, getAxis()), getPadded());
}

void SchedCompareAsIntegersOp::edit(NamedSchedule &s) {
  s.compareAsIntegers(s.stage(getStage()));
}

void SchedCacheReadOp::edit(NamedSchedule &s) {
  Value tensor = s.tensor(getTensor());
  s.cacheRead(tensor, s.stages(getReaders()));
}

void SchedCacheWriteOp::edit(NamedSchedule &s) {
  s.cacheWrite(s.stage(getStage()));
}

void SchedCacheSpanOp::edit(NamedSchedule &s) {
  Value tensor = s.tensor(getTensor()), axis;
  SmallVector<StageOp> readers = s.stages(getReaders());
  if (getAxis() && !readers.empty())
    axis = s.loop(readers.front(), *getAxis());
  s.cacheSpan(tensor, readers, axis, getLanesAttr().getInt());
}

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

static ParseResult parseWord(OpAsmParser &parser, StringAttr &word) {
  std::string text;
  if (parser.parseKeywordOrString(&text))
    return failure();
  word = parser.getBuilder().getStringAttr(text);
  return success();
}

static void printWord(OpAsmPrinter &printer, Operation *, StringAttr word) {
  printer.printKeywordOrString(word);
}

/// conditions ::= (`when` string-list (bound-keyword integer)+)*
static ParseResult parseConditions(OpAsmParser &parser, ArrayAttr &axes,
                                   DenseI64ArrayAttr &bounds) {
  SmallVector<Attribute> lists;
  SmallVector<int64_t> numbers;
  while (succeeded(parser.parseOptionalKeyword("when"))) {
    ArrayAttr list;
    if (parser.parseAttribute(list))
      return failure();
    lists.push_back(list);
    std::array<int64_t, kBounds.size()> own = {};
    StringRef keyword;
    while (succeeded(parser.parseOptionalKeyword(&keyword, kBounds))) {
      SMLoc loc = parser.getCurrentLocation();
      int64_t &bound = own[llvm::find(kBounds, keyword) - kBounds.begin()];
      if (parser.parseInteger(bound))
        return failure();
      if (bound < 1)
        return parser.emitError(loc, "expected a positive bound");
    }
    if (keyword.empty())
      return parser.emitError(parser.getCurrentLocation(),
                              "expected at_least, at_most or multiple_of");
    llvm::append_range(numbers, own);
  }
  axes = parser.getBuilder().getArrayAttr(lists);
  bounds = parser.getBuilder().getDenseI64ArrayAttr(numbers);
  return success();
}

static void printConditions(OpAsmPrinter &printer, Operation *, ArrayAttr axes,
                            DenseI64ArrayAttr bounds) {
  for (auto [index, list] : llvm::enumerate(axes)) {
    printer << " when " << list;
    for (auto [keyword, bound] : llvm::zip(
             kBounds, bounds.asArrayRef().drop_front(index * kBounds.size())))
      if (bound != 0)
        printer << ' ' << keyword << ' ' << bound;
  }
}

#define GET_OP_CLASSES
#include "TransformOps/SchedTransformOps.cpp.inc"
