//===- TileLayout.cpp - Tiles in a unified buffer -------------------------===//

#include "Transforms/TileLayout.h"

#include "Transforms/Accesses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

int64_t sched::getTileAlignment(ArrayRef<StageOp> stages) {
  int64_t narrowest = 8;
  auto add = [&](Value tensor) {
    // A position may be kept in 32 bits.
    Type element = getElementTypeOrSelf(tensor);
    narrowest =
        std::min(narrowest, element.isIndex() ? 4 : getByteWidth(element));
  };
  for (StageOp stage : stages) {
    for (ReadOp read : stage.getReads())
      if (!llvm::is_contained(stages, read.getProducer()))
        add(read.getSource());
    if (isStored(stage, stages))
      llvm::for_each(stage.getResults(), add);
  }
  return nddma::kBlockBytes / narrowest;
}

bool sched::isStored(StageOp stage, ArrayRef<StageOp> launch) {
  return stage.isOutput() || stage == launch.back() ||
         stage.getScope() == Scope::Global ||
         llvm::any_of(stage.getReadsOfResults(), [&](ReadOp read) {
           return !llvm::is_contained(launch, read.getStage());
         });
}

std::optional<nddma::Function> sched::getTileReduction(Region &merge) {
  using Result = std::optional<nddma::Function>;
  Block &block = merge.front();
  Operation &op = block.front();
  if (block.getOperations().size() != 2 || block.getNumArguments() != 2 ||
      !llvm::equal(op.getResults(), block.back().getOperands()) ||
      !std::ranges::is_permutation(llvm::to_vector(op.getOperands()),
                                   SmallVector<Value>(block.getArguments())))
    return std::nullopt;
  Type type = op.getResult(0).getType();
  auto only = [](bool condition, nddma::Function function) {
    return [=](auto) { return condition ? Result(function) : std::nullopt; };
  };
  // Booleans are 0 and 1.
  bool isBool = type.isInteger(1);
  Result function =
      llvm::TypeSwitch<Operation *, Result>(&op)
          .Case<arith::AddFOp, arith::AddIOp>(only(true, nddma::Function::Add))
          .Case<arith::MaximumFOp, arith::MaxSIOp>(
              only(!isBool, nddma::Function::Max))
          .Case<arith::MinimumFOp, arith::MinSIOp>(
              only(!isBool, nddma::Function::Min))
          .Case<arith::OrIOp>(only(isBool, nddma::Function::Max))
          .Case<arith::AndIOp>(only(isBool, nddma::Function::Min))
          .Default(only(false, nddma::Function::Add));
  return function && nddma::hasReduction(*function, type) ? function
                                                          : std::nullopt;
}
