//===- NDDMADialect.cpp - Registration and accessors of the nddma dialect -===//

#include "Dialect/NDDMA/NDDMAOps.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::nddma;

#include "Dialect/NDDMA/NDDMADialect.cpp.inc"
#include "Dialect/NDDMA/NDDMAEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/NDDMA/NDDMATypes.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/NDDMA/NDDMAOps.cpp.inc"

void NDDMADialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/NDDMA/NDDMATypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/NDDMA/NDDMAOps.cpp.inc"
      >();
}

Type nddma::getElementType(Value local) {
  return cast<LocalType>(local.getType()).getElementType();
}

int64_t nddma::getElementBytes(Value local) {
  return getElementType(local).getIntOrFloatBitWidth() / 8;
}

Value nddma::getViewed(Value local) {
  while (auto view = local.getDefiningOp<ViewOp>())
    local = view.getSource();
  return local;
}

int64_t LaunchOp::getScratchBytes() {
  uint64_t end = 0;
  walk([&](BufferOp buffer) {
    end = std::max(end, buffer.getOffset() + buffer.getBytes());
  });
  return static_cast<int64_t>(llvm::alignTo(end, kBlockBytes));
}

int64_t LaunchOp::getBufferBytes() {
  uint64_t bytes = getOps<TableOp>().empty() ? 0 : kTableWorkBytes;
  for (TableOp table : getOps<TableOp>())
    bytes += llvm::alignTo(table.getBytes(), kBlockBytes);
  for (QueueOp queue : getOps<QueueOp>())
    bytes += llvm::alignTo(queue.getBytes(), kBlockBytes) * queue.getBuffers();
  return static_cast<int64_t>(bytes) + getScratchBytes();
}
