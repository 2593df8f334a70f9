//===- TileDevice.h - One launch on Ascend's vector cores -------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEDEVICE_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEDEVICE_H

#include "../Device.h"
#include "Dialect/NDDMA/NDDMAOps.h"

namespace mlir::sched {

/// Gives every value a buffer of its own. When the launch is complete, they are
/// merged, put in queues and packed into the unified buffer.
class TileDevice final : public Device {
public:
  using Device::Device;

  bool supports(Loop loop) const override {
    return loop.isSequential() || loop.isTile() ||
           loop.mapping == Mapping::Core;
  }
  void launch(const GridIndex &grid, const ThreadShape &,
              function_ref<void(const GridIndex &)> body) override;
  void emitStage(const Launch &launch, const StageNode &node,
                 const Frame &frame) override;
  LogicalResult finish(StageOp root) override;

  IndexEmitter &getEmitter() const { return emitter; }

  /// Reports why the launch cannot be emitted, unless that is known already.
  /// Emission goes on, with any values of the right types.
  void refuse(const Twine &reason);
  bool hasFailed() const { return isRefused; }

  Value allocateTile(Type element, int64_t elements);
  /// Makes the buffer of `tensor` long enough for `bytes` from that view on.
  void reserve(Value tensor, int64_t bytes);
  /// A table for the next ramp or transpose of `site`. Peeled copies of a stage
  /// never run at once, so they share their tables.
  Value takeTable(const void *site, int64_t elements);
  void restartTables(const void *site) { tablesTaken.erase(site); }
  /// Gives `transfer` the same queue as the other transfers of `site`.
  void setSite(Operation *transfer, const void *site) {
    sites[transfer] = site;
  }

  /// `expr`, with the range that it has and is `known` to have.
  Value emitBounded(const IndexExpr &expr, Interval known = {});
  /// An atom for `expr`, whose polynomial would hide that it lies in `range`.
  IndexExpr narrow(const IndexExpr &expr, Interval range);
  /// `scalar`, an integer or a float of the host's or a constant, as its bits.
  Value getBits(Value scalar);
  /// Calls `body` in a loop from 0 to `count`.
  void emitLoop(const IndexExpr &count,
                function_ref<void(const IndexExpr &)> body);

  /// The tile that holds each result of the stages that are in scope.
  DenseMap<Value, Value> stageTiles;
  /// See `getTileAlignment`.
  int64_t alignment = 1;

private:
  nddma::LaunchOp op;
  bool isRefused = false;
  DenseMap<const void *, unsigned> tablesTaken;
  DenseMap<std::pair<const void *, unsigned>, nddma::TableOp> tables;
  DenseMap<Operation *, const void *> sites;
};

/// Removes the work on buffers that nothing reads, and copies between buffers
/// that can be one.
void simplifyBuffers(nddma::LaunchOp launch);
/// Puts each buffer that a transfer uses in the queue of its site, and gives
/// the others places in the scratch area.
void placeBuffers(nddma::LaunchOp launch,
                  const DenseMap<Operation *, const void *> &sites);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILEDEVICE_H
