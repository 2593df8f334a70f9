//===- PTXFixups.cpp - Around the faults of NVPTX and ptxas ---------------===//

#include "PTXFixups.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

/// NVPTX sinks a plain load to its use, and so behind the wait for another.
/// Nothing sinks past an empty statement that claims to write memory.
static void pinLoads(Function &function) {
  auto *type = FunctionType::get(Type::getVoidTy(function.getContext()),
                                 /*isVarArg=*/false);
  auto *fence = InlineAsm::get(type, "", "~{memory}", /*hasSideEffects=*/true);
  for (BasicBlock &block : function)
    if (succ_size(&block) > 1 && any_of(block, IsaPred<LoadInst>))
      CallInst::Create(fence, "", block.getTerminator()->getIterator());
}

static bool hasNegativeHalf(Constant *constant) {
  if (auto *number = dyn_cast<ConstantFP>(constant))
    return number->isNegative();
  auto *type = dyn_cast<FixedVectorType>(constant->getType());
  return type && any_of(seq(type->getNumElements()), [&](unsigned lane) {
           return hasNegativeHalf(constant->getAggregateElement(lane));
         });
}

/// ptxas 13.0 takes a negative f16 or bf16 constant for the negation of a
/// positive one, and can lose the negation when it packs two halves. So such
/// constants are made from a zero that it does not know.
static void hideNegativeHalves(Function &function) {
  SmallVector<Use *> uses;
  for (Instruction &instruction : instructions(function))
    for (Use &use : instruction.operands())
      if (auto *constant = dyn_cast<Constant>(use);
          constant && use->getType()->getScalarType()->is16bitFPTy() &&
          hasNegativeHalf(constant))
        uses.push_back(&use);
  if (uses.empty())
    return;

  IRBuilder<> builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
  Value *bytes = builder.CreateCall(InlineAsm::get(
      FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/false),
      "mov.u32 $0, %dynamic_smem_size;", "=r",
      /*hasSideEffects=*/false));
  Value *zero =
      builder.CreateTrunc(builder.CreateLShr(bytes, 31), builder.getInt16Ty());
  DenseMap<Value *, Value *> hidden;
  for (Use *use : uses) {
    Value *&value = hidden[*use];
    if (!value) {
      Type *type = (*use)->getType();
      Value *zeros = zero;
      if (auto *vector = dyn_cast<VectorType>(type))
        zeros = builder.CreateVectorSplat(vector->getElementCount(), zero);
      Value *bits = builder.CreateBitCast(*use, zeros->getType());
      value = builder.CreateBitCast(builder.CreateXor(zeros, bits), type);
    }
    use->set(value);
  }
}

void mlir::sched::fixUpKernel(Function &function) {
  pinLoads(function);
  hideNegativeHalves(function);
}
