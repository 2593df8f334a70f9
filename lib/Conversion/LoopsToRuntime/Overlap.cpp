//===- Overlap.cpp - CUDA kernels that start while the last one ends ------===//
//
// The kernel before may then write this one's inputs after it has started, so
// they are not constant, as `ld.global.nc` requires. Without that instruction
// ptxas cannot move a load above a store, which would cost more than the early
// start saves.
//
//===----------------------------------------------------------------------===//

#include "Outliner.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::sched;

/// Whether a thread may read an input in `region` after it has written a
/// result. `hasWritten` says whether it may have at the start, and at the end.
static bool readsAfterWriting(Region &region, const Outlined &kernel,
                              bool &hasWritten) {
  for (Operation &op : region.getOps()) {
    if (hasWritten && kernel.inputReads.contains(&op))
      return true;
    hasWritten |= kernel.resultWrites.contains(&op);
    // The regions of a branch are alternatives, and those of a loop repeat.
    for (int trips = isa<LoopLikeOpInterface>(op) ? 2 : 1; trips > 0; --trips) {
      bool before = hasWritten;
      for (Region &inner : op.getRegions()) {
        bool after = before;
        if (readsAfterWriting(inner, kernel, after))
          return true;
        hasWritten |= after;
      }
      if (hasWritten == before)
        break;
    }
  }
  return false;
}

bool sched::startEarly(const Outlined &kernel, bool leavesRoom) {
  LLVM::LLVMFuncOp func = kernel.func;
  bool hasWritten = false;
  if (readsAfterWriting(func.getBody(), kernel, hasWritten))
    return false;

  // LLVM would let the accesses of a `noalias` pointer cross a wait that does
  // not take it.
  SmallVector<Value> pointers;
  SmallVector<StringRef> constraints;
  for (BlockArgument argument : func.getArguments()) {
    if (!isa<LLVM::LLVMPointerType>(argument.getType()))
      continue;
    func.removeArgAttr(argument.getArgNumber(),
                       LLVM::LLVMDialect::getReadonlyAttrName());
    pointers.push_back(argument);
    constraints.push_back("l");
  }
  constraints.push_back("~{memory}");
  std::string code = "griddepcontrol.wait;";
  if (leavesRoom)
    code += "\n\tgriddepcontrol.launch_dependents;";
  OpBuilder b(func.front().getTerminator());
  LLVM::InlineAsmOp::create(b, func.getLoc(), TypeRange(), pointers, code,
                            llvm::join(constraints, ","),
                            /*has_side_effects=*/true, /*is_align_stack=*/false,
                            LLVM::TailCallKind::None, LLVM::AsmDialectAttr(),
                            ArrayAttr());
  return true;
}
