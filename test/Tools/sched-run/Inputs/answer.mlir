// Already materialized, so that only the back end runs.
func.func @"the answer"() -> tensor<i32> {
  %answer = arith.constant 42 : i32
  %buffer = memref.alloc() : memref<i32>
  %flat = memref.reinterpret_cast %buffer to offset: [0], sizes: [1], strides: [1]
      : memref<i32> to memref<1xi32>
  scf.execute_region {
    %c0 = arith.constant 0 : index
    memref.store %answer, %flat[%c0] : memref<1xi32>
    scf.yield
  }
  %result = bufferization.to_tensor %buffer : memref<i32> to tensor<i32>
  return %result : tensor<i32>
}
