//===- ForwardStores.cpp - Keep values out of private arrays --------------===//
//
// A driver would do this too, but the source is then a third as long.
// Upstream's `mem2reg` gives up on a slot that is used inside an `scf` op.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// What a block knows of one private array, by constant indices.
struct Contents {
  DenseMap<int64_t, Value> values;
  /// Stores of this block that nothing has read yet.
  DenseMap<int64_t, Operation *> unread;
};
using Arrays = DenseMap<Value, Contents>;
} // namespace

static Value getPrivateArray(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return nullptr;
  Value array = op->getOperands().end()[-2];
  return array.getDefiningOp<memref::AllocaOp>() ? array : nullptr;
}

static void forwardAccess(Operation *op, Contents &contents) {
  std::optional<int64_t> index = getConstantIntValue(
      op->getOperands().back().getDefiningOp()->getOperand(0));
  auto store = dyn_cast<memref::StoreOp>(op);
  if (!index && store) {
    contents.values.clear();
  } else if (!index) {
    contents.unread.clear();
  } else if (store) {
    contents.values[*index] = store.getValue();
    if (Operation *overwritten = std::exchange(contents.unread[*index], op))
      overwritten->erase();
  } else if (Value known = contents.values.lookup(*index)) {
    op->replaceAllUsesWith(ValueRange(known));
    op->erase();
  } else {
    contents.values[*index] = op->getResult(0);
    contents.unread.erase(*index);
  }
}

static void forwardInBlock(Block &block, Arrays arrays) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (Value array = getPrivateArray(&op)) {
      forwardAccess(&op, arrays[array]);
      continue;
    }
    if (op.getNumRegions() == 0)
      continue;
    for (auto &[array, contents] : arrays)
      contents.unread.clear();
    op.walk([&](memref::StoreOp store) { arrays.erase(store.getMemref()); });
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        forwardInBlock(inner, arrays);
  }
}

void sched::forwardStores(gpu::GPUFuncOp kernel) {
  forwardInBlock(kernel.front(), Arrays());
  for (auto array : kernel.getOps<memref::AllocaOp>())
    if (llvm::all_of(array->getUsers(), llvm::IsaPred<memref::StoreOp>))
      for (Operation *store : llvm::make_early_inc_range(array->getUsers()))
        store->erase();
}
