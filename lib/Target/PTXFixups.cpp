//===- PTXFixups.cpp - Around the faults of NVPTX and ptxas ---------------===//

#include "PTXFixups.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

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

/// A zero that ptxas does not know.
static llvm::Value *createHiddenZero(llvm::IRBuilder<> &builder,
                                     llvm::Type *type) {
  auto *signature =
      llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/false);
  llvm::Value *bytes = builder.CreateCall(
      llvm::InlineAsm::get(signature, "mov.u32 $0, %dynamic_smem_size;", "=r",
                           /*hasSideEffects=*/false));
  llvm::Value *zero = builder.CreateZExtOrTrunc(builder.CreateLShr(bytes, 31),
                                                type->getScalarType());
  auto *vector = llvm::dyn_cast<llvm::VectorType>(type);
  return vector ? builder.CreateVectorSplat(vector->getElementCount(), zero)
                : zero;
}

/// ptxas 13.0 fuses the high half of a product, as in a division by a constant,
/// with a 64-bit subtraction from it, and loses the carry if that takes away
/// zero. So another instruction comes between the two.
static void separateHighProducts(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  // NVPTX divides an i64 in 32 bits where it fits.
  auto quotient = m_ZExtOrSExtOrSelf(m_IDiv(m_Value(), m_ImmConstant()));
  auto highHalf = m_Shr(m_Mul(m_Value(), m_Value()), m_SpecificInt(32));
  llvm::SmallVector<llvm::Use *> uses;
  for (llvm::Instruction &sum : llvm::instructions(function)) {
    if (!sum.getType()->isIntOrIntVectorTy(64))
      continue;
    bool subtracts = sum.getOpcode() == llvm::Instruction::Sub;
    for (llvm::Use &use : sum.operands())
      if (subtracts ? match(use.get(), m_CombineOr(quotient, highHalf))
                    : sum.getOpcode() == llvm::Instruction::Add &&
                          match(use.get(), quotient))
        uses.push_back(&use);
  }
  for (llvm::Use *use : uses) {
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(use->getUser()));
    use->set(
        builder.CreateXor(*use, createHiddenZero(builder, (*use)->getType())));
  }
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
  llvm::IRBuilder<> builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
  llvm::DenseMap<llvm::Value *, llvm::Value *> hidden;
  for (llvm::Use *use : uses) {
    llvm::Value *&value = hidden[*use];
    if (!value) {
      llvm::Type *type = (*use)->getType();
      llvm::Type *bits = type->getWithNewType(builder.getInt16Ty());
      llvm::Value *zero = createHiddenZero(builder, bits);
      value = builder.CreateBitCast(
          builder.CreateXor(zero, builder.CreateBitCast(*use, bits)), type);
    }
    use->set(value);
  }
}

void mlir::sched::fixUpKernel(llvm::Function &function) {
  if (function.isDeclaration())
    return;
  pinLoads(function);
  separateHighProducts(function);
  hideNegativeHalves(function);
}
