//===- Writer.h - One kernel as EmitC ---------------------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_KERNELSTOOPENCL_WRITER_H
#define SCHED_LIB_CONVERSION_KERNELSTOOPENCL_WRITER_H

#include "Conversion/Kernels.h"
#include "Target/Target.h"

#include "mlir/Dialect/EmitC/IR/EmitC.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::sched {

/// Folds ops with one use into `emitc.expression` ops of a readable length.
/// Those in `pinned` stay where they are.
void formExpressions(emitc::FuncOp func, const DenseSet<Operation *> &pinned);

/// Writes an `emitc.func` beside a legalized kernel. Integers are unsigned, so
/// that they wrap, and are cast where an op reads their sign.
class OpenCLWriter {
public:
  /// Adds to `preamble` the pragmas and functions that the kernel needs.
  OpenCLWriter(gpu::GPUFuncOp kernel, const Target &target,
               SetVector<StringRef> &preamble)
      : kernel(kernel), target(target), preamble(preamble),
        b(kernel.getLoc(), kernel) {}

  LogicalResult write();

private:
  // Writer.cpp: types, values, memory and control flow.
  std::string getTypeName(Type type, bool isSigned = false);
  Type getCType(Type type, bool isSigned = false);
  Value literal(const Twine &text, Type type);
  Value spell(Attribute constant, bool isSigned);
  /// The C value of `value`, in its own type or the signed one.
  Value read(Value value, bool isSigned = false);
  Value castTo(Value value, Type type);
  Value call(const Twine &callee, ValueRange operands, Type result);
  /// A call that has effects, or that all threads must make together.
  Value callInPlace(const Twine &callee, ValueRange operands, Type result);
  Value subscript(Value view, ValueRange indices);
  SmallVector<Value> declare(ValueRange values);
  void assign(ValueRange variables, ValueRange values);

  void declareView(Value view, const Twine &name, const Twine &qualifiers,
                   const Twine &address, ValueRange operands);
  void declareGlobal(Value buffer, unsigned number, Block &body);
  void declareLocal(Value buffer, unsigned number);
  LogicalResult writeBlock(Block &block, ValueRange variables = {});
  LogicalResult writeIf(scf::IfOp op);
  LogicalResult writeFor(scf::ForOp op);
  LogicalResult writeWhile(scf::WhileOp op);
  LogicalResult writeOp(Operation *op);

  // Operators.cpp: the ops that are one expression. Each returns null for an op
  // that is not its own.
  Value writeArithmetic(Operation *op);
  Value writeComparison(Operation *op);
  Value writeConversion(Operation *op);
  Value writeFunction(Operation *op);
  Value writeThreadOp(Operation *op);
  Value callOn(const Twine &callee, Operation *op, bool isSigned = false);
  template <typename COp>
  Value applyOperator(Operation *op, bool isSigned = false);

  gpu::GPUFuncOp kernel;
  const Target &target;
  SetVector<StringRef> &preamble;
  ImplicitLocOpBuilder b;
  /// A value's C value, or the variable that holds it.
  DenseMap<Value, Value> values;
  DenseSet<Operation *> pinned;
  bool exchangesGlobal = false;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_KERNELSTOOPENCL_WRITER_H
