//===- VectorFixups.cpp - Around the gaps in LLVM's back ends -------------===//

#include "VectorFixups.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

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

/// A vector whose length is no power of two would go from one block to another
/// one element at a time.
static void padOddVectors(llvm::Function &function) {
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

/// x86 ignores that a store is non-temporal if it is one of half floats.
static void streamHalvesAsWords(llvm::StoreInst &store) {
  llvm::Value *value = store.getValueOperand();
  unsigned lanes = countLanes(value);
  if (lanes % 2 != 0 || !value->getType()->getScalarType()->is16bitFPTy() ||
      !store.hasMetadata(llvm::LLVMContext::MD_nontemporal))
    return;
  llvm::IRBuilder<> builder(&store);
  auto *words = llvm::FixedVectorType::get(builder.getFloatTy(), lanes / 2);
  // Without the fence, the cast would be folded into the store.
  store.setOperand(0, builder.CreateArithmeticFence(
                          builder.CreateBitCast(value, words), words));
}

/// Narrowing to bf16 keeps the upper halves of words. AVX-512 takes those of
/// two registers in one shuffle, where it would shift and narrow each.
static void shuffleUpperHalves(llvm::Instruction &op) {
  using namespace llvm::PatternMatch;
  llvm::Value *words = nullptr;
  unsigned lanes = countLanes(&op);
  if (lanes % 32 != 0 || op.getType()->getScalarSizeInBits() != 16 ||
      !match(&op, m_Trunc(m_LShr(m_Value(words), m_SpecificInt(16)))) ||
      words->getType()->getScalarSizeInBits() != 32)
    return;
  llvm::IRBuilder<> builder(&op);
  llvm::Value *halves = builder.CreateBitCast(
      words, llvm::FixedVectorType::get(builder.getInt16Ty(), lanes * 2));
  op.replaceAllUsesWith(
      builder.CreateShuffleVector(halves, llvm::createStrideMask(1, 2, lanes)));
}

/// x86 doubles by adding a value to itself, and if that is a shuffle, its
/// legalizer may never finish.
static void doubleBeforeShuffling(llvm::Instruction &op) {
  using namespace llvm::PatternMatch;
  llvm::Value *lhs = nullptr, *rhs = nullptr;
  llvm::ArrayRef<int> mask;
  if (!match(&op, m_Shl(m_Shuffle(m_Value(lhs), m_Value(rhs), m_Mask(mask)),
                        m_SpecificInt(1))))
    return;
  llvm::IRBuilder<> builder(&op);
  lhs = builder.CreateShl(lhs, 1);
  rhs = builder.CreateShl(rhs, 1);
  op.replaceAllUsesWith(builder.CreateShuffleVector(lhs, rhs, mask));
}

void mlir::sched::fixUpVectors(llvm::Function &function) {
  for (llvm::Instruction &op : llvm::instructions(function)) {
    doubleBeforeShuffling(op);
    shuffleUpperHalves(op);
    if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&op))
      streamHalvesAsWords(*store);
  }
  padOddVectors(function);
}
