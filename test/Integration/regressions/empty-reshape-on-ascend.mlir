// The axes of an empty tensor seem contiguous, but a copy has only some of them.
// RUN: sched-run %s --target=ascend --check

func.func @f(%x: tensor<0x17xi16>) -> tensor<5x0x17xi16> {
  %y = tensor.expand_shape %x [[0, 1], [2]] output_shape [5, 0, 17]
      : tensor<0x17xi16> into tensor<5x0x17xi16>
  %z = linalg.add ins(%y, %y : tensor<5x0x17xi16>, tensor<5x0x17xi16>)
      outs(%y : tensor<5x0x17xi16>) -> tensor<5x0x17xi16>
  return %z : tensor<5x0x17xi16>
}
