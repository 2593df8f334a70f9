// A kernel that starts while the last one ends waits before its first access,
// and does not take its inputs for constant.
// RUN: sched-compile %s --target=cuda --emit=ptx | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: sched-compile %s --target=cuda:overlap-launches=0 --emit=ptx | FileCheck %s --check-prefixes=CHECK,LATE --implicit-check-not=griddepcontrol
// RUN: sched-compile %s --target=cuda:chip=sm_80 --emit=ptx | FileCheck %s --check-prefixes=CHECK,LATE --implicit-check-not=griddepcontrol

// CHECK-LABEL: .entry once_kernel0(
// EARLY-NOT:   {{ld|st}}.global
// EARLY:       griddepcontrol.wait;
// EARLY-NEXT:  griddepcontrol.launch_dependents;
// EARLY:       ld.global.b32
// LATE:        ld.global.nc.b32
func.func @once(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = sched.kernel "once" -> tensor<64xf32> {
    %i = sched.axis "i" to 64
    %out = sched.stage "out" [%i] loops [%i: thread.x] -> tensor<64xf32> {
      %element = sched.read %x[%i] : tensor<64xf32>
      sched.yield %element : f32
    }
    sched.yield %out : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}

// Only a small launch lets the next one start beside it.
// CHECK-LABEL: .entry wide_kernel0(
// EARLY:       griddepcontrol.wait;
// CHECK-NOT:   launch_dependents
func.func @wide(%x: tensor<640xf32>) -> tensor<640xf32> {
  %y = sched.kernel "wide" -> tensor<640xf32> {
    %i = sched.axis "i" to 640
    %out = sched.stage "out" [%i] loops [%i: block.x] -> tensor<640xf32> {
      %element = sched.read %x[%i] : tensor<640xf32>
      sched.yield %element : f32
    }
    sched.yield %out : tensor<640xf32>
  }
  return %y : tensor<640xf32>
}

// One that loads after it stores gains more from constant inputs.
// CHECK-LABEL: .entry unrolled_kernel0(
// CHECK-NOT:   griddepcontrol
// CHECK:       ld.global.nc.b32
func.func @unrolled(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = sched.kernel "unrolled" -> tensor<64xf32> {
    %i = sched.axis "i" to 64
    %out = sched.stage "out" [%i] loops [%i: unroll] -> tensor<64xf32> {
      %element = sched.read %x[%i] : tensor<64xf32>
      %twice = arith.addf %element, %element : f32
      sched.yield %twice : f32
    }
    sched.yield %out : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}
