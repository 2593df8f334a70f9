// RUN: sched-opt %s | sched-opt | FileCheck %s
// RUN: sched-opt %s --mlir-print-op-generic | sched-opt | FileCheck %s
// RUN: sched-opt %s --emit-bytecode | sched-opt | FileCheck %s
// RUN: sched-opt %s --cse | FileCheck %s

// CHECK-LABEL: func.func @scheduled_softmax
func.func @scheduled_softmax(%x: tensor<8x512xf32>, %lowest: f32) -> tensor<8x512xf32> {
  // CHECK: sched.kernel "softmax" -> tensor<8x512xf32>
  %y = sched.kernel "softmax" -> tensor<8x512xf32> {
    // CHECK: %m = sched.axis "m" to 8
    %0 = sched.axis "m" to 8
    %n = sched.axis "n" to 512
    // CHECK: %n.outer, %n.inner = sched.split %n by 4 tail exact
    %t, %v = sched.split %n by 4 tail exact
    // CHECK: %max = sched.combiner "max" identity [0xFF800000 : f32] merge(%{{.*}}: f32, %{{.*}}: f32) {
    %max = sched.combiner "max" identity [0xFF800000 : f32] merge(%a: f32, %b: f32) {
      %c = arith.maximumf %a, %b : f32
      sched.yield %c : f32
    }
    // CHECK:      %peak = sched.stage "peak" [%m] reduce [%n] with %max init(%arg1)
    // CHECK-NEXT:   loops [%m: block.x, %n.outer: thread.x, %n.inner: vector] at %m scope private -> tensor<8xf32>
    %peak = sched.stage "peak" [%0] reduce [%n] with %max init(%lowest)
        loops [%0: block.x, %t: thread.x, %v: vector] at %0 scope private -> tensor<8xf32> {
      %e = sched.read %x[%0, %n] : tensor<8x512xf32>
      sched.yield %e : f32
    }
    %out = sched.stage "out" [%0, %n] loops [%0: block.x, %t: thread.x, %v: vector] -> tensor<8x512xf32> {
      %e = sched.read %x[%0, %n] : tensor<8x512xf32>
      // CHECK: sched.read %peak[%m] : tensor<8xf32>
      %p = sched.read %peak[%0] : tensor<8xf32>
      %d = arith.subf %e, %p : f32
      sched.yield %d : f32
    }
    sched.yield %out : tensor<8x512xf32>
  }
  return %y : tensor<8x512xf32>
}

// Two axes of one extent stay apart, under CSE too.
// CHECK-LABEL: func.func @in_order_with_padding
func.func @in_order_with_padding(%x: tensor<?xi32>, %start: tensor<?xi32>, %size: index, %zero: i32) -> tensor<?xi32> {
  %y = sched.kernel "window" -> tensor<?xi32> {
    // CHECK: %i = sched.axis "i" to %arg2
    // CHECK: %k = sched.axis "k" to %arg2
    %i = sched.axis "i" to %size
    %k = sched.axis "k" to %size
    // CHECK: sched.combiner "sub" step(%{{.*}}: i32, %{{.*}}: i32) {
    %sub = sched.combiner "sub" step(%state: i32, %e: i32) {
      %c = arith.subi %state, %e : i32
      sched.yield %c : i32
    }
    // CHECK: sched.stage "out" [%i] reduce [%k] with %sub init {
    // CHECK: } -> tensor<?xi32> {
    %out = sched.stage "out" [%i] reduce [%k] with %sub init {
      %v = sched.read %start[%i] : tensor<?xi32>
      sched.yield %v : i32
    } -> tensor<?xi32> {
      %at = arith.addi %i, %k : index
      // CHECK: sched.guard [%{{.*}}] below [%arg2] otherwise %arg3 : i32 {
      %padded = sched.guard [%at] below [%size] otherwise %zero : i32 {
        %e = sched.read %x[%at] : tensor<?xi32>
        sched.yield %e : i32
      }
      sched.yield %padded : i32
    }
    sched.yield %out : tensor<?xi32>
  }
  return %y : tensor<?xi32>
}

// CHECK-LABEL: func.func @variants
func.func @variants(%x: tensor<3x?xf16>, %size: index) -> tensor<3x?xf16> {
  // CHECK: %[[GENERAL:.*]] = sched.kernel "copy"
  %general = sched.kernel "copy" -> tensor<3x?xf16> {
    %m = sched.axis "m" to 3
    %n = sched.axis "n" to %size
    // CHECK: %m_n = sched.fuse %m, %n
    %f = sched.fuse %m, %n
    %out = sched.stage "out" [%m, %n] loops [%f] -> tensor<3x?xf16> {
      %e = sched.read %x[%m, %n] : tensor<3x?xf16>
      sched.yield %e : f16
    }
    sched.yield %out : tensor<3x?xf16>
  }
  // CHECK: sched.kernel "copy.long" otherwise(%[[GENERAL]] : tensor<3x?xf16>)
  %y = sched.kernel "copy.long" otherwise(%general : tensor<3x?xf16>) -> tensor<3x?xf16> {
    %m = sched.axis "m" to 3
    %n = sched.axis "n" to %size
    // CHECK: sched.require_dense align 16
    // CHECK: sched.require_extent %n at_least 64 multiple_of 2
    sched.require_dense align 16
    sched.require_extent %n multiple_of 2 at_least 64
    // CHECK: sched.split %n by 8 tail peel origin %arg0[%m, %n] align 8 : tensor<3x?xf16>
    %o, %i = sched.split %n by 8 tail peel origin %x[%m, %n] align 8 : tensor<3x?xf16>
    %out = sched.stage "out" [%m, %n] loops [%m, %o, %i: vector] -> tensor<3x?xf16> {
      %e = sched.read %x[%m, %n] : tensor<3x?xf16>
      sched.yield %e : f16
    }
    sched.yield %out : tensor<3x?xf16>
  }
  return %y : tensor<3x?xf16>
}
