//===- Merger.h - Reductions across the threads of a GPU --------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_MERGER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_MERGER_H

#include "Mailbox.h"
#include "Threads.h"

namespace mlir::sched {

/// Merges states between the threads of one launch: by shuffles in a warp,
/// through workgroup memory in a block, and by messages in a cluster.
class Merger {
public:
  /// Emits what the launch must start with.
  Merger(Device &device, const Threads &threads);

  /// See `Device::mergeThreads`.
  SmallVector<Value> merge(ValueRange values, ArrayRef<ThreadDigit> digits,
                           const Exchange &exchange);
  /// Why a cluster past the hardware's size cannot be emitted; empty if it can.
  StringRef getObstacle() const { return obstacle; }

private:
  using State = SmallVector<Value>;
  /// Workgroup memory for `count` states of `types`.
  struct Slots {
    SmallVector<Type> types;
    int64_t count;
    SmallVector<Buffer, 1> buffers;
  };

  // Merger.cpp
  Value mapWords(Value value, function_ref<Value(Value)> map);
  void mergeByShuffles(State &state, Digit digit, Merge merge);
  void mergeWarps(State &state, ArrayRef<Digit> shuffled,
                  ArrayRef<Digit> stored, Exchange exchange);
  bool suitsSpreading(const State &state, Digit digit) const;
  void mergeSpread(State &state, Digit digit, Merge merge);
  void mergeInBlock(State &state, ArrayRef<Digit> digits, Exchange exchange);
  SmallVector<Buffer, 1> takeSlots(ValueRange state, int64_t count);
  State loadSlot(ArrayRef<Buffer> buffers, const IndexExpr &slot);
  /// Merges `count` states as a tree, so that the merges overlap.
  static State mergeAll(int64_t count, function_ref<State(int64_t)> getState,
                        Merge merge);

  // ClusterMerges.cpp
  SmallVector<Value> toWords(const State &state);
  State fromWords(const State &like, ValueRange words);
  void mergeCluster(State &state, ArrayRef<Digit> merged, ArrayRef<Digit> ranks,
                    const Exchange &exchange);
  void mergeLargeCluster(State &state, ArrayRef<Digit> merged,
                         ArrayRef<Digit> ranks, const Exchange &exchange);

  Device &device;
  const Target &target;
  const Threads &threads;
  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  SmallVector<Slots, 0> usedSlots;
  /// For a cluster that the hardware has.
  std::optional<Mailbox> mailbox;
  std::string obstacle;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_MERGER_H
