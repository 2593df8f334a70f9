// RUN: sched-opt %s --convert-loops-to-runtime --canonicalize | FileCheck %s

// A view may not promise more elements than there are.
// CHECK-DAG: @views.message0("a tensor.cast needs dimension 0 of its operand to be 6\00")
// CHECK-DAG: @views.message{{.}}("these inputs do not fit the shape of a tensor.reshape\00")
func.func @views(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %six = tensor.cast %x : tensor<?xf32> to tensor<6xf32>
  %size = tensor.dim %y, %c0 : tensor<?xf32>
  %buffer = memref.alloc(%size) : memref<?xf32>
  %flat = bufferization.to_tensor %buffer : memref<?xf32> to tensor<?xf32>
  %half = arith.divui %size, %c2 : index
  %shape = tensor.from_elements %half, %c2 : tensor<2xindex>
  %pairs = tensor.reshape %flat(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x2xf32>
  return %pairs : tensor<?x2xf32>
}

// Counters come first in the workspace, and each buffer starts a cache line.
// CHECK-DAG: llvm.getelementptr %arg4[64] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-DAG: llvm.getelementptr %arg4[192] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-DAG: llvm.func internal @workspace.kernel0(%arg0: !llvm.ptr {llvm.noalias, llvm.readonly}, %arg1: !llvm.ptr {llvm.noalias}, %arg2: !llvm.ptr {llvm.noalias}, %arg3: !llvm.ptr {llvm.noalias})
// CHECK-DAG: @workspace.constant0("\07\00\00\00\08\00\00\00")
func.func @workspace() {
  %c1 = arith.constant 1 : index
  %table = arith.constant dense_resource<table> : tensor<2xi32>
  %values = bufferization.to_buffer %table : tensor<2xi32> to memref<2xi32>
  %first = memref.alloc() : memref<17xi32>
  %counters = memref.alloc() {sched.zeroed} : memref<2xi32>
  %second = memref.alloc() : memref<2xi32>
  scf.execute_region {
    %value = memref.load %values[%c1] : memref<2xi32>
    memref.store %value, %first[%c1] : memref<17xi32>
    memref.store %value, %second[%c1] : memref<2xi32>
    memref.store %value, %counters[%c1] : memref<2xi32>
    scf.yield
  }
  return
}

// The canonicalizer leaves a cast between a static result and its tensor.
// CHECK-DAG: llvm.func internal @cast.plan
func.func @cast() -> tensor<?xf32> {
  %buffer = memref.alloc() : memref<5xf32>
  %dynamic = memref.cast %buffer : memref<5xf32> to memref<?xf32>
  %result = bufferization.to_tensor %dynamic : memref<?xf32> to tensor<?xf32>
  return %result : tensor<?xf32>
}

{-# dialect_resources: { builtin: { table: "0x040000000700000008000000" } } #-}
