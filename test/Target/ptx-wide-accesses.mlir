// An aligned vector of any type and length moves in 16-byte pieces.

// DEFINE: %{compile} = sched-compile - --target=cuda --emit=ptx
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{(ld|st)\.(global|shared|local)(\.nc)?\.([bsuf][0-9]|v2.b[13]|v4.b[18][^2])}}'
// RUN: sed 's/TYPE/f32/g; s/LANES/4/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/f32/g; s/LANES/12/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/f32/g; s/LANES/28/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/f16/g; s/LANES/8/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/f16/g; s/LANES/24/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/bf16/g; s/LANES/56/g' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/i8/g; s/LANES/16/g; s/mulf/muli/' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/i8/g; s/LANES/48/g; s/mulf/muli/' %s | %{compile} | %{check}
// RUN: sed 's/TYPE/i8/g; s/LANES/112/g; s/mulf/muli/' %s | %{compile} | %{check}

// CHECK-DAG: ld.global.{{v4.b32|v2.b64}}
// CHECK-DAG: st.shared.{{v4.b32|v2.b64}}
// CHECK-DAG: ld.shared.{{v4.b32|v2.b64}}
// CHECK-DAG: st.global.{{v4.b32|v2.b64}}
func.func @copy(%x: tensor<?xTYPE>) -> tensor<3584xTYPE> {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %lanes = arith.constant LANES : index
  %buffer = bufferization.to_buffer %x : tensor<?xTYPE> to memref<?xTYPE, strided<[?], offset: ?>>
  %flat = memref.reinterpret_cast %buffer to offset: [0], sizes: [3584], strides: [1]
      : memref<?xTYPE, strided<[?], offset: ?>> to memref<3584xTYPE>
  %y = memref.alloc() : memref<3584xTYPE>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
      workgroup(%tile: memref<3584xTYPE, #gpu.address_space<workgroup>>) {
    %at = arith.muli %tx, %lanes : index
    %value = vector.load %flat[%at] {alignment = 16} : memref<3584xTYPE>, vector<LANESxTYPE>
    vector.store %value, %tile[%at] {alignment = 16}
        : memref<3584xTYPE, #gpu.address_space<workgroup>>, vector<LANESxTYPE>
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    %from = arith.muli %other, %lanes : index
    %swapped = vector.load %tile[%from] {alignment = 16}
        : memref<3584xTYPE, #gpu.address_space<workgroup>>, vector<LANESxTYPE>
    %square = arith.mulf %swapped, %value : vector<LANESxTYPE>
    vector.store %square, %y[%at] {alignment = 16} : memref<3584xTYPE>, vector<LANESxTYPE>
    gpu.terminator
  }
  %result = bufferization.to_tensor %y : memref<3584xTYPE> to tensor<3584xTYPE>
  return %result : tensor<3584xTYPE>
}
