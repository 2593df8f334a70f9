//===- Buffers.cpp - Merging, queueing and packing the buffers of a launch ===//

#include "TileDevice.h"

#include "mlir/IR/Iterators.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::nddma;

/// The uses of `tensor` and of its views.
static SmallVector<OpOperand *> getAccesses(Value tensor) {
  SmallVector<OpOperand *> accesses;
  for (OpOperand &use : tensor.getUses())
    if (auto view = dyn_cast<ViewOp>(use.getOwner()))
      llvm::append_range(accesses, getAccesses(view));
    else
      accesses.push_back(&use);
  return accesses;
}

/// Whether `use` is the operand that its op writes without reading it.
static bool isWrite(OpOperand *use) {
  auto op = cast<MemoryEffectOpInterface>(use->getOwner());
  SmallVector<MemoryEffects::EffectInstance> effects;
  op.getEffects(effects);
  return llvm::none_of(effects, [&](auto &effect) {
    return effect.template getEffectValue<OpOperand *>() == use &&
           isa<MemoryEffects::Read>(effect.getEffect());
  });
}

static bool isLoad(OpOperand *use) {
  return isa<LoadOp, LoadNDOp>(use->getOwner());
}
static bool isStore(OpOperand *use) { return isa<StoreOp>(use->getOwner()); }

namespace {
/// The first and last ops of a block that hold some accesses.
struct Life {
  Life(Block *block, ArrayRef<OpOperand *> accesses) {
    for (OpOperand *use : accesses) {
      Operation *op = block->findAncestorOpInBlock(*use->getOwner());
      if (op && (!first || op->isBeforeInBlock(first)))
        first = op;
      if (op && (!last || last->isBeforeInBlock(op)))
        last = op;
    }
  }
  Operation *first = nullptr, *last = nullptr;
};
} // namespace

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

static void eraseDeadWork(LaunchOp launch) {
  for (bool isChanged = true; std::exchange(isChanged, false);) {
    SetVector<Operation *> writers;
    launch.walk([&](BufferOp buffer) {
      if (auto accesses = getAccesses(buffer); llvm::all_of(accesses, isWrite))
        for (OpOperand *use : accesses)
          writers.insert(use->getOwner());
    });
    isChanged = !writers.empty();
    for (Operation *writer : writers)
      writer->erase();
    launch.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op->use_empty() && !op->hasTrait<OpTrait::IsTerminator>() &&
          op != launch && (isa<RampOp>(op) || isOpTriviallyDead(op))) {
        op->erase();
        isChanged = true;
      }
    });
  }
}

/// The buffer that `tensor` starts, if it is one.
static BufferOp getWholeBuffer(Value tensor) {
  while (auto view = tensor.getDefiningOp<ViewOp>()) {
    if (view.getOffset())
      return nullptr;
    tensor = view.getSource();
  }
  return tensor.getDefiningOp<BufferOp>();
}

/// Whether the result of `op` may overwrite an operand.
static bool worksInPlace(Operation *op) {
  auto compute = dyn_cast<ComputeOp>(op);
  return isa<SelectOp>(op) ||
         (compute && compute.getFunction() <= Function::Or);
}

/// Whether the work that ends in `copy` can be done in the copy's target.
static bool canWorkInTarget(ComputeOp copy, BufferOp from, BufferOp to) {
  Block *block = copy->getBlock();
  if (from->getBlock() != block)
    return false;
  SmallVector<OpOperand *> work = getAccesses(from), others = getAccesses(to);
  llvm::erase_if(work, [&](OpOperand *use) { return use->getOwner() == copy; });
  llvm::erase_if(others,
                 [&](OpOperand *use) { return use->getOwner() == copy; });
  Life life(block, work);
  if (!life.last || copy->isBeforeInBlock(life.last))
    return false;
  // A queue has one pipe at each end.
  if (llvm::any_of(work, isLoad) &&
      (!llvm::all_of(work, isWrite) || llvm::any_of(others, isWrite) ||
       (llvm::any_of(others, isStore) && !llvm::all_of(work, isLoad))))
    return false;
  return llvm::none_of(others, [&](OpOperand *use) {
    Operation *op = block->findAncestorOpInBlock(*use->getOwner());
    if (!op || op->isBeforeInBlock(life.first) || copy->isBeforeInBlock(op))
      return false;
    return op != life.first || op != use->getOwner() || !worksInPlace(op);
  });
}

/// Whether `copy` only takes what is loaded to where it is stored from.
static bool isPassage(ComputeOp copy, BufferOp from, BufferOp to) {
  auto isOnly = [&](BufferOp buffer, auto predicate) {
    return llvm::all_of(getAccesses(buffer), [&](OpOperand *use) {
      return use->getOwner() == copy || predicate(use);
    });
  };
  return isOnly(from, isLoad) && isOnly(to, isStore) &&
         to->getBlock() == copy->getBlock();
}

/// Makes `kept` take the place of `dropped`, which is in no outer block.
static void mergeInto(BufferOp kept, BufferOp dropped) {
  if (kept->getBlock() == dropped->getBlock() && dropped->isBeforeInBlock(kept))
    kept->moveBefore(dropped);
  kept.setBytes(std::max(kept.getBytes(), dropped.getBytes()));
  Value same = kept;
  if (kept.getType() != dropped.getType()) {
    OpBuilder builder(dropped);
    same = ViewOp::create(builder, dropped.getLoc(), dropped.getType(), kept,
                          /*offset=*/nullptr);
  }
  dropped.replaceAllUsesWith(same);
  dropped.erase();
}

void sched::simplifyBuffers(LaunchOp launch) {
  eraseDeadWork(launch);
  SmallVector<ComputeOp> copies;
  launch.walk([&](ComputeOp op) {
    if (op.getFunction() == Function::Copy)
      copies.push_back(op);
  });
  for (ComputeOp copy : copies) {
    BufferOp from = getWholeBuffer(copy.getLhs());
    BufferOp to = getWholeBuffer(copy.getTarget());
    if (!from || !to || from == to)
      continue;
    if (canWorkInTarget(copy, from, to))
      mergeInto(to, from);
    else if (isPassage(copy, from, to))
      mergeInto(from, to);
    else
      continue;
    copy.erase();
  }
  eraseDeadWork(launch);
}

//===----------------------------------------------------------------------===//
// Queues
//===----------------------------------------------------------------------===//

/// `tensor`, which is a view of `root` or that itself, as a view of `newRoot`.
static Value rebase(OpBuilder &builder, Value tensor, Value root,
                    Value newRoot) {
  if (tensor == root)
    return newRoot;
  auto view = tensor.getDefiningOp<ViewOp>();
  Value source = rebase(builder, view.getSource(), root, newRoot);
  if (!view.getOffset() && source.getType() == view.getType())
    return source;
  return ViewOp::create(builder, view.getLoc(), view.getType(), source,
                        view.getOffset());
}

static void passThroughQueue(BufferOp buffer, QueueOp queue) {
  Block *block = buffer->getBlock();
  SmallVector<OpOperand *> accesses = getAccesses(buffer);
  Life life(block, accesses);
  Location loc = buffer.getLoc();
  Type type = buffer.getType();
  queue.setBytes(std::max(queue.getBytes(), buffer.getBytes()));
  if (buffer->getParentOfType<scf::ForOp>())
    queue.setBuffers(2);

  OpBuilder builder(life.first);
  Value written = AllocOp::create(builder, loc, type, queue);
  if (queue.getFlow() == Flow::Out)
    builder.setInsertionPoint(
        Life(block, llvm::filter_to_vector(accesses, isStore)).first);
  else
    builder.setInsertionPointAfter(
        Life(block, llvm::filter_to_vector(accesses, isLoad)).last);
  EnqueueOp::create(builder, loc, queue, written);
  auto read = DequeueOp::create(builder, loc, type, queue);
  builder.setInsertionPointAfter(life.last->isBeforeInBlock(read) ? read
                                                                  : life.last);
  FreeOp::create(builder, loc, queue, read);

  for (OpOperand *use : accesses) {
    bool isRead =
        read->isBeforeInBlock(block->findAncestorOpInBlock(*use->getOwner()));
    builder.setInsertionPoint(use->getOwner());
    use->set(rebase(builder, use->get(), buffer, isRead ? read : written));
  }
}

//===----------------------------------------------------------------------===//
// The scratch area
//===----------------------------------------------------------------------===//

/// Gives each buffer the lowest place that is free for all of its life.
static void packScratch(LaunchOp launch) {
  DenseMap<Operation *, std::pair<int64_t, int64_t>> times;
  int64_t now = 0;
  launch.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      times[op].first = now++;
    times[op].second = now++;
  });

  struct Tenant {
    BufferOp buffer;
    int64_t begin, end;
  };
  SmallVector<Tenant> tenants, present;
  launch.walk([&](BufferOp buffer) {
    Life life(buffer->getBlock(), getAccesses(buffer));
    tenants.push_back(
        {buffer, times[life.first].first, times[life.last].second});
  });
  llvm::sort(tenants, [&](const Tenant &a, const Tenant &b) {
    return std::pair(a.begin, times[a.buffer]) <
           std::pair(b.begin, times[b.buffer]);
  });
  for (Tenant tenant : tenants) {
    llvm::erase_if(present,
                   [&](Tenant other) { return other.end < tenant.begin; });
    uint64_t offset = 0;
    Tenant *next = present.begin();
    for (; next != present.end() &&
           next->buffer.getOffset() < offset + tenant.buffer.getBytes();
         ++next)
      offset = next->buffer.getOffset() + next->buffer.getBytes();
    tenant.buffer.setOffset(offset);
    present.insert(next, tenant);
  }
}

void sched::placeBuffers(LaunchOp launch,
                         const DenseMap<Operation *, const void *> &sites) {
  SmallVector<BufferOp> buffers;
  launch.walk([&](BufferOp buffer) { buffers.push_back(buffer); });
  std::map<std::pair<const void *, Flow>, QueueOp> queues;
  auto builder = OpBuilder::atBlockBegin(launch.getBody());
  for (BufferOp buffer : buffers) {
    SmallVector<OpOperand *> accesses = getAccesses(buffer);
    OpOperand **load = llvm::find_if(accesses, isLoad);
    OpOperand **store = llvm::find_if(accesses, isStore);
    if (load == accesses.end() && store == accesses.end())
      continue;
    Flow flow = store == accesses.end()  ? Flow::In
                : load == accesses.end() ? Flow::Out
                                         : Flow::Through;
    Operation *transfer = (*(flow == Flow::Out ? store : load))->getOwner();
    QueueOp &queue = queues[{sites.at(transfer), flow}];
    if (!queue) {
      queue = QueueOp::create(builder, buffer.getLoc(), flow, 0, 1);
      builder.setInsertionPointAfter(queue);
    }
    passThroughQueue(buffer, queue);
  }
  eraseDeadWork(launch);
  packScratch(launch);
}
