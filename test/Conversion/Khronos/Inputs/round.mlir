func.func @round(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.map ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) (%a: f32, %unused: f32) {
    %half = arith.truncf %a : f32 to f16
    %back = arith.extf %half : f16 to f32
    linalg.yield %back : f32
  }
  return %y : tensor<8xf32>
}
