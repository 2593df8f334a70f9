//===- Device.h - What a target adds to the materializer --------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_DEVICE_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_DEVICE_H

#include "Buffer.h"
#include "Dialect/Sched/LoopTree.h"
#include "Target/Target.h"

namespace mlir::sched {

struct Frame;
struct Launch;

/// Merges two states of a combiner.
using Merge = function_ref<SmallVector<Value>(ValueRange, ValueRange)>;

/// A reduction across threads.
struct Exchange {
  Merge merge;
  /// The same code may run again, so that its buffers are still in use.
  bool repeats;
  /// All threads need the result, and not only the first of each group.
  bool isForAll;
};

/// Makes a buffer in the workspace, which launches find zero and must leave so.
using AllocateZeroed = std::function<Value(MemRefType)>;

/// The sizes of a grid, or a position in it: x, y and z. Cores are along x.
using GridIndex = std::array<IndexExpr, 3>;

/// One launch on one kind of device. The materializer emits all loops, guards
/// and accesses itself, and comes here for what runs and connects them.
class Device {
public:
  Device(IndexEmitter &emitter, const Target &target,
         AllocateZeroed allocateZeroed = nullptr)
      : allocateZeroed(std::move(allocateZeroed)), emitter(emitter),
        builder(emitter.getBuilder()), target(target) {}
  virtual ~Device() = default;

  /// Whether the device has what `loop` is mapped to.
  virtual bool supports(Loop loop) const = 0;

  /// Emits a launch, and calls `body` inside it with the position in the grid.
  virtual void launch(const GridIndex &grid, const ThreadShape &threads,
                      function_ref<void(const GridIndex &)> body) = 0;

  /// Emits the stage of `node`, from the place `frame` in its owner's loops.
  virtual void emitStage(const Launch &launch, const StageNode &node,
                         const Frame &frame);

  /// A dense buffer that lives as long as the launch.
  Buffer allocate(Scope scope, ArrayRef<int64_t> shape, Type element);
  int64_t getWorkgroupBytes() const { return workgroupBytes; }
  const Target &getTarget() const { return target; }
  /// Places the buffers, and checks them against the device's limits. It may
  /// erase ops that the emitter remembers, so it comes after all launches.
  virtual LogicalResult finish(StageOp root);

  virtual IndexExpr getThreadIndex(unsigned dim) { return 0; }
  /// Waits for all threads of the block, and makes their writes visible.
  virtual void barrier() {}

  /// Merges `state` among the threads that differ only in `digits`. All threads
  /// must call it.
  virtual SmallVector<Value> mergeThreads(ValueRange state,
                                          ArrayRef<ThreadDigit> digits,
                                          const Exchange &exchange) {
    return state;
  }

  /// Counts this block as finished in element `group` of `counters`, and tells
  /// all its threads whether it is the last of `blocks`. If so, the writes of
  /// the others are visible, and the counter is zero again.
  virtual Value finishBlock(Value counters, const IndexExpr &group,
                            const IndexExpr &blocks) {
    llvm_unreachable("the verifier allows a last block only on GPUs");
  }

  const AllocateZeroed allocateZeroed;

protected:
  virtual Value allocateWorkgroup(MemRefType type);

  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  const Target &target;
  /// The first block of the launch.
  Block *entry = nullptr;
  /// The registers that the largest private buffer takes.
  int64_t largestPrivateWords = 0;

private:
  Value allocatePrivate(MemRefType type);

  int64_t privateBytes = 0;
  int64_t workgroupBytes = 0;
};

std::unique_ptr<Device> createCPUDevice(IndexEmitter &emitter,
                                        const Target &target);
std::unique_ptr<Device> createGPUDevice(IndexEmitter &emitter,
                                        const Target &target,
                                        AllocateZeroed allocateZeroed);
std::unique_ptr<Device> createTileDevice(IndexEmitter &emitter,
                                         const Target &target);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_DEVICE_H
