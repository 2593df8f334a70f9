//===- Passes.td - Conversion passes -----------------------*- tablegen -*-===//

#ifndef SCHED_CONVERSION_PASSES_TD
#define SCHED_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// Into sched
//===----------------------------------------------------------------------===//

def ConvertLinalgToSched : Pass<"convert-linalg-to-sched"> {
  let summary = "Group linalg and tensor ops into unscheduled kernels";
  let description = [{
    Reductions become stages, and elementwise ops, reshapes, pads and slices
    become part of the stages that read them. Stages whose axes line up share a
    `sched.kernel`. What the source assumes about dynamic sizes becomes
    `cf.assert` ops. Other ops are left as they are, and by default so are
    matrix products and convolutions. `docs/Importing.md` has the rules.
  }];
  let options = [
    Option<"strict", "strict", "bool", "false",
           "Keep the order and the rounding of every floating-point op">,
    Option<"takeProducts", "take-products", "bool", "false",
           "Take matrix products and convolutions too, as plain reductions">
  ];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "cf::ControlFlowDialect",
    "math::MathDialect", "scf::SCFDialect", "sched::SchedDialect",
    "tensor::TensorDialect"
  ];
}

//===----------------------------------------------------------------------===//
// From sched to loops
//===----------------------------------------------------------------------===//

def Materialize : Pass<"sched-materialize"> {
  let summary = "Turn scheduled kernels into buffers, launches and loops";
  let description = [{
    Replaces each `sched.kernel` by upstream ops: `gpu.launch` on a GPU and
    `scf.parallel` on a CPU, around `scf`, `vector` and `memref` code. On
    `ascend` it makes `nddma.launch`, around transfers and vector calls. Inputs
    come through `bufferization.to_buffer` and results leave through
    `bufferization.to_tensor`, so the rest of the function is untouched.

    A kernel with no `sched.require_dense` variant is given one, so that dense,
    aligned tensors get vector accesses and all others still work.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "The target, as a preset and its overrides">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "gpu::GPUDialect", "LLVM::LLVMDialect", "memref::MemRefDialect",
    "nddma::NDDMADialect", "NVVM::NVVMDialect", "scf::SCFDialect",
    "tensor::TensorDialect", "vector::VectorDialect"
  ];
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def ExpandMath : Pass<"sched-expand-math"> {
  let summary = "Expand arithmetic into ops that a target computes quickly";
  let description = [{
    Rewrites `arith` and `math` ops on scalars and 1-D vectors so that the stock
    conversions to LLVM are fast, accurate and free of libdevice. On a GPU, only
    ops inside a `gpu.launch` or `gpu.module` change.

    The `afn` flag on an f32 op grants the error bounds of `docs/Numerics.md`.
    The pass removes the flag, to which LLVM gives a looser meaning.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "The target, as a preset and its overrides">,
    Option<"useLibm", "use-libm", "bool", "true",
           "On a CPU, leave to libm what it has and `afn` does not cover">,
    Option<"onlyKernels", "only-kernels", "bool", "false",
           "Change only the launches that `sched-materialize` made">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def ConvertLinalgToReference : Pass<"convert-linalg-to-reference", "ModuleOp"> {
  let summary = "Lower linalg on tensors to plain loops that compute in f64";
  let description = [{
    Gives the answers that scheduled code is checked against. The body of each
    public function, whose calls must be inlined, goes through upstream's
    bufferization and loops. The function keeps its type, checks its sizes and
    calls those loops, in the form that `convert-loops-to-runtime` takes.
  }];
  let options = [
    Option<"strict", "strict", "bool", "false", "Keep the types as written">
  ];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect",
    "bufferization::BufferizationDialect", "cf::ControlFlowDialect",
    "linalg::LinalgDialect", "math::MathDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "tensor::TensorDialect"
  ];
}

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
    "LLVM::LLVMDialect", "memref::MemRefDialect", "NVVM::NVVMDialect",
    "scf::SCFDialect"
  ];
}

def ConvertLoopsToLLVM : Pass<"convert-loops-to-llvm", "ModuleOp"> {
  let summary = "Convert host code and kernels to the LLVM and NVVM dialects";
  let description = [{
    Finishes what `convert-loops-to-runtime` starts. On a GPU, a long aligned
    access is cut into the widest that the device has. On a CPU, math ops
    without an instruction call libm.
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

//===----------------------------------------------------------------------===//
// Kernels for Vulkan and OpenCL
//===----------------------------------------------------------------------===//

def LegalizeKernels : Pass<"sched-legalize-kernels", "ModuleOp"> {
  let summary = "Reduce each gpu.func to what both Vulkan and OpenCL have";
  let description = [{
    Afterwards a kernel computes on scalars of `i1`, `i32`, `f32` and, where the
    target has them, `i64` and `f64`. Narrower integers and half floats are the
    low bits of an `i32`, and wider integers are several.

    Each buffer is seen through one view for each width of access. A view's
    elements are scalars, or vectors of at most 4 words and 16 bytes, so an
    aligned `vector<8xf16>` is one load of `vector<4xi32>`.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"vulkan"}], "The target">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "math::MathDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def ConvertKernelsToSPIRV : Pass<"convert-kernels-to-spirv", "ModuleOp"> {
  let summary = "Convert legalized kernels to SPIR-V for Vulkan or OpenCL";
  let description = [{
    Replaces the kernels of each `gpu.module` by one `spirv.module`, which
    declares only the capabilities that they use.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"vulkan"}], "The target">
  ];
  let dependentDialects = ["spirv::SPIRVDialect"];
}

def ConvertKernelsToOpenCL : Pass<"convert-kernels-to-opencl", "ModuleOp"> {
  let summary = "Convert legalized kernels to EmitC that prints as OpenCL C";
  let options = [
    Option<"target", "target", "std::string", [{"opencl"}], "The target">
  ];
  let dependentDialects = ["emitc::EmitCDialect"];
}

#endif // SCHED_CONVERSION_PASSES_TD
