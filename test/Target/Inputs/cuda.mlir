// y[i] = 3 * x[i], through dynamic workgroup memory.

!input = memref<?xf32, strided<[?], offset: ?>>
!tile = memref<16384xf32, #gpu.address_space<workgroup>>

func.func @triple(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %three = arith.constant dense<3.0> : tensor<f32>
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %input = bufferization.to_buffer %x : tensor<?xf32> to !input
  %factor = bufferization.to_buffer %three : tensor<f32> to memref<f32>
  %y = memref.alloc(%size) : memref<?xf32>
  %blocks = arith.ceildivui %size, %c64 : index
  %has_work = arith.cmpi ne, %size, %c0 : index
  scf.if %has_work {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
        workgroup(%tile: !tile) {
      %weight = memref.load %factor[] : memref<f32>
      memref.store %weight, %tile[%tx] : !tile
      gpu.barrier
      %at = affine.apply affine_map<()[s0, s1] -> (s0 * 64 + s1)>()[%bx, %tx]
      %is_inside = arith.cmpi ult, %at, %size : index
      scf.if %is_inside {
        %value = memref.load %input[%at] : !input
        %shared = memref.load %tile[%c1] : !tile
        %product = arith.mulf %value, %shared : f32
        memref.store %product, %y[%at] : memref<?xf32>
      }
      gpu.terminator
    }
  }
  %result = bufferization.to_tensor %y : memref<?xf32> to tensor<?xf32>
  return %result : tensor<?xf32>
}
