// RMS norm over the channels of an NHWC tensor, then 2x2 max pooling.

#all = affine_map<(n, h, w, c) -> (n, h, w, c)>
#pixel = affine_map<(n, h, w, c) -> (n, h, w)>
#channel = affine_map<(n, h, w, c) -> (c)>

func.func @rms_norm(%x: tensor<?x?x?x64xf32>, %scale: tensor<64xf32>) -> tensor<?x?x?x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?x?x?x64xf32>
  %h = tensor.dim %x, %c1 : tensor<?x?x?x64xf32>
  %w = tensor.dim %x, %c2 : tensor<?x?x?x64xf32>
  %zero = arith.constant 0.0 : f32
  %channels = arith.constant 64.0 : f32
  %epsilon = arith.constant 1.0e-6 : f32

  %zeros = tensor.splat %zero[%n, %h, %w] : tensor<?x?x?xf32>
  %squares = linalg.reduce ins(%x : tensor<?x?x?x64xf32>) outs(%zeros : tensor<?x?x?xf32>)
      dimensions = [3] (%element: f32, %sum: f32) {
    %square = arith.mulf %element, %element : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  }
  %y = linalg.generic {indexing_maps = [#all, #pixel, #channel, #all],
                       iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %squares, %scale : tensor<?x?x?x64xf32>, tensor<?x?x?xf32>, tensor<64xf32>)
      outs(%x : tensor<?x?x?x64xf32>) {
  ^bb0(%element: f32, %sum: f32, %weight: f32, %unused: f32):
    %mean = arith.divf %sum, %channels : f32
    %padded = arith.addf %mean, %epsilon : f32
    %inverse = math.rsqrt %padded : f32
    %normal = arith.mulf %element, %inverse : f32
    %scaled = arith.mulf %normal, %weight : f32
    linalg.yield %scaled : f32
  } -> tensor<?x?x?x64xf32>
  return %y : tensor<?x?x?x64xf32>
}

func.func @max_pool(%x: tensor<?x?x?x64xf32>) -> tensor<?x?x?x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?x?x?x64xf32>
  %h = tensor.dim %x, %c1 : tensor<?x?x?x64xf32>
  %w = tensor.dim %x, %c2 : tensor<?x?x?x64xf32>
  %rows = affine.apply affine_map<(size) -> (size floordiv 2)>(%h)
  %columns = affine.apply affine_map<(size) -> (size floordiv 2)>(%w)
  %lowest = arith.constant 0xFF800000 : f32

  %window = tensor.empty() : tensor<2x2xf32>
  %init = tensor.splat %lowest[%n, %rows, %columns] : tensor<?x?x?x64xf32>
  %y = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%x, %window : tensor<?x?x?x64xf32>, tensor<2x2xf32>)
      outs(%init : tensor<?x?x?x64xf32>) -> tensor<?x?x?x64xf32>
  return %y : tensor<?x?x?x64xf32>
}
