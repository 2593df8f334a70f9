// The reference takes a collapse of a tensor that is statically empty.
// RUN: sched-run %s --target=cpu --check --shape=0x7 --output=%t.npy
// RUN: %python -c "import numpy, sys; print(numpy.load(sys.argv[1]).shape)" %t.npy | FileCheck %s
// CHECK: (0,)

func.func @flatten(%x: tensor<0x?xf32>) -> tensor<?xf32> {
  %negated = arith.negf %x : tensor<0x?xf32>
  %flat = tensor.collapse_shape %negated [[0, 1]] : tensor<0x?xf32> into tensor<?xf32>
  return %flat : tensor<?xf32>
}
