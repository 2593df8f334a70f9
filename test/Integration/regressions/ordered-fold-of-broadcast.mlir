// The input has only the reduced axis, yet the outputs must be the columns.
// RUN: sched-run %s --check

func.func @f(%x: tensor<1031xi8>, %init: tensor<5xi8>) -> (tensor<5xi8>, tensor<1031x5xi8>) {
  %empty = tensor.empty() : tensor<1031x5xi8>
  %wide = linalg.broadcast ins(%x : tensor<1031xi8>) outs(%empty : tensor<1031x5xi8>) dimensions = [1]
  %hash = linalg.reduce ins(%wide : tensor<1031x5xi8>) outs(%init : tensor<5xi8>) dimensions = [0]
    (%a: i8, %state: i8) {
      %three = arith.constant 3 : i8
      %scaled = arith.muli %state, %three : i8
      %next = arith.addi %scaled, %a : i8
      linalg.yield %next : i8
    }
  return %hash, %wide : tensor<5xi8>, tensor<1031x5xi8>
}
