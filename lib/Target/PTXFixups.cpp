//===- PTXFixups.cpp - Around the faults of NVPTX and ptxas ---------------===//

#include "PTXFixups.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

/// NVPTX sinks a plain load to its use, and so behind the wait for another.
/// Nothing sinks past an empty statement that claims to write memory.
static void pinLoads(llvm::Function &function) {
  auto *type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(function.getContext()),
                              /*isVarArg=*/false);
  auto *fence =
      llvm::InlineAsm::get(type, "", "~{memory}", /*hasSideEffects=*/true);
  for (llvm::BasicBlock &block : function)
    if (llvm::succ_size(&block) > 1 &&
        llvm::any_of(block, llvm::IsaPred<llvm::LoadInst>))
      llvm::CallInst::Create(fence, "", block.getTerminator()->getIterator());
}

static bool hasNegativeHalf(llvm::Constant *constant) {
  if (auto *number = llvm::dyn_cast<llvm::ConstantFP>(constant))
    return number->isNegative();
  auto *type = llvm::dyn_cast<llvm::FixedVectorType>(constant->getType());
  return type &&
         llvm::any_of(llvm::seq(type->getNumElements()), [&](unsigned lane) {
           return hasNegativeHalf(constant->getAggregateElement(lane));
         });
}

/// ptxas 13.0 takes a negative f16 or bf16 constant for the negation of a
/// positive one, and can lose the negation when it packs two halves. So such
/// constants are made from a zero that it does not know.
static void hideNegativeHalves(llvm::Function &function) {
  llvm::SmallVector<llvm::Use *> uses;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    for (llvm::Use &use : instruction.operands())
      if (auto *constant = llvm::dyn_cast<llvm::Constant>(use);
          constant && use->getType()->getScalarType()->is16bitFPTy() &&
          hasNegativeHalf(constant))
        uses.push_back(&use);
  if (uses.empty())
    return;

  llvm::IRBuilder<> builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value *bytes = builder.CreateCall(llvm::InlineAsm::get(
      llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/false),
      "mov.u32 $0, %dynamic_smem_size;", "=r",
      /*hasSideEffects=*/false));
  llvm::Value *zero =
      builder.CreateTrunc(builder.CreateLShr(bytes, 31), builder.getInt16Ty());
  llvm::DenseMap<llvm::Value *, llvm::Value *> hidden;
  for (llvm::Use *use : uses) {
    llvm::Value *&value = hidden[*use];
    if (!value) {
      llvm::Type *type = (*use)->getType();
      llvm::Value *zeros = zero;
      if (auto *vector = llvm::dyn_cast<llvm::VectorType>(type))
        zeros = builder.CreateVectorSplat(vector->getElementCount(), zero);
      llvm::Value *bits = builder.CreateBitCast(*use, zeros->getType());
      value = builder.CreateBitCast(builder.CreateXor(zeros, bits), type);
    }
    use->set(value);
  }
}

void mlir::sched::fixUpKernel(llvm::Function &function) {
  pinLoads(function);
  hideNegativeHalves(function);
}
