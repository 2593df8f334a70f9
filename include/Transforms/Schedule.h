//===- Schedule.h - The scheduling primitives -------------------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_SCHEDULE_H
#define SCHED_TRANSFORMS_SCHEDULE_H

#include "Dialect/Sched/LoopTree.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::sched {

class Script;

/// On a read, or on a stage for its result: what to add to each index, to get
/// an element to prefetch.
constexpr StringLiteral kPrefetchAttrName = "sched.prefetch";
/// On a stage: its result is stored past the caches.
constexpr StringLiteral kStreamedAttrName = "sched.streamed";

struct SplitAxes {
  Value outer, inner;
};

/// Makes the tiles of a split begin `alignment` elements apart in `tensor`,
/// which the stage reads at plain axes.
struct SplitOrigin {
  Value tensor;
  int64_t alignment;
};

/// A body sees `output` and a window axis only in the input position
/// `output * stride + window * dilation`.
struct WindowSlide {
  Value output;
  int64_t stride = 0, dilation = 0;
};

/// A condition on the product of the extents of `axes`. Zero means no bound.
struct ExtentRequirement {
  SmallVector<Value> axes;
  int64_t atLeast = 0;
  int64_t atMost = 0;
  int64_t multipleOf = 0;

  bool operator==(const ExtentRequirement &) const = default;
};

struct Requirements {
  SmallVector<ExtentRequirement> extents = {};
  /// If not zero, all tensors are dense and aligned to this many bytes.
  int64_t denseAlignment = 0;
};

/// The primitives that edit the schedule of one kernel. Passes, recipes,
/// scripts and the default schedulers all go through them.
///
/// A primitive that is not legal reports why and leaves the IR as it was. From
/// then on the schedule has failed: further calls do nothing and return null,
/// so a client may check `getStatus()` once, after its last step.
///
/// Loops that stages share are one loop, so an edit to such a loop applies to
/// all of them.
class Schedule {
public:
  /// Refusals are reported at `errorLoc`, or else at the stage concerned.
  Schedule(RewriterBase &rewriter, KernelOp kernel,
           std::optional<Location> errorLoc = std::nullopt);

  LogicalResult getStatus() const { return status; }
  KernelOp getKernel() const { return kernel; }
  IndexAlgebra &getAlgebra() { return algebra; }
  /// The launches and buffers that the schedule implies at present.
  const LoopTree &getLoopTree();
  /// Adds each step from now on to `newScript`, unless that is null.
  void recordIn(Script *newScript) { script = newScript; }

  //===--------------------------------------------------------------------===//
  // Loops
  //===--------------------------------------------------------------------===//

  /// Replaces the loop over `axis` by two, the inner of `factor` iterations.
  SplitAxes split(StageOp stage, Value axis, int64_t factor,
                  Tail tail = Tail::Guard,
                  std::optional<SplitOrigin> origin = std::nullopt);

  /// Replaces the loops over `axes`, which have one role, by one loop in the
  /// place of the first. A single axis is returned as it is, and none as null.
  Value fuse(StageOp stage, ArrayRef<Value> axes);

  /// Puts the loops over `axes` in that order, in the places they hold now.
  void reorder(StageOp stage, ArrayRef<Value> axes);

  /// Says what runs the iterations of the loop over `axis`.
  void bind(StageOp stage, Value axis, Mapping mapping);
  void parallel(StageOp stage, Value axis) { bind(stage, axis, Mapping::Core); }
  void unroll(StageOp stage, Value axis) { bind(stage, axis, Mapping::Unroll); }
  void vectorize(StageOp stage, Value axis) {
    bind(stage, axis, Mapping::Vector);
  }

  /// Fuses each run of neighbouring serial loops across which every access of
  /// the stage is contiguous if its tensors are dense. Unit axes join any run.
  void mergeAxes(StageOp stage);

  /// Gives `stage` the loops that `leader` has over the axes they both have.
  void follow(StageOp stage, StageOp leader);

  //===--------------------------------------------------------------------===//
  // Placement
  //===--------------------------------------------------------------------===//

  /// Computes `stage` inside the loop over `axis` of the later stage `host`;
  /// with a null axis, at the start of its launch. An axis that the readers
  /// index by a window shrinks to the box that one iteration reads.
  void computeAt(StageOp stage, StageOp host, Value axis);

  /// Substitutes the body of `stage` for each read of it, and erases it.
  void computeInline(StageOp stage);

  /// Keeps `stage` in `scope`, with `pad` unused elements after each row.
  void setScope(StageOp stage, Scope scope, int64_t pad = 0);

  /// Makes each read of an input in `stage` also fetch into the cache what it
  /// would read `distance` positions further along `axis`, one of the stage's
  /// own axes. With `result`, each store of its result does so instead.
  void prefetch(StageOp stage, Value axis, int64_t distance,
                bool result = false);

  /// Stores the whole cache lines of a result past the caches.
  void stream(StageOp stage);

  /// Lays out the last `loops` tile loops of `stage` without gaps.
  void pack(StageOp stage, int64_t loops);

  /// Fills the part of the box `stage` that hangs over its tensor with the
  /// padding of its readers, which then need no guards.
  void foldPadding(StageOp stage);
  bool canFoldPadding(StageOp stage);

  //===--------------------------------------------------------------------===//
  // New stages
  //===--------------------------------------------------------------------===//

  /// Moves the work of the reduction `stage` to a new stage, `NAME.partial`,
  /// which keeps the reduced loops `axes` as spatial ones and is returned.
  /// `stage` is left to combine the partial results and apply its `init`.
  StageOp rfactor(StageOp stage, ArrayRef<Value> axes);

  /// Moves the work of the unscheduled reductions `first` and `second` to one
  /// new stage, `FIRST_SECOND`, which goes over the data once and is returned.
  /// The two are left to finish their results from its. They must be
  /// independent, a maximum and a sum of `exp(x - maximum)`, or a sum and a sum
  /// of `(x - mean)^2`.
  StageOp mergeReductions(StageOp first, StageOp second);
  bool canMergeReductions(StageOp first, StageOp second);

  /// Moves all of the unscheduled window reduction `stage` but the reduction
  /// over `axis` to a new stage, `NAME.partial`, which is returned. It has an
  /// element for each input position along `axis`, so windows share them. If
  /// `padded`, it has one for each position in the padding too, and `stage`
  /// needs no guard.
  StageOp separateWindow(StageOp stage, Value axis, bool padded = false);
  /// How the window slides along `axis`, if `separateWindow` can take it.
  std::optional<WindowSlide> findWindowSlide(StageOp stage, Value axis);

  /// Moves the work of `stage`, an unscheduled maximum or minimum of floats, to
  /// a new stage, `NAME.keys`, which is returned. That takes the maximum of
  /// integers that are ordered as the floats are, with NaN above all.
  StageOp compareAsIntegers(StageOp stage);
  bool canCompareAsIntegers(StageOp stage);

  /// Returns a new stage that copies `tensor`, and which `readers` read in its
  /// place. A dimension that they all index by one axis keeps that axis.
  StageOp cacheRead(Value tensor, ArrayRef<StageOp> readers);

  /// Moves the work of `stage` to a new stage, `NAME.local`, which is returned
  /// and takes over the readers of an output. `stage` is left to copy it.
  StageOp cacheWrite(StageOp stage);

  /// Copies the part of `tensor` that one iteration of the loop over
  /// `axis` reads to workgroup memory, as one flat run that the readers'
  /// threads load in aligned vectors of `lanes` elements. The part must be
  /// contiguous.
  StageOp cacheSpan(Value tensor, ArrayRef<StageOp> readers, Value axis,
                    int64_t lanes);

  //===--------------------------------------------------------------------===//
  // Variants
  //===--------------------------------------------------------------------===//

  /// Returns a copy of the kernel, `KERNEL.suffix`, that runs when
  /// `requirements` hold and may rely on them. This kernel stays as its
  /// fallback; earlier variants are tried first.
  KernelOp specialize(StringRef suffix, const Requirements &requirements);

protected:
  /// Fails the schedule, for a reason that has been reported.
  void abandon() { status = failure(); }

private:
  class Edit;
  class Step;
  using LoopEdit =
      function_ref<LogicalResult(SmallVector<Loop> &loops, int64_t &shared)>;

  /// Starts a primitive; false if the schedule has failed already.
  bool begin(const Twine &newAction);
  InFlightDiagnostic refuse(StageOp stage = {});
  std::optional<unsigned> findLoop(StageOp stage, Value axis);
  /// Edits the loops of each stage that shares loop `index` of `stage`, and
  /// undoes that unless the result is legal.
  LogicalResult editLoops(StageOp stage, unsigned index, LoopEdit edit);
  /// Runs `edit` on a copy of the kernel, and for real if the copy is legal.
  /// `check` may refuse the copy for a reason of its own.
  LogicalResult editStages(
      function_ref<void(Edit &)> edit,
      function_ref<LogicalResult(Edit &, const LoopTree &)> check = nullptr);
  void eraseUnusedAxes();

  RewriterBase &rewriter;
  KernelOp kernel;
  std::optional<Location> errorLoc;
  IndexAlgebra algebra;
  std::optional<LoopTree> tree;
  std::string action;
  LogicalResult status = success();
  Script *script = nullptr;
  int64_t numEdits = 0;
};

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_SCHEDULE_H
