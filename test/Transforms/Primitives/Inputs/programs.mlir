// What the cases schedule. Sizes are awkward on purpose.

func.func @rows(%x: tensor<5x37xf32>, %init: tensor<5xf32>) -> tensor<5xf32> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<5x37xf32>) outs(%init : tensor<5xf32>) dimensions = [1]
  return %sum : tensor<5xf32>
}

// -----

func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %init = tensor.splat %one[%rows] : tensor<?xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>) outs(%init : tensor<?xf32>) dimensions = [1]
  return %sum : tensor<?xf32>
}

// -----

func.func @planes(%x: tensor<67x1x7x3xi32>) -> tensor<67x1xi32> {
  %init = arith.constant dense<3> : tensor<67x1xi32>
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<67x1x7x3xi32>) outs(%init : tensor<67x1xi32>) dimensions = [2, 3]
  return %sum : tensor<67x1xi32>
}

// -----

func.func @columns(%x: tensor<37x21xf32>) -> tensor<21xf32> {
  %init = arith.constant dense<0.0> : tensor<21xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<37x21xf32>) outs(%init : tensor<21xf32>) dimensions = [0]
  return %sum : tensor<21xf32>
}

// -----

// A combiner that cannot be regrouped.
func.func @ordered(%x: tensor<5x3x7xi32>) -> tensor<5xi32> {
  %init = arith.constant dense<1> : tensor<5xi32>
  %hash = linalg.reduce ins(%x : tensor<5x3x7xi32>) outs(%init : tensor<5xi32>) dimensions = [1, 2]
    (%element: i32, %state: i32) {
      %prime = arith.constant 31 : i32
      %scaled = arith.muli %state, %prime : i32
      %next = arith.addi %scaled, %element : i32
      linalg.yield %next : i32
    }
  return %hash : tensor<5xi32>
}

// -----

func.func @difference(%x: tensor<13x37xf32>, %y: tensor<13x37xf32>) -> tensor<13x37xf32> {
  %difference = linalg.sub ins(%x, %y : tensor<13x37xf32>, tensor<13x37xf32>) outs(%x : tensor<13x37xf32>) -> tensor<13x37xf32>
  return %difference : tensor<13x37xf32>
}

// -----

func.func @transpose(%x: tensor<13x37xf32>) -> tensor<37x13xf32> {
  %empty = tensor.empty() : tensor<37x13xf32>
  %y = linalg.transpose ins(%x : tensor<13x37xf32>) outs(%empty : tensor<37x13xf32>) permutation = [1, 0]
  return %y : tensor<37x13xf32>
}

// -----

func.func @softmax(%x: tensor<5x37xf32>) -> tensor<5x37xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<5x37xf32>) outs(%x : tensor<5x37xf32>) -> tensor<5x37xf32>
  return %y : tensor<5x37xf32>
}

// -----

func.func @pool(%x: tensor<1x2x13x11xf32>) -> tensor<1x2x11x9xf32> {
  %window = tensor.empty() : tensor<3x3xf32>
  %init = arith.constant dense<0xFF800000> : tensor<1x2x11x9xf32>
  %y = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
    ins(%x, %window : tensor<1x2x13x11xf32>, tensor<3x3xf32>) outs(%init : tensor<1x2x11x9xf32>) -> tensor<1x2x11x9xf32>
  return %y : tensor<1x2x11x9xf32>
}

// -----

func.func @padded_pool(%x: tensor<11xf32>) -> tensor<11xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %lowest : f32
  } : tensor<11xf32> to tensor<13xf32>
  %window = tensor.empty() : tensor<3xf32>
  %init = arith.constant dense<0xFF800000> : tensor<11xf32>
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, w) -> (i + w)>, affine_map<(i, w) -> (w)>, affine_map<(i, w) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%padded, %window : tensor<13xf32>, tensor<3xf32>) outs(%init : tensor<11xf32>) {
  ^bb0(%a: f32, %unused: f32, %most: f32):
    %max = arith.maximumf %a, %most : f32
    linalg.yield %max : f32
  } -> tensor<11xf32>
  return %y : tensor<11xf32>
}

// -----

func.func @tall(%x: tensor<5000x5xi8>) -> tensor<5000x3xi8> {
  %y = tensor.extract_slice %x[0, 1] [5000, 3] [1, 1] : tensor<5000x5xi8> to tensor<5000x3xi8>
  return %y : tensor<5000x3xi8>
}

// -----

func.func @crop(%x: tensor<3x4x5x6x7xf32>) -> tensor<2x3x4x5x6xf32> {
  %y = tensor.extract_slice %x[0, 0, 0, 0, 0] [2, 3, 4, 5, 6] [1, 1, 1, 1, 1]
      : tensor<3x4x5x6x7xf32> to tensor<2x3x4x5x6xf32>
  return %y : tensor<2x3x4x5x6xf32>
}
