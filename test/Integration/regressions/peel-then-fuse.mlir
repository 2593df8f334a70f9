// A tile is not known to be full before the loop that its parts are fused into.
// RUN: sched-run %s --shape=5 --values=7 | FileCheck %s
// CHECK: 5xi32 [7, 7, 7, 7, 7]
func.func @copy(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %y = sched.kernel "copy" -> tensor<?xi32> {
    %i = sched.axis "i" to %size
    %outer, %inner = sched.split %i by 4 tail peel
    %both = sched.fuse %outer, %inner
    %out = sched.stage "out" [%i] loops [%both] -> tensor<?xi32> {
      %element = sched.read %x[%i] : tensor<?xi32>
      sched.yield %element : i32
    }
    sched.yield %out : tensor<?xi32>
  }
  return %y : tensor<?xi32>
}
