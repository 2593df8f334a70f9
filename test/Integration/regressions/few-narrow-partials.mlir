// A second launch reads a short run of partial results, which has no span.
// REQUIRES: opencl
// RUN: sched-run %s --target=opencl --check

func.func @largest(%x: tensor<100032xf16>, %init: tensor<f16>) -> tensor<f16> {
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<100032xf16>) outs(%init : tensor<f16>) dimensions = [0]
  return %max : tensor<f16>
}
