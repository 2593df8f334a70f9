// The sum of each row, as a front end emits it.
func.func @row_sum(%x: tensor<1024x2048xf32>) -> tensor<1024xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1024xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1024xf32>) -> tensor<1024xf32>
  %sums = linalg.reduce { arith.addf }
      ins(%x : tensor<1024x2048xf32>) outs(%init : tensor<1024xf32>) dimensions = [1]
  return %sums : tensor<1024xf32>
}
