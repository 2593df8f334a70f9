// Three layers of a matrix product and a softmax, then the sum of each row.
func.func private @model(%x: tensor<4x20xf32>, %weights: tensor<20x20xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %y = scf.for %layer = %c0 to %c3 step %c1 iter_args(%state = %x) -> tensor<4x20xf32> {
    %empty = tensor.empty() : tensor<4x20xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x20xf32>) -> tensor<4x20xf32>
    %logits = linalg.matmul ins(%state, %weights : tensor<4x20xf32>, tensor<20x20xf32>)
        outs(%zeros : tensor<4x20xf32>) -> tensor<4x20xf32>
    %next = linalg.softmax dimension(1) ins(%logits : tensor<4x20xf32>)
        outs(%state : tensor<4x20xf32>) -> tensor<4x20xf32>
    scf.yield %next : tensor<4x20xf32>
  }
  %init = arith.constant dense<0.0> : tensor<4xf32>
  %sums = linalg.reduce { arith.addf }
      ins(%y : tensor<4x20xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  return %sums : tensor<4xf32>
}

// A row of a softmax sums to 1.
func.func @main() -> f32 {
  %x = arith.constant dense<0.5> : tensor<4x20xf32>
  %weights = arith.constant dense<0.25> : tensor<20x20xf32>
  %sums = call @model(%x, %weights) : (tensor<4x20xf32>, tensor<20x20xf32>) -> tensor<4xf32>
  %c3 = arith.constant 3 : index
  %last = tensor.extract %sums[%c3] : tensor<4xf32>
  return %last : f32
}
