//===- Phase.h - Stages that one launch can run, and their shape -*- C++ -*-==//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PHASE_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PHASE_H

#include "Transforms/Schedule.h"

namespace mlir::sched {

/// What is known about the product of some extents.
struct Size {
  /// The value to tune for: the size if it is static, else a guess in range.
  int64_t typical = 1;
  int64_t least = 1;
  std::optional<int64_t> most = 1;
  /// The size is a multiple of this; 0 if it is 0.
  int64_t divisor = 1;

  static Size of(IndexAlgebra &algebra, ArrayRef<Value> axes);
  bool isStatic() const { return most == least; }
  bool isAtMost(int64_t limit) const { return most && *most <= limit; }
  bool isMultipleOf(int64_t factor) const { return divisor % factor == 0; }
};

/// Neighbouring axes of one role, across which all accesses are contiguous.
struct Run {
  SmallVector<Value> axes;
  bool isReduced;
  Size size;
};

/// Stages over one set of spatial axes, and one of reduced axes that they
/// reduce, range over or lack. They read each other only at their own position.
struct Phase {
  /// Null if `stages` have no such structure.
  static std::optional<Phase> analyze(Schedule &schedule,
                                      ArrayRef<StageOp> stages);

  /// The axes of `runs` with the given role, outermost first.
  SmallVector<Value> getAxes(bool reduced) const;
  /// Whether `stage` runs over the reduced axes, in either role.
  bool isFull(StageOp stage) const {
    return stage.getAxes().size() == StageOp(leader).getAxes().size();
  }
  StageOp getRoot() const { return stages.back(); }
  /// The stages that read `tensor` at each point of all the axes.
  SmallVector<StageOp> getFullReaders(Value tensor) const;
  /// How many stages go over all the data.
  int64_t countPasses() const;
  int64_t getTypicalBytes() const;
  /// Whether nothing is reduced, and input and result run along different axes.
  bool isTranspose() const;

  SmallVector<StageOp> stages;
  /// The first reduction, or else the root. The others follow its loops.
  StageOp leader;

  /// The axes in the order of the largest input's memory, and in that of the
  /// root's result. They differ in a transpose.
  SmallVector<Run> runs, outputRuns;
  Size outputs, reduced;

  /// The inputs with an element for each point, that are read at plain axes and
  /// in the order of `runs`.
  SmallVector<Value> streams;
  /// The largest input, or null if there is none.
  Value mainInput;
  /// The element sizes among the tensors that have an element for each point.
  int64_t narrowestBytes = 8, widestBytes = 1;
  /// The widest type that is computed on at each point.
  int64_t computeBytes = 1;
  /// The scalars in the state of all reductions.
  int64_t stateValues = 0;
  /// The main input is indexed by sums of spatial and reduced axes.
  bool hasWindow = false;
  /// A combiner cannot be regrouped, so the reduced axes are outermost in
  /// `runs`.
  bool mustKeepOrder = false;
  /// The variant may assume dense, aligned tensors.
  bool isDense = false;
};

/// The axes of a transpose: the innermost of the input, those of the result,
/// and the rest.
struct TransposeSides {
  SmallVector<Value> read, written, others;
};

/// Extends each side over short axes, until it has `wanted` elements.
TransposeSides findTransposeSides(const Phase &phase, IndexAlgebra &algebra,
                                  int64_t wanted);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PHASE_H
