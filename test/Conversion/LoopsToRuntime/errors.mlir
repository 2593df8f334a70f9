// RUN: sched-opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --convert-loops-to-runtime

// expected-error @below {{there is no public function to compile}}
module {
  func.func private @f() { return }
}

// -----

// expected-error @below {{argument 0 of 'f' has type 'f32', but must be a ranked tensor without an encoding; use 'tensor<f32>'}}
func.func @f(%x: f32) { return }

// -----

// expected-error @below {{argument 0 of 'f' has type 'tensor<*xf32>', but must be a ranked tensor}}
func.func @f(%x: tensor<*xf32>) { return }

// -----

// expected-error @below {{argument 0 of 'f' has the unsupported element type 'complex<f32>'}}
func.func @f(%x: tensor<4xcomplex<f32>>) { return }

// -----

func.func @blames_the_computation(%x: tensor<4xf32>) -> tensor<4xf32> {
  %init = tensor.empty() : tensor<4xf32>
  // expected-error @below {{cannot compile 'linalg.exp' for cpu}}
  %y = linalg.exp ins(%x : tensor<4xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot compile 'tm_tensor.scan' for cpu; convert it to linalg first}}
  %y = "tm_tensor.scan"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{result 0 of 'f' is not computed into a buffer of its own}}
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<i1>) {
  %buffer = bufferization.to_buffer %x : tensor<i1> to memref<i1>
  %flag = memref.load %buffer[] : memref<i1>
  // expected-error @below {{'cf.assert' must depend on sizes alone}}
  cf.assert %flag, "data"
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{the buffer of a tensor must have dynamic strides and offset}}
  %buffer = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @below {{cannot compile 'tensor.collapse_shape' of an argument, which may not be dense}}
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{resource '__elided__' has 0 bytes, but 'tensor<4xf32>' needs 16}}
  %weights = arith.constant dense_resource<__elided__> : tensor<4xf32>
  %buffer = bufferization.to_buffer %weights : tensor<4xf32> to memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{a constant may have at most 1 GiB}}
  %ones = arith.constant dense<1.0> : tensor<1000000x1000000xf32>
  %buffer = bufferization.to_buffer %ones : tensor<1000000x1000000xf32> to memref<1000000x1000000xf32>
  return
}

// -----

func.func @f() {
  %c1 = arith.constant 1 : index
  // expected-error @below {{cannot compile 'gpu.launch' for cpu}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
