//===- AscendLaunch.cpp - Outline nddma.launch as Ascend C ----------------===//

#include "Outliner.h"

#include "Dialect/NDDMA/NDDMAOps.h"
#include "Target/AscendC.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"

using namespace mlir;
using namespace mlir::sched;

LogicalResult Outliner::outlineAscend(nddma::LaunchOp launch) {
  if (int64_t bytes = launch.getBufferBytes(); bytes > target.workgroupBytes)
    return launch.emitError() << "this launch needs " << bytes
                              << " bytes of unified buffer, but the target has "
                              << target.workgroupBytes;
  // No function of the user's has this prefix in C.
  std::string name =
      "sched_" + program.symbol + "_kernel" + std::to_string(numKernels++);
  FailureOr<AscendKernel> kernel = printAscendKernel(launch, name);
  if (failed(kernel))
    return failure();

  b.setLoc(launch.getLoc());
  b.setInsertionPoint(launch);
  SmallVector<Value> arguments;
  for (Value value : kernel->arguments) {
    Value argument =
        b.reinterpret(converter.convertType(value.getType()), value);
    if (auto memref = dyn_cast<MemRefType>(value.getType()))
      argument = MemRefDescriptor(argument).bufferPtr(b, b.getLoc(), converter,
                                                      memref);
    arguments.push_back(argument);
  }

  b.setInsertionPointToEnd(module.getBody());
  auto callee = LLVM::LLVMFuncOp::create(
      b, name,
      LLVM::LLVMFunctionType::get(
          b.getType<LLVM::LLVMVoidType>(),
          llvm::to_vector(ValueRange(arguments).getTypes())));
  // The attribute prints itself quoted and escaped, so it stays in the comment.
  std::string definition;
  llvm::raw_string_ostream(definition)
      << "// Launched by " << program.name << ".\n"
      << kernel->definition;
  callee->setAttr(kAscendCAttrName, b.getStringAttr(definition));
  // C++ expects its callers to extend what is narrower than an int.
  for (auto [index, type] : llvm::enumerate(callee.getArgumentTypes()))
    if (type.isInteger() && type.getIntOrFloatBitWidth() < 32)
      callee.setArgAttr(index,
                        type.isInteger(1)
                            ? LLVM::LLVMDialect::getZExtAttrName()
                            : LLVM::LLVMDialect::getSExtAttrName(),
                        b.getUnitAttr());

  b.setInsertionPoint(launch);
  auto [task, context] = makeTask(callee, arguments);
  b.callRuntime(
      "sched_rt_ascend_launch", /*result=*/nullptr,
      {program.run.getArgument(0), task, context, b.toI64(launch.getCores())});
  return success();
}
