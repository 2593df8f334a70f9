func.func @first(%x: tensor<?x300xf32>, %init: tensor<?xf32>) -> tensor<?xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?x300xf32>) outs(%init : tensor<?xf32>) dimensions = [1]
  return %sum : tensor<?xf32>
}

func.func @"the \22second\22"(%x: tensor<64x300xf32>, %init: tensor<64xf32>) -> tensor<64xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<64x300xf32>) outs(%init : tensor<64xf32>) dimensions = [1]
  return %sum : tensor<64xf32>
}
