//===- Mailbox.h - Words that a cluster's blocks send each other -*- C++ -*-==//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_MAILBOX_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_MAILBOX_H

#include "Device.h"

namespace mlir::sched {

/// Emits what LLVM has no intrinsic for. The operands are pointers or i32, and
/// any `result` is i32.
Value emitPTX(ImplicitLocOpBuilder &builder, const Twine &text,
              ValueRange operands, Type result = {});

/// A pointer to the element at `offset` of `memref`, which is in global memory.
Value emitGlobalPointer(IndexEmitter &emitter, Value memref,
                        const IndexExpr &offset);

/// Stores into a peer's workgroup memory that signal their own arrival, on an
/// `mbarrier`. A cluster barrier that published them would first have to wait
/// for all of the block's stores to global memory.
///
/// An exchange is `open`, any number of `send`s, `receive` and `close`. All
/// threads of the cluster take part in each step but `send`.
class Mailbox {
public:
  static constexpr size_t kMaxWords = 4;

  /// Emits the start of the launch. `isFirst` holds in one thread of a block.
  Mailbox(IndexEmitter &emitter, Device &device, Value isFirst);

  /// Waits until the peers run, and are done with the last exchange.
  void open() const;
  /// Stores 1, 2 or 4 `words` of i32 at `offset`, a multiple of their number,
  /// in the copy of `slots` that `peer` has.
  void send(ValueRange words, Value slots, const IndexExpr &offset,
            const IndexExpr &peer) const;
  /// Waits until this block has been sent `words` in all.
  void receive(int64_t words) const;
  /// With `repeats`, peers may go on to overwrite the slots that were read.
  void close(bool repeats) const;

private:
  Value getAddress(Value memref) const;

  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  Value isFirst;
  /// The barrier's address, and the parity of the exchanges so far.
  Value barrier, parity;
};

/// Words in global memory that blocks of one launch leave for each other. Each
/// is stored together with a mark, so that no fence has to order the two.
class Postbox {
public:
  Postbox(IndexEmitter &emitter, Device &device, int64_t words);

  void post(ArrayRef<IndexExpr> offsets, ValueRange words) const;
  /// Waits for the words at `offsets` and takes them out. No other thread may
  /// wait for the same.
  SmallVector<Value> collect(ArrayRef<IndexExpr> offsets) const;

private:
  Value getPointer(const IndexExpr &offset) const;
  void store(const IndexExpr &offset, Value letter) const;

  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  Value letters;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_MAILBOX_H
