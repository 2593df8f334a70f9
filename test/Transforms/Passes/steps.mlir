// Each pass works by itself, and in any order with the others.

// RUN: sched-opt %s --convert-linalg-to-sched -o %t.mlir
// RUN: sched-opt %t.mlir --sched-rfactor | FileCheck %s --check-prefix=RFACTOR
// RUN: sched-opt %t.mlir --sched-rfactor="factor=100 keep=outer" | FileCheck %s --check-prefix=OUTER
// RUN: sched-opt %t.mlir --sched-bind-threads=threads=16 | FileCheck %s --check-prefix=THREADS
// RUN: sched-opt %t.mlir --sched-bind-threads=target=cpu | FileCheck %s --check-prefix=CORES
// RUN: sched-opt %t.mlir --sched-vectorize | FileCheck %s --check-prefix=VECTOR -DWIDTH=4
// RUN: sched-opt %t.mlir --sched-vectorize=width=8 | FileCheck %s --check-prefix=VECTOR -DWIDTH=8

// RUN: sched-opt %t.mlir --sched-rfactor --sched-bind-threads --sched-vectorize -o %t.gpu.mlir
// RUN: sched-opt %t.gpu.mlir --convert-sched-to-gpu | sched-opt | FileCheck %s --check-prefix=GPU
// RUN: sched-compile %t.gpu.mlir --target=cuda --emit=ptx | FileCheck %s --check-prefix=PTX
// RUN: sched-opt %t.mlir --sched-vectorize --sched-rfactor --sched-bind-threads \
// RUN:   | sched-compile - --target=cuda --emit=ptx | FileCheck %s --check-prefix=PTX

// RUN: sched-opt %t.mlir --sched-rfactor --sched-bind-threads=target=cpu --sched-vectorize -o %t.cpu.mlir
// RUN: sched-opt %t.cpu.mlir --convert-sched-to-llvm | sched-opt | FileCheck %s --check-prefix=LLVM
// RUN: sched-compile %s --emit=reference -o %t.ref.so
// RUN: sched-run %t.cpu.mlir --target=cpu --check=%t.ref.so

// RUN: not sched-opt %t.mlir --sched-rfactor=factor=0 2>&1 | FileCheck %s --check-prefix=FACTOR
// RUN: not sched-opt %t.mlir --sched-vectorize=stage=smu 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not sched-opt %t.mlir --sched-vectorize=width=1000000 2>&1 | FileCheck %s --check-prefix=WIDTH
// RUN: not sched-opt %t.mlir --sched-bind-threads=threads=4096 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: not sched-opt %t.gpu.mlir --convert-sched-to-llvm 2>&1 | FileCheck %s --check-prefix=DEVICE

func.func @row_sum(%x: tensor<33x1000xf32>) -> tensor<33xf32> {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<33xf32>
  %init = linalg.fill ins(%one : f32) outs(%empty : tensor<33xf32>) -> tensor<33xf32>
  %sums = linalg.reduce { arith.addf }
      ins(%x : tensor<33x1000xf32>) outs(%init : tensor<33xf32>) dimensions = [1]
  return %sums : tensor<33xf32>
}

// The initial value is added once, by the combining stage.
// RFACTOR: sched.split %d1 by 32
// RFACTOR: sched.stage "sum.partial" [%d0, %d1.inner] reduce [%d1.outer] with %add{{$}}
// RFACTOR: sched.stage "sum" [%d0] reduce [%d1.inner] with %add init(
// RFACTOR-NEXT: sched.read %sum.partial[%d0, %d1.inner] : tensor<33x32xf32>

// OUTER: sched.stage "sum.partial" [%d0, %d1.outer] reduce [%d1.inner] with %add -> tensor<33x10xf32>

// THREADS: sched.split %d0 by 16
// THREADS: loops [%d0.outer: block.x, %d0.inner: thread.x, %d1]

// CORES: loops [%d0: core, %d1]

// VECTOR: sched.split %d1 by [[WIDTH]]
// VECTOR: loops [%d0, %d1.outer, %d1.inner: vector]

// GPU: gpu.launch
// GPU: vector.load {{.*}} {alignment = 16 : i64} : {{.*}}, vector<4xf32>
// GPU: gpu.shuffle xor

// PTX: ld.global.v4.b32
// PTX: shfl.sync.bfly

// LLVM: llvm.load {{.*}} -> vector<4xf32>

// FACTOR: error: cannot split "d1" by 0: the factor must be from 1 to 2^30
// NAME: error: no stage is named "smu"; the stages are "sum"
// WIDTH: error: cannot bind "d1.inner" to 'vector': {{.*}} the limit is 4096
// LIMIT: error: cannot bind "d0.inner" to 'thread.x': {{.*}} 4096 threads, and the limit is 1024
// DEVICE: error: stage "sum.partial" binds "d0.outer" to 'block.x', which the target
