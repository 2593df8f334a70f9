//===- CPULaunch.cpp - Outline serial and parallel launches ---------------===//

#include "Outliner.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::sched;

/// Returns a `SchedTaskFn` that calls `kernel`, and the record of `captures`
/// that is its context. A kernel may take its range of tasks after those.
std::pair<Value, Value> Outliner::makeTask(LLVM::LLVMFuncOp kernel,
                                           ValueRange captures) {
  auto recordType = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(captures.getTypes()));
  Value record = LLVM::PoisonOp::create(b, recordType);
  for (auto [field, value] : llvm::enumerate(captures))
    record = LLVM::InsertValueOp::create(b, record, value, int64_t(field));
  Value context = b.allocate(recordType);
  LLVM::StoreOp::create(b, record, context);

  OpBuilder::InsertPoint host = b.saveInsertionPoint();
  LLVM::LLVMFuncOp task = b.beginFunction(
      module.getBody(), kernel.getName() + ".task", /*result=*/nullptr,
      {b.ptr, b.i64, b.i64}, LLVM::Linkage::Internal);
  record = LLVM::LoadOp::create(b, recordType, task.getArgument(0));
  SmallVector<Value> arguments;
  for (int64_t field : llvm::seq<int64_t>(captures.size()))
    arguments.push_back(LLVM::ExtractValueOp::create(b, record, field));
  if (arguments.size() < kernel.getNumArguments())
    llvm::append_range(arguments, task.getArguments().drop_front());
  LLVM::CallOp::create(b, kernel, arguments);
  LLVM::ReturnOp::create(b, ValueRange());

  b.restoreInsertionPoint(host);
  return {LLVM::AddressOfOp::create(b, task), context};
}

LogicalResult Outliner::outlineCPU(Operation *launch) {
  auto parallel = dyn_cast<scf::ParallelOp>(launch);
  if (launch->getNumResults() != 0)
    return launch->emitError("a launch cannot have results");
  if (parallel && (parallel.getNumLoops() != 1 ||
                   !isZeroInteger(parallel.getLowerBound()[0]) ||
                   !isOneInteger(parallel.getStep()[0])))
    return launch->emitError(
        "a parallel launch must have one loop from 0 by 1");

  b.setLoc(launch->getLoc());
  Outlined kernel = beginKernel(module.getBody(), launch->getRegion(0),
                                LLVM::Linkage::Internal);
  kernel.func.setNoInline(true);
  if (parallel) {
    Value begin = addArgument(kernel, b.getIndexType());
    Value end = addArgument(kernel, b.getIndexType());
    auto loop =
        scf::ForOp::create(b, begin, end, arith::ConstantIndexOp::create(b, 1));
    IRRewriter rewriter(b.getContext());
    rewriter.eraseOp(parallel.getBody()->getTerminator());
    rewriter.inlineBlockBefore(parallel.getBody(),
                               loop.getBody()->getTerminator(),
                               loop.getInductionVar());
  } else {
    scf::ExecuteRegionOp::create(b, TypeRange())
        .getRegion()
        .takeBody(launch->getRegion(0));
  }
  LLVM::ReturnOp::create(b, ValueRange());
  finishKernel(kernel);

  b.setInsertionPoint(launch);
  SmallVector<Value> captures = getHostValues(kernel);
  if (!parallel) {
    LLVM::CallOp::create(b, kernel.func, captures);
    return success();
  }

  auto [task, context] = makeTask(kernel.func, captures);
  b.callRuntime("sched_rt_parallel_for", /*result=*/nullptr,
                {task, context, b.toI64(parallel.getUpperBound()[0])});
  return success();
}
