// RUN: sched-opt %s --allow-unregistered-dialect --sched-embedded-pipeline | FileCheck %s
// RUN: sched-opt %s --allow-unregistered-dialect --sched-embedded-pipeline=target=cuda | FileCheck %s

// CHECK: "other.global"
"other.global"() {sym_name = "table"} : () -> ()

// Arithmetic outside kernels is not Sched's to expand, or to refuse.
// CHECK-LABEL: func.func private @arithmetic
// CHECK-NEXT:    math.exp %arg0 fastmath<afn> : f32
// CHECK-NEXT:    arith.addf %arg1, %arg1 : vector<4x4xf8E5M2>
// CHECK-NEXT:    return
func.func private @arithmetic(%x: f32, %y: vector<4x4xf8E5M2>) -> (f32, vector<4x4xf8E5M2>) {
  %0 = math.exp %x fastmath<afn> : f32
  %1 = arith.addf %y, %y : vector<4x4xf8E5M2>
  return %0, %1 : f32, vector<4x4xf8E5M2>
}

// CHECK-LABEL: func.func @convolution_and_pool
// CHECK:         %[[CONV:.*]] = linalg.conv_2d_nhwc_hwcf
// CHECK:         bufferization.to_buffer %[[CONV]]
// CHECK:         sched.kernel = "convolution_and_pool
// CHECK-NOT:     linalg.
// CHECK:         bufferization.to_tensor
// CHECK:         "other.use"
func.func @convolution_and_pool(%x: tensor<1x5x5x2xf32>, %w: tensor<2x2x2x3xf32>,
                                %a: tensor<1x4x4x3xf32>, %b: tensor<1x3x3x3xf32>) {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x5x5x2xf32>, tensor<2x2x2x3xf32>)
      outs(%a : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %pool = linalg.pooling_nhwc_max ins(%conv, %window : tensor<1x4x4x3xf32>, tensor<2x2xf32>)
      outs(%b : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  "other.use"(%pool) : (tensor<1x3x3x3xf32>) -> ()
  return
}

// A product with a vector reads each element once, so memory is its limit.
// Nothing is known of an unknown op's region, so that is left whole.
// CHECK-LABEL: func.func @blocks_and_regions
// CHECK-NOT:     linalg.
// CHECK:         sched.kernel = "blocks_and_regions
// CHECK:         cf.br
// CHECK:         "other.region"
// CHECK-NEXT:      linalg.exp
func.func @blocks_and_regions(%a: tensor<8x8xf32>, %x: tensor<8xf32>) {
  %y = linalg.matvec ins(%a, %x : tensor<8x8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  cf.br ^next(%y : tensor<8xf32>)
^next(%z: tensor<8xf32>):
  "other.region"() ({
    %result = linalg.exp ins(%z : tensor<8xf32>) outs(%z : tensor<8xf32>) -> tensor<8xf32>
    "other.yield"(%result) : (tensor<8xf32>) -> ()
  }) : () -> ()
  return
}
