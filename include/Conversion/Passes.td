//===- Passes.td - Conversion passes -----------------------*- tablegen -*-===//

#ifndef SCHED_CONVERSION_PASSES_TD
#define SCHED_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// Into sched
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// From sched to loops
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// From loops to LLVM
//===----------------------------------------------------------------------===//

def PruneModule : Pass<"sched-prune-module", "ModuleOp"> {
  let summary = "Drop unused functions, and refuse unregistered ops in the rest";
  let description = [{
    Upstream's inliner and symbol DCE cannot look into an unregistered op that
    has a region, even in a function that nothing calls. After this pass there
    is none.
  }];
}

def ConvertLoopsToRuntime : Pass<"convert-loops-to-runtime", "ModuleOp"> {
  let summary = "Give materialized functions the interface of a library";
  let description = [{
    Replaces each public function by the code and tables that
    `runtime/include/sched/Program.h` describes: a `plan` function for what
    depends on sizes alone, a `run` function that starts the kernels, and four
    C entry points. Each launch becomes a kernel that takes bare pointers.
    Whatever the public functions do not use is dropped.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"cpu\"", "The target">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "gpu::GPUDialect",
    "LLVM::LLVMDialect", "NVVM::NVVMDialect", "scf::SCFDialect"
  ];
}

def ConvertLoopsToLLVM : Pass<"convert-loops-to-llvm", "ModuleOp"> {
  let summary = "Convert host code and kernels to the LLVM and NVVM dialects";
  let description = [{
    Finishes what `convert-loops-to-runtime` starts. On a GPU, a long aligned
    access is cut into the widest that the device has. On a CPU, bf16 values
    are widened and rounded with integer instructions, and math ops without an
    instruction call libm.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"cpu\"", "The target">
  ];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "cf::ControlFlowDialect",
    "func::FuncDialect", "LLVM::LLVMDialect", "NVVM::NVVMDialect",
    "ub::UBDialect", "vector::VectorDialect"
  ];
}

#endif // SCHED_CONVERSION_PASSES_TD
