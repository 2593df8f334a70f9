//===- KernelPrinter.h - Print one launch as Ascend C -----------*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_ASCENDC_KERNELPRINTER_H
#define SCHED_LIB_TARGET_ASCENDC_KERNELPRINTER_H

#include "Code.h"

#include "Dialect/NDDMA/NDDMAOps.h"
#include "Target/AscendC.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::sched::ascendc {

class KernelPrinter {
public:
  explicit KernelPrinter(nddma::LaunchOp launch) : launch(launch) {}

  FailureOr<AscendKernel> print(StringRef name);

private:
  // Kernel.cpp
  void countUse(Value value);
  void printSignature(StringRef name, ArrayRef<Value> arguments);
  void printSetup();
  LogicalResult printBlock(Block &block);
  LogicalResult printFor(scf::ForOp loop);
  LogicalResult printIf(scf::IfOp branch);
  void assign(ValueRange variables, ValueRange sources);

  /// Gives `value` a variable of its own, and returns that one's name.
  std::string name(Value value, StringRef stem);
  void declare(Value value, StringRef stem, const Twine &initializer);
  /// Writes `expr` where `value` is used, or else declares it here.
  void define(Value value, Expr expr);
  Expr get(Value value) const;
  std::string text(Value value) const { return get(value).text; }

  // Scalars.cpp
  /// Returns the result of an `arith` op, if a core can compute it.
  std::optional<Expr> getArithmetic(Operation *op) const;
  std::optional<Expr> getBinary(Operation *op) const;
  Expr getUnsigned(Value value) const;

  // Calls.cpp
  LogicalResult printCall(Operation *op);
  void print(nddma::GlobalOp op);
  void print(nddma::BufferOp op);
  void print(nddma::ViewOp op);
  void print(nddma::LoadOp op);
  void print(nddma::StoreOp op);
  void print(nddma::LoadNDOp op);
  void print(nddma::LoadScalarsOp op);
  void print(nddma::FillOp op);
  void print(nddma::ComputeOp op);
  void print(nddma::CastOp op);
  void print(nddma::CompareOp op);
  void print(nddma::SelectOp op);
  void print(nddma::ReduceOp op);
  void print(nddma::BroadcastOp op);
  void print(nddma::FirstOp op);
  void print(nddma::RampOp op);
  void print(nddma::TransposeOp op);
  void print(nddma::GatherOp op);
  template <typename CopyOp>
  void printRows(CopyOp op, std::string to, std::string from,
                 StringRef direction, ArrayRef<std::string> padding);
  void printConfiguration(nddma::ComputeOp op);
  std::string at(Value tensor, Value offset) const;
  std::string getElement(Value scalar, Value tensor) const;
  std::string getArray(ValueRange numbers, StringRef type) const;
  std::string declareShape(StringRef stem, ValueRange sizes);

  nddma::LaunchOp launch;
  Code code;
  DenseMap<Value, Expr> values;
  /// Counts only the uses that are printed.
  llvm::MapVector<Value, unsigned> uses;
  /// The first `nddma.global` of each memref and type, which all others share.
  DenseMap<std::pair<Value, Type>, Value> globals;
  llvm::StringSet<> configurations;
  size_t loopDepth = 0;
};

/// Returns the number that `value` gives bounds to, or itself.
Value skipBounds(Value value);

} // namespace mlir::sched::ascendc

#endif // SCHED_LIB_TARGET_ASCENDC_KERNELPRINTER_H
