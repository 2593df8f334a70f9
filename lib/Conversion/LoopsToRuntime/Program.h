//===- Program.h - A function on its way into a library ---------*- C++ -*-===//
//
// The steps of `convert-loops-to-runtime`, and what they hand each other.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_CONVERSION_LOOPSTORUNTIME_PROGRAM_H
#define SCHED_LIB_CONVERSION_LOOPSTORUNTIME_PROGRAM_H

#include "Target/Target.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <array>

namespace mlir::sched {

/// The part of a GPU launch that does not depend on sizes.
struct Kernel {
  std::string name;
  std::array<int64_t, 3> block = {1, 1, 1};
  std::array<int64_t, 3> cluster = {1, 1, 1};
  int64_t dynamicSharedBytes = 0;
  bool startsEarly = false;
  int64_t workgroupBytes = 0;
  /// Vulkan and OpenCL: `SchedKernel::parameters`.
  SmallVector<int64_t> parameters = {};
};

/// What the runtime is told about one public function.
struct Program {
  Location loc;
  /// The name and type in the IR.
  StringAttr name;
  FunctionType type;
  /// The name in C. Internal symbols add a suffix that has a dot.
  std::string symbol;

  LLVM::LLVMFuncOp plan = {};
  LLVM::LLVMFuncOp run = {};
  int64_t zeroedBytes = 0;
  /// The bytes of each constant tensor.
  SmallVector<StringAttr> constants = {};
  SmallVector<Kernel> kernels = {};
  /// Vulkan and OpenCL: the optional features that the kernels use.
  bool usesFloat64 = false;
  bool usesSubgroups = false;
};

/// Returns a C identifier for each of `names`. With the suffixes of the entry
/// points, none collides with another, with `taken` or with a name of C's.
SmallVector<std::string> chooseSymbols(ArrayRef<StringRef> names,
                                       ArrayRef<StringRef> taken);

/// Checks that `func` is materialized and has a signature that C can call.
LogicalResult verifyMaterialized(func::FuncOp func, const Target &target);

/// Adds the `plan` and `run` functions of `func` to its module. The launches
/// are still inside `run`.
LogicalResult buildHostCode(func::FuncOp func, Program &program,
                            const LLVMTypeConverter &converter);

/// Moves each launch in `program.run` into a kernel, and calls the runtime in
/// its place.
LogicalResult outlineLaunches(Program &program, const Target &target,
                              const LLVMTypeConverter &converter);

/// Adds the tables that describe `programs`, and their entry points.
void buildInterface(ModuleOp module, ArrayRef<Program> programs,
                    const Target &target);

//===----------------------------------------------------------------------===//
// Shared by the steps
//===----------------------------------------------------------------------===//

/// Whether `op`, among host code, starts a kernel.
bool isLaunch(Operation *op);

/// Returns a constant tensor's elements as they lie in memory.
FailureOr<StringAttr> getConstantBytes(arith::ConstantOp constant);

/// Returns `root`'s transitive callees and globals among the ops of `module`.
SetVector<Operation *> findUsedSymbols(Operation *root, SymbolTable &module);

/// Shorthands for the LLVM dialect.
class HostBuilder : public ImplicitLocOpBuilder {
public:
  explicit HostBuilder(Location loc)
      : ImplicitLocOpBuilder(loc, loc.getContext()),
        ptr(LLVM::LLVMPointerType::get(loc.getContext())), i64(getI64Type()) {}

  /// Adds a function to `parent` and moves into it. A null `result` is void.
  LLVM::LLVMFuncOp beginFunction(Block *parent, const Twine &name, Type result,
                                 ArrayRef<Type> arguments,
                                 LLVM::Linkage linkage);

  /// Calls the runtime's function `name`, which is declared on first use.
  Value callRuntime(StringRef name, Type result, ValueRange arguments);

  /// Returns `bytes` as a constant at the end of the module.
  LLVM::GlobalOp defineBytes(const Twine &name, StringRef bytes,
                             uint64_t alignment = 1);

  /// Returns stack memory of the current function.
  Value allocate(Type type);

  /// Returns a stack array that holds `pointers`.
  Value pointerArray(ValueRange pointers);

  /// Returns `memory`, the address of a first element, as a memref.
  Value makeMemRef(const LLVMTypeConverter &converter, MemRefType type,
                   Value memory, ValueRange sizes, ValueRange strides);

  Value loadElement(Type type, Value array, int64_t index);
  void storeElement(Value value, Value array, int64_t index);
  Value offsetBytes(Value pointer, Value bytes);
  Value constant(int64_t value);
  Value null();
  Value toI64(Value index);
  Value toIndex(Value integer);
  /// Changes the type of `value` across the conversion to LLVM.
  Value reinterpret(Type type, Value value);
  ModuleOp getModule();

  const Type ptr;
  const Type i64;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LOOPSTORUNTIME_PROGRAM_H
