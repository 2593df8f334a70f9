#all = affine_map<(i) -> (i)>
#both = affine_map<(i, j) -> (i, j)>
#firstRow = affine_map<(i, j) -> (0, j)>
#row = affine_map<(i, j) -> (i)>

ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>

func.func private @sum_f16(%x: tensor<?xf16>) -> tensor<f16> {
  %zero = arith.constant dense<0.0> : tensor<f16>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?xf16>) outs(%zero : tensor<f16>) dimensions = [0]
  return %sum : tensor<f16>
}

func.func @mean_f16(%x: tensor<?xf16>) -> tensor<f16> {
  %sum = call @sum_f16(%x) : (tensor<?xf16>) -> tensor<f16>
  %count = arith.constant dense<4096.0> : tensor<f16>
  %mean = arith.divf %sum, %count : tensor<f16>
  return %mean : tensor<f16>
}

func.func @add_subtract_f16(%x: tensor<?xf16>, %y: tensor<?xf16>) -> tensor<?xf16> {
  %sum = arith.addf %x, %y : tensor<?xf16>
  %r = arith.subf %sum, %y : tensor<?xf16>
  return %r : tensor<?xf16>
}

func.func @add_subtract_f32(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %sum = arith.addf %x, %y : tensor<?xf32>
  %r = arith.subf %sum, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @casts(%x: tensor<?xf32>, %n: tensor<?xi32>)
    -> (tensor<?xf32>, tensor<?xi32>, tensor<?xf64>, tensor<?xi32>) {
  %narrow = arith.truncf %x fastmath<contract> : tensor<?xf32> to tensor<?xbf16>
  %wide = arith.extf %narrow fastmath<contract> : tensor<?xbf16> to tensor<?xf32>
  %bits = arith.bitcast %x : tensor<?xf32> to tensor<?xi32>
  %float = arith.sitofp %n : tensor<?xi32> to tensor<?xf32>
  %double = arith.extf %float : tensor<?xf32> to tensor<?xf64>
  %product = arith.mulf %x, %float : tensor<?xf32>
  %whole = arith.fptosi %product : tensor<?xf32> to tensor<?xi32>
  return %wide, %bits, %double, %whole : tensor<?xf32>, tensor<?xi32>, tensor<?xf64>, tensor<?xi32>
}

func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.softmax dimension(0) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @argmax(%x: tensor<2x?xf32>) -> (tensor<2xf32>, tensor<2xi64>, tensor<2xi1>) {
  %lowest = arith.constant dense<0xFF800000> : tensor<2xf32>
  %first = arith.constant dense<0> : tensor<2xi64>
  %found = arith.constant dense<[false, true]> : tensor<2xi1>
  %r:3 = linalg.generic {indexing_maps = [#both, #row, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x?xf32>) outs(%lowest, %first, %found : tensor<2xf32>, tensor<2xi64>, tensor<2xi1>) {
  ^bb0(%a: f32, %best: f32, %where: i64, %any: i1):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %max = arith.maximumf %a, %best : f32
    %wins = arith.cmpf ogt, %a, %best : f32
    %index = arith.select %wins, %here, %where : i64
    %either = arith.ori %any, %wins : i1
    linalg.yield %max, %index, %either : f32, i64, i1
  } -> (tensor<2xf32>, tensor<2xi64>, tensor<2xi1>)
  return %r#0, %r#1, %r#2 : tensor<2xf32>, tensor<2xi64>, tensor<2xi1>
}

// The sum widens implicitly, and the window has an arbitrary element type.
func.func @padded_pool(%x: tensor<1x?x1xf16>) -> tensor<1x3x1xf32> {
  %padding = arith.constant 0.0 : f16
  %padded = tensor.pad %x low[0, 1, 0] high[0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %padding : f16
  } : tensor<1x?x1xf16> to tensor<1x?x1xf16>
  %window = tensor.empty() : tensor<2xi1>
  %zero = arith.constant dense<0.0> : tensor<1x3x1xf32>
  %r = linalg.pooling_nwc_sum {strides = dense<2> : vector<1xi64>, dilations = dense<1> : vector<1xi64>}
      ins(%padded, %window : tensor<1x?x1xf16>, tensor<2xi1>) outs(%zero : tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
  return %r : tensor<1x3x1xf32>
}

// TOSA broadcasts a dynamic size of 1 in a branch.
func.func @broadcast_add(%x: tensor<?x3xf32>, %y: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %given = tensor.dim %y, %c0 : tensor<?x3xf32>
  %isOne = arith.cmpi eq, %given, %c1 : index
  %full = scf.if %isOne -> tensor<?x3xf32> {
    %empty = tensor.empty(%rows) : tensor<?x3xf32>
    %copy = linalg.generic {indexing_maps = [#firstRow, #both], iterator_types = ["parallel", "parallel"]}
        ins(%y : tensor<?x3xf32>) outs(%empty : tensor<?x3xf32>) {
    ^bb0(%a: f32, %unused: f32):
      linalg.yield %a : f32
    } -> tensor<?x3xf32>
    scf.yield %copy : tensor<?x3xf32>
  } else {
    %same = arith.cmpi eq, %given, %rows : index
    cf.assert %same, "mismatched size for broadcast"
    scf.yield %y : tensor<?x3xf32>
  }
  %r = arith.addf %full, %x : tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}

func.func @shapes(%x: tensor<?x?xf32>) -> (tensor<?x2xf32>, tensor<?x?xf32>, tensor<5xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %count = tensor.dim %flat, %c0 : tensor<?xf32>
  %half = arith.divui %count, %c2 : index
  %pairs = tensor.expand_shape %flat [[0, 1]] output_shape [%half, 2] : tensor<?xf32> into tensor<?x2xf32>
  %shape = tensor.from_elements %c2, %half : tensor<2xindex>
  %halves = tensor.reshape %x(%shape) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %odd = tensor.extract_slice %flat[1] [2] [2] : tensor<?xf32> to tensor<2xf32>
  %weights = arith.constant dense_resource<weights> : tensor<3xf32>
  %spread = tensor.insert_slice %odd into %weights[0] [2] [2] : tensor<2xf32> into tensor<3xf32>
  %joined = tensor.concat dim(0) %spread, %odd : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  %third = tensor.extract %flat[%c2] : tensor<?xf32>
  %changed = tensor.insert %third into %joined[%c0] : tensor<5xf32>
  return %pairs, %halves, %changed, %x : tensor<?x2xf32>, tensor<?x?xf32>, tensor<5xf32>, tensor<?x?xf32>
}

func.func @rescale(%x: tensor<?xui8>) -> tensor<?xui8> {
  %bytes = builtin.unrealized_conversion_cast %x : tensor<?xui8> to tensor<?xi8>
  %r = linalg.map ins(%bytes : tensor<?xi8>) outs(%bytes : tensor<?xi8>) (%a: i8, %unused: i8) {
    %multiplier = arith.constant 1073741824 : i32
    %shift = arith.constant 31 : i8
    %wide = arith.extui %a : i8 to i32
    %scaled = tosa.apply_scale %wide, %multiplier, %shift {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
    %byte = arith.trunci %scaled : i32 to i8
    linalg.yield %byte : i8
  }
  %unsigned = builtin.unrealized_conversion_cast %r : tensor<?xi8> to tensor<?xui8>
  return %unsigned : tensor<?xui8>
}

func.func @gather(%x: tensor<?xf32>, %positions: tensor<3xi64>) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %r = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]}
      ins(%positions : tensor<3xi64>) outs(%empty : tensor<3xf32>) {
  ^bb0(%position: i64, %unused: f32):
    %i = arith.index_cast %position : i64 to index
    %a = tensor.extract %x[%i] : tensor<?xf32>
    linalg.yield %a : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// An adaptive pool reads like this.
func.func @stretch(%x: tensor<?xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %r = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} outs(%empty : tensor<4xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %scaled = arith.muli %i, %size : index
    %source = arith.floordivsi %scaled, %c4 : index
    %a = tensor.extract %x[%source] : tensor<?xf32>
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

{-#
  dialect_resources: {builtin: {weights: "0x040000000000803F0000004000004040"}}
#-}
