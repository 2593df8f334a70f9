// RUN: sched-opt %s --split-input-file --verify-diagnostics --convert-linalg-to-reference

func.func @size_from_data(%n: tensor<index>) -> tensor<?xf32> {
  %size = tensor.extract %n[] : tensor<index>
  %r = tensor.empty(%size) : tensor<?xf32>
  // expected-error @below {{the shape of result 0 of 'size_from_data' must depend on sizes alone}}
  return %r : tensor<?xf32>
}

// -----

func.func @not_linalg(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot compile 'tosa.abs' for the reference}}
  %r = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
