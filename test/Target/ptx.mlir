// RUN: sched-compile %s --target=cuda --emit=ptx -o %t.ptx
// RUN: FileCheck %s --implicit-check-not=.local < %t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin %}
// RUN: sched-compile %s --target=cuda -o %t.so
// RUN: llvm-strings %t.so | FileCheck %s --check-prefix=EMBEDDED
// RUN: not sched-compile %s --target=cuda:chip=sm_80 --emit=ptx 2>&1 | FileCheck %s --check-prefix=NO-CLUSTERS
// RUN: not sched-compile %s --target=cuda:workgroup-bytes=49152 --emit=ptx 2>&1 | FileCheck %s --check-prefix=SMALL

// EMBEDDED: .visible .entry f_kernel0(
// NO-CLUSTERS: error: this launch has 8 blocks in a cluster, but the target allows 1
// SMALL: error: this launch needs 65552 bytes of workgroup memory, but the target has 49152

// CHECK: .target sm_90
// CHECK: .extern .shared .align 16 .b8 f_kernel0_shared[];

!input = memref<?xf32, strided<[?], offset: ?>>
!flat = memref<?xf32, strided<[1], offset: ?>>
!tile = memref<16384xf32, #gpu.address_space<workgroup>>
!cell = memref<1xf32, #gpu.address_space<workgroup>>

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %one = arith.constant 1 : i32
  %width = arith.constant 32 : i32
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %buffer = bufferization.to_buffer %x : tensor<?xf32> to !input
  %base, %offset, %length, %stride = memref.extract_strided_metadata %buffer
      : !input -> memref<f32>, index, index, index
  %flat = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [1]
      : memref<f32> to !flat
  %y = memref.alloc(%size) : memref<?xf32>

  // Only `contract` fuses. A rounding mode keeps the driver from fusing the rest.
  // CHECK-LABEL: .entry f_kernel0(
  // CHECK-DAG:   .reqntid 64, 1, 1
  // CHECK-DAG:   .reqnctapercluster 8, 1, 1
  // CHECK:       ld.global.b32
  // CHECK:       shfl.sync.bfly
  // CHECK:       fma.rn.f32
  // CHECK:       barrier.cluster.arrive
  // CHECK:       mul.rn.f32
  // CHECK:       add.rn.f32
  gpu.launch clusters(%cx, %cy, %cz) in (%nx = %c8, %ny = %c1, %nz = %c1)
      blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
      workgroup(%tile: !tile, %cell: !cell) {
    %registers = memref.alloca() : memref<8xf32>
    %at = arith.muli %tx, %c4 : index
    %left = arith.subi %size, %at : index
    %mask = vector.create_mask %left : vector<4xi1>
    %value = vector.maskedload %flat[%at], %mask, %zeros
        : !flat, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.store %value, %registers[%c0] : memref<8xf32>, vector<4xf32>
    %a = memref.load %registers[%c1] : memref<8xf32>
    %b, %valid = gpu.shuffle xor %a, %one, %width : f32
    %product = arith.mulf %a, %b fastmath<contract> : f32
    %fused = arith.addf %product, %a fastmath<contract> : f32
    memref.store %fused, %tile[%tx] : !tile
    memref.store %fused, %cell[%c0] : !cell
    nvvm.cluster.arrive
    nvvm.cluster.wait
    %c = memref.load %tile[%bx] : !tile
    %rounded = arith.mulf %c, %b : f32
    %sum = arith.addf %rounded, %a : f32
    %sums = vector.broadcast %sum : f32 to vector<4xf32>
    vector.maskedstore %y[%at], %mask, %sums : memref<?xf32>, vector<4xi1>, vector<4xf32>
    gpu.terminator
  }

  // Memory that the kernel also writes is read coherently, again after a barrier.
  // CHECK-LABEL: .entry f_kernel1(
  // CHECK-NOT:   .nc
  // CHECK:       st.global.b32
  // CHECK:       bar.sync
  // CHECK-NOT:   .nc
  // CHECK:       ld.global.b32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %size, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %lanes = vector.step : vector<4xindex>
    %strides = vector.broadcast %stride : index to vector<4xindex>
    %offsets = arith.muli %lanes, %strides : vector<4xindex>
    %mask = vector.create_mask %size : vector<4xi1>
    %value = vector.gather %y[%bx] [%offsets], %mask, %zeros
        : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %max = vector.reduction <maxnumf>, %value : vector<4xf32> into f32
    memref.store %max, %y[%tx] : memref<?xf32>
    gpu.barrier
    %again = memref.load %y[%tx] : memref<?xf32>
    memref.store %again, %y[%bx] : memref<?xf32>
    gpu.terminator
  }
  %result = bufferization.to_tensor %y : memref<?xf32> to tensor<?xf32>
  return %result : tensor<?xf32>
}
