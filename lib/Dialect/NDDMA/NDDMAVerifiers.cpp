//===- NDDMAVerifiers.cpp - The rules of launches, memory and queues ------===//

#include "Checker.h"

#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::nddma;

static LogicalResult verifyElement(function_ref<InFlightDiagnostic()> emitError,
                                   Type element) {
  if (isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
      (element.isInteger() && !element.isSignedInteger() &&
       llvm::is_contained({8U, 16U, 32U, 64U},
                          element.getIntOrFloatBitWidth())))
    return success();
  return emitError() << "the device has no tensors of " << element;
}

LogicalResult GlobalType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 Type elementType) {
  return verifyElement(emitError, elementType);
}

LogicalResult LocalType::verify(function_ref<InFlightDiagnostic()> emitError,
                                Type elementType) {
  return verifyElement(emitError, elementType);
}

//===----------------------------------------------------------------------===//
// Launches and memory
//===----------------------------------------------------------------------===//

static void checkAttribute(Checker &check, IntegerAttr number, StringRef name,
                           Bounds allowed) {
  check.requireWithin({number.getInt(), number.getInt()}, name, allowed);
}

static void checkSize(Checker &check, IntegerAttr bytes) {
  checkAttribute(check, bytes, "the size", {1, kUnifiedBufferBytes});
}

LogicalResult LaunchOp::verifyRegions() {
  Checker check(*this);
  check.require(!(*this)->getParentOfType<LaunchOp>(),
                "cannot be inside another launch");
  check.anyNumber(getCores(), "the number of cores", {0, INT64_MAX});

  // The scratch area is one buffer, and so is the tables' work area.
  int64_t tables = llvm::range_size(getOps<TableOp>());
  int64_t buffers = tables + (tables > 0) + (getScratchBytes() > 0);
  for (QueueOp queue : getOps<QueueOp>())
    buffers += queue.getBuffersAttr().getInt();
  check.require(buffers <= kMaxBuffers, "takes " + Twine(buffers) +
                                            " buffers, and the limit is " +
                                            Twine(kMaxBuffers));
  int64_t bytes = getBufferBytes();
  check.require(bytes <= kUnifiedBufferBytes,
                "takes " + Twine(bytes) +
                    " bytes of the unified buffer, and the limit is " +
                    Twine(kUnifiedBufferBytes));
  return check.getResult();
}

LogicalResult CoreIndexOp::verify() {
  Checker check(*this);
  check.requireLaunch();
  return check.getResult();
}

LogicalResult BoundedOp::verify() {
  Checker check(*this);
  Bounds stated = {getLeastAttr().getInt(), getMostAttr().getInt(),
                   static_cast<int64_t>(getMultipleOf())};
  check.require(llvm::divideCeilSigned(stated.least, stated.multipleOf) <=
                    llvm::divideFloorSigned(stated.most, stated.multipleOf),
                "states bounds that no number has");
  if (auto known = check.findBounds(getValue()); known && known->isConstant())
    check.requireWithin(*known, "the value", stated);
  return check.getResult();
}

LogicalResult GlobalOp::verify() {
  Checker check(*this);
  check.requireLaunch();
  MemRefType memref = getMemref().getType();
  check.require(memref.isLastDimUnitStride(), "needs a memref of stride 1");
  Type from = memref.getElementType(), to = getType().getElementType();
  DataLayout layout;
  check.require(from.isIntOrIndexOrFloat() &&
                    layout.getTypeSize(from) == layout.getTypeSize(to),
                "cannot change the size of an element");
  return check.getResult();
}

LogicalResult BufferOp::verify() {
  Checker check(*this);
  check.requireLaunch();
  checkSize(check, getBytesAttr());
  checkAttribute(check, getOffsetAttr(), "the offset",
                 {0, kUnifiedBufferBytes, kBlockBytes});
  return check.getResult();
}

LogicalResult ViewOp::verify() {
  Checker check(*this);
  Place source = check.place(getSource(), "the source", Access::View);
  int64_t bytes = getElementBytes(getSource());
  if (getOffset())
    check.number(getOffset(), "the offset",
                 {0, source.room / bytes - 1, kBlockBytes / bytes});
  return check.getResult();
}

LogicalResult TableOp::verify() {
  Checker check(*this);
  checkSize(check, getBytesAttr());
  return check.getResult();
}

//===----------------------------------------------------------------------===//
// Queues
//===----------------------------------------------------------------------===//

LogicalResult QueueOp::verify() {
  Checker check(*this);
  checkSize(check, getBytesAttr());
  checkAttribute(check, getBuffersAttr(), "the number of buffers",
                 {1, kMaxBuffers});
  return check.getResult();
}

static LogicalResult verifyTake(Operation *op, Value queue) {
  Checker check(op);
  check.getOwner<QueueOp>(queue);
  return check.getResult();
}

LogicalResult AllocOp::verify() { return verifyTake(*this, getQueue()); }
LogicalResult DequeueOp::verify() { return verifyTake(*this, getQueue()); }

template <typename... TakeOps>
static LogicalResult verifyGive(Operation *op, Value queue, Value tensor,
                                StringRef origin) {
  Checker check(op);
  Operation *owner = check.place(tensor, "the tensor", Access::View).owner;
  check.require(isa_and_present<TakeOps...>(owner) &&
                    owner->getOperand(0) == queue,
                "the tensor must be " + origin + " from the same queue");
  return check.getResult();
}

LogicalResult EnqueueOp::verify() {
  return verifyGive<AllocOp>(*this, getQueue(), getTensor(), "allocated");
}

LogicalResult FreeOp::verify() {
  return verifyGive<AllocOp, DequeueOp>(*this, getQueue(), getTensor(),
                                        "allocated or dequeued");
}
