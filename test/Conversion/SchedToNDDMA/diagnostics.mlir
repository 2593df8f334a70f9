// RUN: sched-opt %s --split-input-file --convert-linalg-to-sched \
// RUN:     --sched-auto-schedule=target=ascend --convert-sched-to-nddma \
// RUN:     --verify-diagnostics -o /dev/null
// RUN: not sched-opt %s --split-input-file --sched-rewrite-transpose-dma=layout=tight \
// RUN:     2>&1 | FileCheck %s
// CHECK: unknown layout 'tight'; expected one of auto, normal, compact, published

func.func @doubles(%x: tensor<8xf64>) -> tensor<8xf64> {
  // expected-error @below {{'ascend' can move f64 elements, but has no arithmetic on them, which 'arith.addf' needs}}
  %y = linalg.add ins(%x, %x : tensor<8xf64>, tensor<8xf64>) outs(%x : tensor<8xf64>) -> tensor<8xf64>
  return %y : tensor<8xf64>
}

// -----

func.func @lookup(%table: tensor<64xf32>, %keys: tensor<8xi32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  // expected-remark @below {{no DMA transfer can make this read, so the scalar unit fetches its elements one by one}}
  %y = linalg.map ins(%keys : tensor<8xi32>) outs(%init : tensor<8xf32>) (%key: i32, %unused: f32) {
    %at = arith.index_cast %key : i32 to index
    %value = tensor.extract %table[%at] : tensor<64xf32>
    linalg.yield %value : f32
  }
  return %y : tensor<8xf32>
}
