//===- OddVectors.cpp - Vectors whose length is no power of two -----------===//

#include "OddVectors.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

static unsigned countLanes(const llvm::Value *value) {
  auto *type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type ? type->getNumElements() : 1;
}

static llvm::SmallVector<llvm::Instruction *>
findOddVectors(llvm::Function &function) {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(llvm::instructions(function)),
      [](llvm::Instruction *op) {
        return !llvm::isPowerOf2_32(countLanes(op));
      });
}

/// Cuts or pads `vector` to `lanes`.
static llvm::Value *resize(llvm::Value *vector, unsigned lanes,
                           llvm::BasicBlock::iterator before) {
  unsigned kept = std::min(lanes, countLanes(vector));
  return llvm::IRBuilder<>(before->getParent(), before)
      .CreateShuffleVector(vector,
                           llvm::createSequentialMask(0, kept, lanes - kept));
}

static void padPhi(llvm::PHINode *phi) {
  unsigned lanes = countLanes(phi), padded = llvm::bit_ceil(lanes);
  auto *wide = llvm::PHINode::Create(
      llvm::FixedVectorType::get(phi->getType()->getScalarType(), padded),
      phi->getNumIncomingValues(), "", phi->getIterator());
  for (auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks()))
    // Two edges from one block must bring the same value.
    wide->addIncoming(
        wide->getBasicBlockIndex(block) >= 0
            ? wide->getIncomingValueForBlock(block)
            : resize(value, padded, block->getTerminator()->getIterator()),
        block);
  phi->replaceAllUsesWith(
      resize(wide, lanes, phi->getParent()->getFirstInsertionPt()));
  phi->eraseFromParent();
}

void mlir::sched::padOddVectors(llvm::Function &function) {
  for (llvm::Instruction *op : findOddVectors(function))
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(op))
      padPhi(phi);

  for (llvm::Instruction *op : findOddVectors(function)) {
    if (!op->isUsedOutsideOfBlock(op->getParent()))
      continue;
    unsigned lanes = countLanes(op);
    llvm::Value *wide =
        resize(op, llvm::bit_ceil(lanes), std::next(op->getIterator()));
    for (llvm::Use &use : llvm::make_early_inc_range(op->uses()))
      if (auto *user = llvm::cast<llvm::Instruction>(use.getUser());
          user->getParent() != op->getParent())
        use.set(resize(wide, lanes, user->getIterator()));
  }
}
