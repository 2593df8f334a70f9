func.func @wide(%x: tensor<16xf32>) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %x : tensor<16xf32> to memref<16xf32, strided<[?], offset: ?>>
  %flat = memref.reinterpret_cast %buffer to offset: [0], sizes: [16], strides: [1]
      : memref<16xf32, strided<[?], offset: ?>> to memref<16xf32>
  %y = memref.alloc() : memref<16xf32>
  scf.execute_region {
    %a = vector.load %flat[%c0] : memref<16xf32>, vector<16xf32>
    %b = arith.mulf %a, %a fastmath<contract> : vector<16xf32>
    %c = arith.addf %b, %a fastmath<contract> : vector<16xf32>
    %d = arith.mulf %c, %c : vector<16xf32>
    %e = arith.addf %d, %a : vector<16xf32>
    vector.store %e, %y[%c0] : memref<16xf32>, vector<16xf32>
    scf.yield
  }
  %result = bufferization.to_tensor %y : memref<16xf32> to tensor<16xf32>
  return %result : tensor<16xf32>
}
