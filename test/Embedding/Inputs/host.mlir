// What another compiler's module may hold. `main` prints each result.

#rows = affine_map<(i, j) -> (i)>
#all = affine_map<(i, j) -> (i, j)>
!matrix = tensor<3x3xf32>
!row = tensor<3xf32>

func.func private @row_sums(%x: !matrix) -> !row {
  %zeros = arith.constant dense<0.0> : !row
  %sums = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%zeros : !row) dimensions = [1]
  return %sums : !row
}

// The product accumulates into a kernel's result, which a later kernel reads.
func.func private @accumulates(%x: !matrix) -> !matrix {
  %bias = linalg.square ins(%x : !matrix) outs(%x : !matrix) -> !matrix
  %product = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%bias : !matrix) -> !matrix
  %y = linalg.sub ins(%product, %bias : !matrix, !matrix) outs(%x : !matrix) -> !matrix
  return %y : !matrix
}

// The second product accumulates into a tensor that kernels read before and after it.
func.func private @overwrites(%x: !matrix) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %first = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %negative = linalg.negf ins(%first : !matrix) outs(%x : !matrix) -> !matrix
  %second = linalg.matmul ins(%negative, %x : !matrix, !matrix) outs(%first : !matrix) -> !matrix
  %y = linalg.sub ins(%second, %first : !matrix, !matrix) outs(%x : !matrix) -> !matrix
  return %y : !matrix
}

func.func private @loops(%x: !matrix, %steps: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %steps step %c1 iter_args(%state = %x) -> !matrix {
    %isSecond = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %isSecond -> !matrix {
      %turned = linalg.transpose ins(%state : !matrix) outs(%state : !matrix) permutation = [1, 0]
      scf.yield %turned : !matrix
    } else {
      %sums = func.call @row_sums(%state) : (!matrix) -> !row
      %shifted = linalg.generic {indexing_maps = [#rows, #all], iterator_types = ["parallel", "parallel"]}
          ins(%sums : !row) outs(%state : !matrix) {
      ^bb0(%sum: f32, %element: f32):
        %difference = arith.subf %element, %sum : f32
        linalg.yield %difference : f32
      } -> !matrix
      scf.yield %shifted : !matrix
    }
    scf.yield %next : !matrix
  }
  return %y : !matrix
}

// Dynamic sizes, a strided view, booleans, and a reduction long enough to be split.
func.func private @counts(%x: !matrix, %length: index) -> tensor<i32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %wide = tensor.generate %length {
  ^bb0(%i: index, %j: index):
    %column = arith.remui %j, %c3 : index
    %element = tensor.extract %x[%i, %column] : !matrix
    tensor.yield %element : f32
  } : tensor<3x?xf32>
  %stored = bufferization.alloc_tensor() copy(%wide) : tensor<3x?xf32>
  %part = tensor.extract_slice %stored[0, 0] [2, %length] [2, 1] : tensor<3x?xf32> to tensor<2x?xf32>
  %isOrdered = arith.cmpf oeq, %part, %part : tensor<2x?xf32>
  %ones = arith.extui %isOrdered : tensor<2x?xi1> to tensor<2x?xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %count = linalg.reduce { arith.addi } ins(%ones : tensor<2x?xi32>) outs(%zero : tensor<i32>) dimensions = [0, 1]
  return %count : tensor<i32>
}

func.func private @masks(%x: !matrix) -> tensor<3x3xi1> {
  %four = arith.constant dense<4.0> : !matrix
  %isLarge = arith.cmpf ogt, %x, %four : !matrix
  return %isLarge : tensor<3x3xi1>
}

func.func private @print(%x: !matrix) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %flat = tensor.collapse_shape %x [[0, 1]] : !matrix into tensor<9xf32>
  %elements = vector.transfer_read %flat[%c0], %zero {in_bounds = [true]} : tensor<9xf32>, vector<9xf32>
  vector.print %elements : vector<9xf32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %length = arith.constant 100001 : index
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]> : !matrix
  %0 = call @accumulates(%x) : (!matrix) -> !matrix
  call @print(%0) : (!matrix) -> ()
  %1 = call @overwrites(%x) : (!matrix) -> !matrix
  call @print(%1) : (!matrix) -> ()
  %2 = call @loops(%x, %c3) : (!matrix, index) -> !matrix
  call @print(%2) : (!matrix) -> ()
  %3 = call @counts(%x, %length) : (!matrix, index) -> tensor<i32>
  %count = tensor.extract %3[] : tensor<i32>
  vector.print %count : i32
  %4 = call @masks(%x) : (!matrix) -> tensor<3x3xi1>
  %isLarge = tensor.extract %4[%c1, %c1] : tensor<3x3xi1>
  vector.print %isLarge : i1
  return
}
