// An innermost axis of a few bytes lies within a thread's lanes. No size here
// is a whole number of tiles.
// RUN: sched-compile %s --target=cuda --emit=loops --explain 2>&1 | FileCheck %s
// RUN: %if opencl %{ sched-run %s --entry=pairs --target=opencl --check %}
// RUN: %if opencl %{ sched-run %s --entry=pieces --target=opencl --check %}
// RUN: %if cuda %{ sched-run %s --entry=pairs --target=cuda --check %}
// RUN: %if cuda %{ sched-run %s --entry=pieces --target=cuda --check %}

// CHECK: "pairs.dense": runs of 4 bytes are transposed
func.func @pairs(%x: tensor<3x37x131x2xi16>) -> tensor<131x3x37x2xi16> {
  %empty = tensor.empty() : tensor<131x3x37x2xi16>
  %y = linalg.transpose ins(%x : tensor<3x37x131x2xi16>) outs(%empty : tensor<131x3x37x2xi16>) permutation = [2, 0, 1, 3]
  return %y : tensor<131x3x37x2xi16>
}

// CHECK: "pieces.dense": {{.*}} a block takes 19 outputs
func.func @pieces(%x: tensor<5003x19x2xi32>, %init: tensor<19xi32>) -> tensor<19xi32> {
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<5003x19x2xi32>) outs(%init : tensor<19xi32>) dimensions = [0, 2]
  return %sum : tensor<19xi32>
}
