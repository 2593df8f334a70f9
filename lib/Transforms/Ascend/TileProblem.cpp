//===- TileProblem.cpp - Reading a launch's accesses and work from the IR -===//

#include "TileProblem.h"

#include "Transforms/Accesses.h"
#include "Transforms/TileLayout.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "sched/AscendCost.h"

#include <cmath>

using namespace mlir;
using namespace mlir::sched;

/// Dynamic sizes are guessed so that a launch has about this many points.
static constexpr double kTypicalPoints = 1 << 22;
/// A bound above this says nothing of the typical size.
static constexpr int64_t kMaxTellingBound = 1 << 16;

//===----------------------------------------------------------------------===//
// Vector work
//===----------------------------------------------------------------------===//

static int64_t getWidestBytes(Operation *op) {
  int64_t bytes = 1;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (value.getType().isIntOrIndexOrFloat())
      bytes = std::max(bytes, getByteWidth(value.getType()));
  return bytes;
}

/// Whether `op` computes only an index that reads and guards use.
static bool isAddress(Operation *op) {
  return op->getNumResults() == 1 && op->getResult(0).getType().isIndex() &&
         !isa<ReadOp>(op) && llvm::all_of(op->getUsers(), [](Operation *user) {
           return isa<ReadOp, GuardOp>(user) || isAddress(user);
         });
}

/// Adds the calls of `region` to `work`, and returns the most bytes that are
/// live in it. The bytes are an upper bound, since too few cannot be compiled.
static int64_t measure(Region &region, VectorWork &work) {
  using ascend::VectorCost;
  // The widest expansion of one op, such as a floor division in 64 bits.
  constexpr int64_t kExpansionBytes = 48;
  auto addCall = [&](VectorCost cost, int64_t bytes, int64_t calls = 1) {
    work.calls += calls;
    work.cycles += static_cast<double>(static_cast<int>(cost) * bytes * calls) /
                   ascend::kRegisterBytes;
  };
  if (region.empty())
    return 0;
  int64_t live = 0, peak = 0;
  DenseMap<Operation *, int64_t> freed;
  for (Operation &op : region.front()) {
    int64_t bytes = getWidestBytes(&op), extra = 0;
    // Each position that is used as data is a ramp.
    for (Value operand : op.getOperands()) {
      bool isAffine = isa_and_present<affine::AffineDialect>(
          operand.getDefiningOp() ? operand.getDefiningOp()->getDialect()
                                  : nullptr);
      if ((isAxis(operand) || isAffine) && !isa<ReadOp>(op)) {
        work.tableBytes += isAffine ? 12 : 4;
        extra = isAffine ? kExpansionBytes : std::max<int64_t>(extra, 16);
      }
    }
    if (auto read = dyn_cast<ReadOp>(op)) {
      extra = llvm::all_of(read.getIndices(), isAxis) ? 0 : 4;
    } else if (op.getNumRegions() > 0) {
      VectorWork rare;
      for (Region &nested : op.getRegions())
        extra += measure(nested, isa<scf::ForOp>(op) ? rare : work) + bytes * 2;
      work.tableBytes += rare.tableBytes + 8;
    } else if (!isa<YieldOp, scf::YieldOp, arith::ConstantOp>(op) &&
               !isAddress(&op)) {
      bool isCompare = isa<arith::CmpFOp, arith::CmpIOp>(op);
      bool isDivision = op.getName().getStringRef().contains("div") ||
                        op.getName().getStringRef().contains("rem");
      addCall(isa<math::MathDialect>(op.getDialect()) || isDivision
                  ? VectorCost::Divide
              : isa<CastOpInterface>(op) ? VectorCost::Convert
                                         : VectorCost::Simple,
              bytes);
      if (isCompare)
        addCall(VectorCost::Simple, 1, 3);
      extra += isDivision && !op.getResult(0).getType().isFloat()
                   ? kExpansionBytes
               : isa<arith::ExtFOp, arith::TruncFOp>(op)         ? 0
               : bytes < 4 || !op.getResult(0).getType().isF32() ? 16
                                                                 : 4;
    }
    for (Value result : op.getResults()) {
      Operation *last = &op;
      for (Operation *user : result.getUsers())
        if (user = region.front().findAncestorOpInBlock(*user);
            last->isBeforeInBlock(user))
          last = user;
      // What is read is in a queue, or counted with its way there.
      int64_t size = isa<ReadOp>(op) ? 0 : getByteWidth(result.getType());
      live += size;
      freed[last] += size;
    }
    peak = std::max(peak, live + extra);
    live -= freed.lookup(&op);
  }
  return peak;
}

static VectorWork measure(Region &region) {
  VectorWork work;
  work.scratchBytes = measure(region, work);
  return work;
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

namespace {
class ProblemReader {
public:
  ProblemReader(Schedule &schedule, ArrayRef<StageOp> stages, StageOp leader,
                TileProblem &problem)
      : schedule(schedule), algebra(schedule.getAlgebra()), stages(stages),
        leader(leader), problem(problem) {}

  void addAxes(ArrayRef<Value> loops);
  void addStage(StageOp stage, bool sharesReads);

private:
  int64_t getTypical(const IndexExpr &expr) const;
  void addAccess(StageOp stage, const Access &access,
                 const StageAccesses &accesses, bool sharesReads);
  bool isCopy(StageOp stage) const;
  bool readsWhole(ReadOp read);
  void findWindow(TileAccess &access, ReadOp read);
  void keepLoopBoundsUniform(StageOp stage);
  bool isFull(StageOp stage) const {
    return stage.getAxes().size() >= StageOp(leader).getAxes().size();
  }

  Schedule &schedule;
  IndexAlgebra &algebra;
  ArrayRef<StageOp> stages;
  StageOp leader;
  TileProblem &problem;
  int64_t guess = 1;
  SmallVector<IndexExpr> offsets;
};
} // namespace

int64_t ProblemReader::getTypical(const IndexExpr &expr) const {
  Interval sum = Interval::exactly(expr.getConstantTerm());
  for (const IndexExpr::Term &term : expr.getTerms()) {
    Interval product = Interval::exactly(term.coefficient);
    for (IndexExpr::Atom atom : term.atoms) {
      const IndexAlgebra::AtomInfo &info = algebra.getAtom(atom);
      int64_t value = info.range.max <= kMaxTellingBound
                          ? info.range.max
                          : std::max(guess, info.range.min);
      if (!info.value) {
        int64_t lhs = getTypical(info.lhs), rhs = getTypical(info.rhs);
        value = info.kind == IndexAlgebra::AtomInfo::Kind::Min
                    ? std::min(lhs, rhs)
                    : lhs / std::max<int64_t>(rhs, 1);
      }
      product = product * Interval::exactly(value);
    }
    sum = sum + product;
  }
  return sum.max;
}

void ProblemReader::addAxes(ArrayRef<Value> loops) {
  double known = 1, unknown = 0;
  for (Value axis : leader.getAxes()) {
    int64_t bound = algebra.getExtentBound(axis).value_or(INT64_MAX);
    if (bound <= kMaxTellingBound || algebra.getExtent(axis).asConstant())
      known *= static_cast<double>(std::max<int64_t>(bound, 1));
    else
      ++unknown;
  }
  // An odd guess is aligned to nothing.
  guess = std::max<int64_t>(std::llround(std::pow(kTypicalPoints / known,
                                                  1 / std::max(unknown, 1.0))),
                            32) |
          1;

  bool keepsOrder = llvm::any_of(stages, [](StageOp stage) {
    return stage.isReduction() && !stage.getCombinerOp().canMerge();
  });
  for (Value loop : loops) {
    IndexExpr extent = algebra.getExtent(loop);
    int64_t bound = algebra.getExtentBound(loop).value_or(INT64_MAX);
    bool isReduced = getRole(leader, loop) == Role::Reduced;
    bool isStatic = extent.asConstant().has_value();
    bool isBounded = isStatic || bound <= kMaxTellingBound;
    int64_t size = isBounded ? bound : getTypical(extent);
    problem.axes.push_back(
        {loop, isReduced, std::clamp<int64_t>(size, 1, int64_t{1} << 40),
         isBounded, isStatic, size > 1 && !(isReduced && keepsOrder)});
  }
}

/// Notes that each index of `read` is an axis, or a spatial axis times a stride
/// plus a window, if so.
void ProblemReader::findWindow(TileAccess &access, ReadOp read) {
  SmallVector<int64_t> scales(problem.axes.size(), 0),
      reaches(scales.size(), 1);
  SmallVector<Value> seen, window;
  for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
    IndexExpr expr = algebra.get(index);
    IndexExpr size =
        algebra.getDim(read.getSource(), static_cast<int64_t>(dim));
    if (size == 1 && expr == 0)
      continue;
    if (isAxis(index) && getRole(leader, index) == Role::Spatial &&
        algebra.getExtent(index) == size && !llvm::is_contained(seen, index)) {
      seen.push_back(index);
      continue;
    }
    const TileAxis *output = nullptr;
    int64_t scale = 0, reach = 1;
    for (const IndexExpr::Term &term : expr.getTerms()) {
      Value value = algebra.getAtom(term.atoms.front()).value;
      if (term.atoms.size() != 1 || term.coefficient < 0 || !value ||
          !isAxis(value) || llvm::is_contained(seen, value))
        return;
      seen.push_back(value);
      if (getRole(leader, value) == Role::Reduced) {
        if (ShapedType::isDynamic(getStaticExtent(value)))
          return;
        reach += term.coefficient * (getStaticExtent(value) - 1);
        window.push_back(value);
        continue;
      }
      if (output)
        return;
      output = llvm::find_if(problem.axes,
                             [&](TileAxis axis) { return axis.loop == value; });
      scale = term.coefficient;
    }
    if (!output || output == problem.axes.end() || reach > nddma::kMaxNDPadding)
      return;
    scales[output - problem.axes.begin()] = scale;
    reaches[output - problem.axes.begin()] = reach;
  }
  if (window.empty())
    return;
  for (auto [axis, stride, scale] :
       llvm::zip(problem.axes, access.strides, scales)) {
    axis.canTile &= !axis.isReduced;
    stride = axis.isReduced ? 0 : stride / std::max<int64_t>(scale, 1);
  }
  access.isCached = true;
  access.scales = scales;
  access.reaches = reaches;
}

/// Whether `stage` only brings a tile of a tensor into the unified buffer.
bool ProblemReader::isCopy(StageOp stage) const {
  Block &body = stage.getBody().front();
  return stage.getSharedLoops() && !isStored(stage, stages) &&
         !stage.isReduction() && body.getOperations().size() == 2 &&
         isa<ReadOp>(body.front());
}

/// Whether `read` is the only one of its tensor, in a stage with no tiles yet.
static bool mayGetCopy(ReadOp read) {
  StageOp stage = read.getStage();
  return llvm::none_of(stage.getLoops(), std::mem_fn(&Loop::isTile)) &&
         llvm::count_if(stage.getReads(), [&](ReadOp other) {
           return other.getSource() == read.getSource();
         }) == 1;
}

/// Whether `read` always runs, and goes over each dimension by its own axis.
bool ProblemReader::readsWhole(ReadOp read) {
  return isa<StageOp>(read->getParentOp()) &&
         llvm::all_of(llvm::enumerate(read.getIndices()), [&](auto entry) {
           IndexExpr size = algebra.getDim(read.getSource(), entry.index());
           Value index = entry.value();
           if (!isAxis(index))
             return size == 1;
           return isa<AxisOp>(index.getDefiningOp()) &&
                  algebra.getExtent(index) == size &&
                  llvm::count(read.getIndices(), index) == 1;
         });
}

void ProblemReader::addAccess(StageOp stage, const Access &access,
                              const StageAccesses &accesses, bool sharesReads) {
  ReadOp read = access.read;
  for (auto [other, offset] : llvm::zip(problem.accesses, offsets))
    if (read && sharesReads && other.isCached && !other.copy &&
        other.tensor == access.tensor && offset == access.offset &&
        other.isFull == isFull(stage))
      return other.stages.push_back(stage);

  TileAccess added{access.tensor,
                   {stage},
                   !read,
                   access.getElementBytes(),
                   {},
                   isFull(stage) && (read || !stage.isReduction())};
  for (TileAxis &axis : problem.axes) {
    std::optional<IndexExpr> stride = accesses.getStride(access, axis.loop);
    added.strides.push_back(stride ? getTypical(*stride) : 0);
    axis.canTile &= stride && algebra.getRange(*stride).min >= 0;
  }
  if (read && isCopy(stage)) {
    added.isCached = true;
    added.copy = stage;
    added.stages = llvm::map_to_vector<2>(stage.getReadsOfResults(),
                                          std::mem_fn(&ReadOp::getStage));
    added.isFull =
        llvm::any_of(added.stages, [&](StageOp s) { return isFull(s); });
  } else if (read && mayGetCopy(read)) {
    added.isCached = readsWhole(read);
    if (!added.isCached && stage == leader &&
        llvm::count_if(stages, [&](StageOp s) { return isFull(s); }) == 1)
      findWindow(added, read);
  }
  problem.accesses.push_back(std::move(added));
  offsets.push_back(access.offset);
}

/// A loop in a body runs for a whole tile at once.
void ProblemReader::keepLoopBoundsUniform(StageOp stage) {
  const LoopNest &nest = schedule.getLoopTree().getNode(stage).nest;
  stage.walk([&](scf::ForOp loop) {
    for (Value bound : loop.getOperands().take_front(3))
      for (Value axis : stage.getAxes())
        for (TileAxis &tiled : problem.axes)
          if (algebra.dependsOn(algebra.get(bound), axis) &&
              nest.knows(tiled.loop) &&
              (nest.getLeaves(axis) & nest.getLeaves(tiled.loop)))
            tiled.canTile = false;
  });
}

void ProblemReader::addStage(StageOp stage, bool sharesReads) {
  StageAccesses accesses(schedule.getLoopTree().getNode(stage).nest, algebra);
  TileStage work{stage, isFull(stage), measure(stage.getBody()), {}};
  SmallVector<ReadOp> others = stage.getReads();
  for (const Access &access : accesses.getAll()) {
    ReadOp read = access.read;
    llvm::erase(others, read);
    StageOp producer = read ? read.getProducer() : StageOp();
    if (read ? !llvm::is_contained(stages, producer) : isStored(stage, stages))
      addAccess(stage, access, accesses, sharesReads);
    else if (read && producer.getSpatial().size() < stage.getAxes().size() &&
             llvm::none_of(problem.accesses, [&](const TileAccess &other) {
               return other.copy == producer;
             }))
      work.broadcasts.push_back(access.getElementBytes());
    // An index that is computed from data is checked and fetched in 64 bits.
    if (read && llvm::any_of(read.getIndices(), [&](Value index) {
          return !isAxis(index) && !matchPattern(index, m_Constant()) &&
                 (problem.accesses.empty() ||
                  !problem.accesses.back().isWindow());
        })) {
      work.body.scratchBytes += 32;
      work.body.tableBytes += 12;
    }
  }
  if (!problem.accesses.empty() && problem.accesses.back().copy == stage)
    return;

  // These are rare, or only for the initial value.
  for (ReadOp read : others)
    work.body.tableBytes += 2 * getByteWidth(read.getType());
  VectorWork init = measure(stage.getInit());
  work.body.scratchBytes = std::max(work.body.scratchBytes, init.scratchBytes);
  work.body.tableBytes += init.tableBytes;
  for (Type type : stage.getResultTypes())
    work.resultBytes += getByteWidth(getElementTypeOrSelf(type));
  if (stage.isReduction()) {
    CombinerOp combiner = stage.getCombinerOp();
    work.merge =
        measure(combiner.canMerge() ? combiner.getMerge() : combiner.getStep());
    work.hasTileReduction =
        combiner.canMerge() && getTileReduction(combiner.getMerge());
  }
  keepLoopBoundsUniform(stage);
  problem.work.push_back(work);
}

TileProblem::TileProblem(Schedule &schedule, ArrayRef<StageOp> stages,
                         StageOp leader, ArrayRef<Value> loops,
                         bool sharesReads)
    : alignment(getTileAlignment(stages)) {
  ProblemReader reader(schedule, stages, leader, *this);
  reader.addAxes(loops);
  for (StageOp stage : stages)
    reader.addStage(stage, sharesReads);
}
