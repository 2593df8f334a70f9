// DEFINE: %{legalize} = sched-opt %s --sched-legalize-kernels=target=vulkan
// RUN: %{legalize} | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: %{legalize}:narrow-storage=0:int64=0 | FileCheck %s --check-prefixes=CHECK,WORDS --implicit-check-not=i64

module attributes {gpu.container_module} {
gpu.module @device {
  // An aligned vector is one access of 16 bytes, and its words stay whole.
  // CHECK-LABEL: @wide
  // CHECK:         memref.load {{.*}} : memref<?xvector<4xi32>>
  // CHECK-NOT:     arith.shr
  // CHECK:         memref.store {{.*}} : memref<?xvector<4xi32>>
  gpu.func @wide(%x: memref<?xbf16>, %y: memref<?xbf16>) kernel {
    %at = arith.constant 8 : index
    %v = vector.load %x[%at] {alignment = 16} : memref<?xbf16>, vector<8xbf16>
    vector.store %v, %y[%at] {alignment = 16} : memref<?xbf16>, vector<8xbf16>
    gpu.return
  }

  // Without narrow storage, a byte shares its word with other threads' bytes.
  // CHECK-LABEL: @byte
  // NARROW:        memref.load {{.*}} : memref<?xi8>
  // NARROW:        arith.muli {{.*}} : i32
  // NARROW:        memref.store {{.*}} : memref<?xi8>
  // WORDS:         memref.load {{.*}} : memref<?xi32>
  // WORDS:         memref.atomic_rmw andi {{.*}} memref<?xi32>
  // WORDS:         memref.atomic_rmw ori {{.*}} memref<?xi32>
  gpu.func @byte(%x: memref<?xi8>, %y: memref<?xi8>) kernel {
    %at = gpu.thread_id x
    %v = memref.load %x[%at] : memref<?xi8>
    %square = arith.muli %v, %v : i8
    memref.store %square, %y[%at] : memref<?xi8>
    gpu.return
  }

  // A private value is forwarded, unless a branch may have changed it.
  // CHECK-LABEL: @private
  // CHECK-SAME:    %[[A:[^:]*]]: f32
  // CHECK:         arith.negf %[[A]]
  // CHECK:         scf.if
  // CHECK:         }
  // CHECK:         %[[KEPT:.*]] = memref.load {{.*}} : memref<1xf32>
  // CHECK:         memref.store %[[KEPT]], {{.*}} : memref<?xf32>
  gpu.func @private(%a: f32, %flips: i1, %y: memref<?xf32>) kernel {
    %zero = arith.constant 0 : index
    %slot = memref.alloca() : memref<1xf32>
    memref.store %a, %slot[%zero] : memref<1xf32>
    %old = memref.load %slot[%zero] : memref<1xf32>
    %new = arith.negf %old : f32
    scf.if %flips {
      memref.store %new, %slot[%zero] : memref<1xf32>
    }
    %last = memref.load %slot[%zero] : memref<1xf32>
    memref.store %last, %y[%zero] : memref<?xf32>
    gpu.return
  }
}
}
