//===- Outliner.h - Outline launches into kernels ---------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_LOOPSTORUNTIME_OUTLINER_H
#define SCHED_LIB_CONVERSION_LOOPSTORUNTIME_OUTLINER_H

#include "Program.h"

#include "Target/AscendC.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::sched {

/// A function that holds the body of a launch.
struct Outlined {
  LLVM::LLVMFuncOp func;
  /// The host's value for each argument that the body captured.
  SmallVector<Value> captures = {};
  /// The accesses to memory that it only reads, and that it only writes.
  DenseSet<Operation *> inputReads = {}, resultWrites = {};
};

/// Makes a finished CUDA kernel wait by itself for the kernel before it in the
/// stream, unless that would slow it down. Returns whether it did. One that
/// `leavesRoom` also lets the next kernel start at once.
bool startEarly(const Outlined &kernel, bool leavesRoom);

/// Makes kernels of the launches of one program.
class Outliner {
public:
  Outliner(Program &program, const Target &target,
           const LLVMTypeConverter &converter)
      : program(program), target(target), converter(converter), b(program.loc),
        module(program.run->getParentOfType<ModuleOp>()) {}

  LogicalResult outlineGPU(gpu::LaunchOp launch);
  LogicalResult outlineKhronos(gpu::LaunchOp launch);
  LogicalResult outlineCPU(Operation *launch);
  LogicalResult outlineAscend(nddma::LaunchOp launch);

private:
  // Outliner.cpp
  Outlined beginKernel(Block *parent, Region &body, LLVM::Linkage linkage);
  Value import(Value value, Outlined &kernel, IRMapping &imported);
  Value addArgument(Outlined &kernel, Type type);
  void finishKernel(Outlined &kernel);
  SmallVector<Value> getHostValues(const Outlined &kernel);

  // CPULaunch.cpp
  std::pair<Value, Value> makeTask(LLVM::LLVMFuncOp kernel,
                                   ValueRange captures);

  // GPULaunch.cpp
  FailureOr<Kernel> getGeometry(gpu::LaunchOp launch);
  void replaceIds(gpu::LaunchOp launch, const Kernel &geometry);
  FailureOr<SmallVector<int64_t>> layOutWorkgroup(gpu::LaunchOp launch,
                                                  Kernel &geometry);
  LogicalResult placeWorkgroupBuffers(gpu::LaunchOp launch, Kernel &geometry);
  Block *getDeviceBlock();
  void callLauncher(StringRef launcher, gpu::LaunchOp launch, Kernel geometry,
                    ValueRange arguments);

  Program &program;
  const Target &target;
  const LLVMTypeConverter &converter;
  HostBuilder b;
  ModuleOp module;
  gpu::GPUModuleOp deviceModule;
  int64_t numKernels = 0;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LOOPSTORUNTIME_OUTLINER_H
