//===- Phase.cpp - Stages that one launch can run, and their shape --------===//

#include "Phase.h"

#include "Transforms/Accesses.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;

/// A size without a bound is taken to be large, since that is where time goes.
static constexpr int64_t kTypicalUnboundedSize = int64_t{1} << 14;
static constexpr int64_t kTypicalElements = int64_t{1} << 25;
/// A bound this high only says that indices fit in 32 bits.
static constexpr int64_t kLooseBound = int64_t{1} << 24;

Size Size::of(IndexAlgebra &algebra, ArrayRef<Value> axes) {
  IndexExpr extent = algebra.getExtent(axes);
  Interval range = algebra.getRange(extent);
  Size size{range.max, std::max<int64_t>(range.min, 0), range.max,
            algebra.getDivisor(extent)};
  bool isLoose = range.max > kLooseBound;
  // A part of an axis is as loosely bounded as the whole.
  SmallVector<Value> worklist(axes);
  while (!worklist.empty() && range.max > kTypicalUnboundedSize / 16) {
    Value axis = worklist.pop_back_val();
    if (ShapedType::isStatic(getStaticExtent(axis)))
      continue;
    if (auto split = axis.getDefiningOp<SplitOp>())
      isLoose |= algebra.getRange(algebra.getExtent(split.getAxis())).max >
                 kLooseBound;
    llvm::append_range(worklist, getParentAxes(axis));
  }
  if (!extent.asConstant() && isLoose) {
    size.most.reset();
    // A variant that asks for a long axis is meant for very long ones.
    size.typical =
        size.least >= 256 ? size.least * 1024 : kTypicalUnboundedSize;
    for (Value axis : axes)
      if (int64_t part = getStaticExtent(axis); part > 0)
        size.typical = std::max(size.typical, part * 64);
  }
  size.typical = std::clamp<int64_t>(size.typical, 1, int64_t{1} << 40);
  return size;
}

SmallVector<Value> Phase::getAxes(bool isReduced) const {
  SmallVector<Value> axes;
  for (const Run &run : runs)
    if (run.isReduced == isReduced)
      llvm::append_range(axes, run.axes);
  return axes;
}

SmallVector<StageOp> Phase::getFullReaders(Value tensor) const {
  return llvm::filter_to_vector(stages, [&](StageOp stage) {
    return isFull(stage) && llvm::any_of(stage.getReads(), [&](ReadOp read) {
             return read.getSource() == tensor;
           });
  });
}

int64_t Phase::countPasses() const {
  return llvm::count_if(stages, [&](StageOp stage) {
    return isFull(stage) && (stage.isReduction() || stage.isOutput());
  });
}

int64_t Phase::getTypicalBytes() const {
  return (Interval::exactly(outputs.typical) *
          Interval::exactly(reduced.typical * widestBytes))
      .max;
}

bool Phase::isTranspose() const {
  return !StageOp(leader).isReduction() && !runs.empty() &&
         llvm::none_of(runs.back().axes, [&](Value axis) {
           return llvm::is_contained(outputRuns.back().axes, axis);
         });
}

TransposeSides sched::findTransposeSides(const Phase &phase,
                                         IndexAlgebra &algebra,
                                         int64_t wanted) {
  TransposeSides sides{
      phase.runs.back().axes, phase.outputRuns.back().axes, {}};
  auto isFree = [&](Value axis) {
    return !llvm::is_contained(sides.read, axis) &&
           !llvm::is_contained(sides.written, axis);
  };
  auto extend = [&](SmallVector<Value> &side, ArrayRef<Run> runs) {
    Size size = Size::of(algebra, side);
    for (const Run &run : llvm::reverse(runs)) {
      if (llvm::is_contained(side, run.axes.front()))
        continue;
      if (!size.isAtMost(wanted - 1) || !llvm::all_of(run.axes, isFree))
        return;
      side.insert(side.begin(), run.axes.begin(), run.axes.end());
      size = Size::of(algebra, side);
    }
  };
  extend(sides.written, phase.outputRuns);
  extend(sides.read, phase.runs);
  sides.others = llvm::filter_to_vector(phase.getRoot().getSpatial(), isFree);
  return sides;
}

/// Whether all stages have the leader's axes, or only its spatial ones, and
/// read each other at their own position.
static bool isRegular(const Phase &phase) {
  auto toSet = [](ValueRange axes) {
    return DenseSet<Value>(axes.begin(), axes.end());
  };
  StageOp leader = phase.leader;
  DenseSet<Value> all = toSet(leader.getAxes());
  DenseSet<Value> spatial = toSet(leader.getSpatial());
  return llvm::all_of(phase.stages, [&](StageOp stage) {
    DenseSet<Value> own = toSet(stage.getSpatial());
    if (stage.isReduction() ? own != spatial || toSet(stage.getAxes()) != all
                            : own != spatial && own != all)
      return false;
    return llvm::all_of(stage.getReads(), [&](ReadOp read) {
      StageOp producer = read.getProducer();
      return !llvm::is_contained(phase.stages, producer) ||
             llvm::equal(read.getIndices(), producer.getSpatial());
    });
  });
}

/// The axes that `indices` depend on, from the slowest in memory.
static SmallVector<Value> orderAxes(ValueRange indices, ArrayRef<Value> axes,
                                    IndexAlgebra &algebra) {
  SetVector<Value> order;
  for (Value index : indices) {
    IndexExpr expr = algebra.get(index);
    SmallVector<std::tuple<int64_t, size_t, Value>> weighted;
    for (auto [place, axis] : llvm::enumerate(axes)) {
      if (!algebra.dependsOn(expr, axis))
        continue;
      int64_t weight = 1;
      for (const IndexExpr::Term &term : expr.getTerms())
        if (auto factor = algebra.get(axis).divides(term))
          weight =
              factor->atoms.empty() ? std::abs(factor->coefficient) : INT64_MAX;
      weighted.push_back({-weight, place, axis});
    }
    llvm::sort(weighted, [](auto &lhs, auto &rhs) {
      return std::pair(std::get<0>(lhs), std::get<1>(lhs)) <
             std::pair(std::get<0>(rhs), std::get<1>(rhs));
    });
    for (auto [weight, place, axis] : weighted) {
      order.remove(axis);
      order.insert(axis);
    }
  }
  return order.takeVector();
}

namespace {
/// Fills in what a phase's accesses say.
class PhaseAnalysis {
public:
  PhaseAnalysis(Schedule &schedule, Phase &phase)
      : algebra(schedule.getAlgebra()), phase(phase),
        axes(phase.leader.getAxes()) {
    for (StageOp stage : phase.stages)
      accesses.emplace_back(schedule.getLoopTree().getNode(stage).nest,
                            algebra);
  }

  void run();

private:
  bool isReduced(Value axis) const {
    return getRole(phase.leader, axis) == Role::Reduced;
  }
  double countUses(ArrayRef<Value> used) const;
  SmallVector<Run> findRuns(ArrayRef<Value> order);
  void findStreams(ArrayRef<const Access *> fullReads, ArrayRef<Value> order);
  void measureTypes();

  IndexAlgebra &algebra;
  Phase &phase;
  SmallVector<Value> axes;
  SmallVector<StageAccesses, 0> accesses;
};
} // namespace

/// How many points share each element of an access with the `used` axes. A few
/// unbounded axes already have more than an integer holds.
double PhaseAnalysis::countUses(ArrayRef<Value> used) const {
  double uses = 1;
  for (Value axis : axes)
    if (!llvm::is_contained(used, axis))
      uses *= static_cast<double>(Size::of(algebra, axis).typical);
  return uses;
}

SmallVector<Run> PhaseAnalysis::findRuns(ArrayRef<Value> order) {
  // Axes that the access does not use, unit ones among them, go outside.
  SmallVector<Value> all = llvm::filter_to_vector(
      axes, [&](Value axis) { return !llvm::is_contained(order, axis); });
  llvm::append_range(all, order);

  auto goesOn = [&](Value outer, Value inner) {
    if (isReduced(outer) != isReduced(inner) ||
        (!phase.isDense && algebra.getExtent(outer) != 1))
      return false;
    return llvm::all_of(llvm::zip(phase.stages, accesses), [&](auto pair) {
      auto [stage, access] = pair;
      return getRole(stage, outer) == Role::Foreign ||
             access.areContiguous(outer, inner);
    });
  };
  SmallVector<Run> runs;
  for (Value axis : all) {
    if (runs.empty() || !goesOn(runs.back().axes.back(), axis))
      runs.push_back({{}, isReduced(axis), {}});
    runs.back().axes.push_back(axis);
  }
  for (Run &run : runs)
    run.size = Size::of(algebra, run.axes);
  return runs;
}

void PhaseAnalysis::findStreams(ArrayRef<const Access *> fullReads,
                                ArrayRef<Value> order) {
  SetVector<Value> candidates;
  for (const Access *access : fullReads)
    candidates.insert(access->tensor);
  for (Value tensor : candidates) {
    ReadOp first;
    auto isPlain = [&](ReadOp read) {
      if (read.getSource() != tensor)
        return true;
      first = first ? first : read;
      auto isWhole = [&](auto entry) {
        IndexExpr dim = algebra.getDim(tensor, entry.index());
        return isAxis(entry.value()) ? algebra.getExtent(entry.value()) == dim
                                     : dim == 1;
      };
      return isa<StageOp>(read->getParentOp()) &&
             llvm::equal(read.getIndices(), first.getIndices()) &&
             llvm::all_of(llvm::enumerate(read.getIndices()), isWhole) &&
             llvm::count_if(read.getIndices(),
                            [&](Value index) {
                              return algebra.get(index) != 0;
                            }) == std::ssize(order) &&
             orderAxes(read.getIndices(), axes, algebra) == order;
    };
    if (llvm::all_of(phase.getFullReaders(tensor), [&](StageOp stage) {
          return llvm::all_of(stage.getReads(), isPlain);
        }))
      phase.streams.push_back(tensor);
  }
}

void PhaseAnalysis::measureTypes() {
  for (StageOp stage : phase.stages) {
    if (stage.isReduction())
      phase.stateValues += stage.getNumResults();
    if (!phase.isFull(stage))
      continue;
    stage.getBody().walk([&](Operation *op) {
      for (Type type : op->getResultTypes())
        // Half types are computed on in f32, and positions in 32 bits.
        if (!type.isIndex())
          phase.computeBytes = std::max(
              phase.computeBytes,
              std::max<int64_t>(getByteWidth(type),
                                type.isFloat() && !isa<ReadOp>(op) ? 4 : 1));
    });
    if (stage.isReduction())
      for (Type type : stage.getCombinerOp().getStateTypes())
        phase.computeBytes = std::max<int64_t>(
            phase.computeBytes,
            type.isIndex() ? 4
                           : std::max<int64_t>(getByteWidth(type),
                                               type.isFloat() ? 4 : 1));
  }
}

void PhaseAnalysis::run() {
  // The accesses that have an element for each point set the pace.
  std::tuple<bool, bool, double> highestRank;
  SmallVector<const Access *> fullReads;
  SmallVector<Value> order = orderAxes(phase.leader.getAxes(), axes, algebra);
  for (auto [stage, stageAccesses] : llvm::zip(phase.stages, accesses))
    for (const Access &access : stageAccesses.getAll()) {
      ReadOp read = access.read;
      if (!phase.isFull(stage) ||
          (read ? llvm::is_contained(phase.stages, read.getProducer())
                : !stage.isOutput()))
        continue;
      SmallVector<Value> used =
          orderAxes(read ? ValueRange(read.getIndices()) : stage.getSpatial(),
                    axes, algebra);
      int64_t bytes = access.getElementBytes();
      double uses = countUses(used);
      if (uses == 1) {
        phase.narrowestBytes = std::min(phase.narrowestBytes, bytes);
        phase.widestBytes = std::max(phase.widestBytes, bytes);
        if (read)
          fullReads.push_back(&access);
      }
      // Between equals, a transposed input is the one that needs care.
      SmallVector<Value> written = orderAxes(stage.getSpatial(), axes, algebra);
      bool isPermuted =
          !phase.leader.isReduction() && uses == 1 && used != written;
      std::tuple rank(isPermuted && !used.empty() &&
                          used.back() != written.back(),
                      isPermuted, static_cast<double>(bytes) / uses);
      if (!read || rank <= highestRank)
        continue;
      highestRank = rank;
      phase.mainInput = access.tensor;
      phase.hasWindow = llvm::any_of(read.getIndices(), [&](Value index) {
        SmallVector<Value> mixed = orderAxes(index, axes, algebra);
        return llvm::any_of(mixed, [&](Value a) { return isReduced(a); }) &&
               !llvm::all_of(mixed, [&](Value a) { return isReduced(a); });
      });
      if (phase.leader.isReduction() || uses == 1)
        order = used;
    }
  if (phase.narrowestBytes > phase.widestBytes)
    phase.narrowestBytes = phase.widestBytes = 4;

  // An unknown combiner must meet its elements in the source's order.
  if (llvm::any_of(phase.stages, [](StageOp stage) {
        return stage.isReduction() && !stage.getCombinerOp().canMerge();
      })) {
    order =
        llvm::filter_to_vector(order, [&](Value a) { return !isReduced(a); });
    // The outputs go last, even those that the input is broadcast along.
    if (order.empty())
      order = phase.leader.getSpatial();
    order.insert(order.begin(), phase.leader.getReduced().begin(),
                 phase.leader.getReduced().end());
    phase.mustKeepOrder = true;
  }

  phase.runs = findRuns(order);
  phase.outputRuns =
      findRuns(orderAxes(phase.getRoot().getSpatial(), axes, algebra));
  phase.outputs = Size::of(algebra, phase.getAxes(false));
  phase.reduced = Size::of(algebra, phase.getAxes(true));
  // However short the rows are, it is many of them that take time.
  if (!phase.outputs.most && phase.reduced.most)
    phase.outputs.typical = std::max(phase.outputs.typical,
                                     kTypicalElements / phase.reduced.typical);
  findStreams(fullReads, order);
  measureTypes();
}

std::optional<Phase> Phase::analyze(Schedule &schedule,
                                    ArrayRef<StageOp> stages) {
  Phase phase;
  phase.stages.assign(stages);
  const StageOp *reduction =
      llvm::find_if(stages, [](StageOp stage) { return stage.isReduction(); });
  phase.leader = reduction == stages.end() ? stages.back() : *reduction;
  phase.isDense = !schedule.getKernel().getOps<RequireDenseOp>().empty();
  if (!isRegular(phase))
    return std::nullopt;
  PhaseAnalysis(schedule, phase).run();
  return phase;
}
