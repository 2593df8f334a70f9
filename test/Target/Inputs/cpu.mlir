// Hand-written materialized IR that uses each part of the CPU's interface.

!matrix = memref<?x?xf32, strided<[?, ?], offset: ?>>
!flat = memref<?xf32, strided<[1], offset: ?>>

// sums[i] = bias[i] + table[i % 3] + sum(x[i, :]), through a workspace.
func.func @row_sums(%x: tensor<?x?xf32>, %bias: tensor<?xf32>) -> tensor<?x1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %table = arith.constant dense<[100.0, 200.0, 300.0]> : tensor<3xf32>
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %length = tensor.dim %bias, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %rows, %length : index
  cf.assert %same, "bias needs one element for each row"

  %x_buffer = bufferization.to_buffer %x : tensor<?x?xf32> to !matrix
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %x_buffer
      : !matrix -> memref<f32>, index, index, index, index, index
  %span = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%rows, %strides#0]
  %flat = memref.reinterpret_cast %base to offset: [%offset], sizes: [%span], strides: [1]
      : memref<f32> to !flat
  %partial = memref.alloc(%rows) : memref<?xf32>
  %sums = memref.alloc(%rows) : memref<?xf32>

  %is_contiguous = arith.cmpi eq, %strides#1, %c1 : index
  scf.if %is_contiguous {
    scf.parallel (%row) = (%c0) to (%rows) step (%c1) {
      %total = memref.alloca() : memref<8xf32>
      vector.store %zeros, %total[%c0] : memref<8xf32>, vector<8xf32>
      %start = arith.muli %row, %strides#0 : index
      scf.for %column = %c0 to %columns step %c8 {
        %left = arith.subi %columns, %column : index
        %mask = vector.create_mask %left : vector<8xi1>
        %at = arith.addi %start, %column : index
        %value = vector.maskedload %flat[%at], %mask, %zeros
            : !flat, vector<8xi1>, vector<8xf32> into vector<8xf32>
        %old = vector.load %total[%c0] : memref<8xf32>, vector<8xf32>
        %new = arith.addf %old, %value : vector<8xf32>
        vector.store %new, %total[%c0] : memref<8xf32>, vector<8xf32>
      }
      %lanes = vector.load %total[%c0] : memref<8xf32>, vector<8xf32>
      %sum = vector.reduction <add>, %lanes : vector<8xf32> into f32
      memref.store %sum, %partial[%row] : memref<?xf32>
    }
  } else {
    scf.execute_region {
      scf.for %row = %c0 to %rows step %c1 {
        %sum = scf.for %column = %c0 to %columns step %c1 iter_args(%old = %zero) -> f32 {
          %value = memref.load %x_buffer[%row, %column] : !matrix
          %new = arith.addf %old, %value : f32
          scf.yield %new : f32
        }
        memref.store %sum, %partial[%row] : memref<?xf32>
      }
      scf.yield
    }
  }

  %bias_buffer = bufferization.to_buffer %bias
      : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %table_buffer = bufferization.to_buffer %table
      : tensor<3xf32> to memref<3xf32, strided<[?], offset: ?>>
  scf.execute_region {
    scf.for %row = %c0 to %rows step %c1 {
      %third = arith.remui %row, %c3 : index
      %a = memref.load %partial[%row] : memref<?xf32>
      %b = memref.load %bias_buffer[%row] : memref<?xf32, strided<[?], offset: ?>>
      %c = memref.load %table_buffer[%third] : memref<3xf32, strided<[?], offset: ?>>
      %ab = arith.addf %a, %b : f32
      %abc = arith.addf %ab, %c : f32
      memref.store %abc, %sums[%row] : memref<?xf32>
    }
    scf.yield
  }
  memref.dealloc %partial : memref<?xf32>
  %tensor = bufferization.to_tensor %sums : memref<?xf32> to tensor<?xf32>
  %result = tensor.expand_shape %tensor [[0, 1]] output_shape [%rows, 1]
      : tensor<?xf32> into tensor<?x1xf32>
  return %result : tensor<?x1xf32>
}

// Each bf16 sum is rounded: 256 + 1 + 1 stays 256. The flags are a constant's.
// The name is libc's.
func.func @select(%x: tensor<4xbf16>) -> (tensor<4xbf16>, tensor<4xi1>) {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : vector<4xbf16>
  %flags = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  %x_buffer = bufferization.to_buffer %x : tensor<4xbf16> to memref<4xbf16, strided<[?], offset: ?>>
  %x_flat = memref.reinterpret_cast %x_buffer to offset: [0], sizes: [4], strides: [1]
      : memref<4xbf16, strided<[?], offset: ?>> to memref<4xbf16>
  %flags_buffer = bufferization.to_buffer %flags : tensor<4xi1> to memref<4xi1>
  %flags_bytes = builtin.unrealized_conversion_cast %flags_buffer : memref<4xi1> to memref<4xi8>
  %sums = memref.alloc() : memref<4xbf16>
  %copy = memref.alloc() : memref<4xi1>
  %copy_bytes = builtin.unrealized_conversion_cast %copy : memref<4xi1> to memref<4xi8>
  scf.execute_region {
    %value = vector.load %x_flat[%c0] : memref<4xbf16>, vector<4xbf16>
    %once = arith.addf %value, %ones : vector<4xbf16>
    %twice = arith.addf %once, %ones : vector<4xbf16>
    vector.store %twice, %sums[%c0] : memref<4xbf16>, vector<4xbf16>
    %bytes = vector.load %flags_bytes[%c0] : memref<4xi8>, vector<4xi8>
    vector.store %bytes, %copy_bytes[%c0] : memref<4xi8>, vector<4xi8>
    scf.yield
  }
  %0 = bufferization.to_tensor %sums : memref<4xbf16> to tensor<4xbf16>
  %1 = bufferization.to_tensor %copy : memref<4xi1> to tensor<4xi1>
  return %0, %1 : tensor<4xbf16>, tensor<4xi1>
}

// erf(x) rounded from f64 to f16 and bf16, which takes libm and compiler-rt,
// through a heap buffer. The counter makes the workspace start with a zeroed line.
func.func @"row.sums"(%x: tensor<f64>) -> (tensor<f16>, tensor<bf16>) {
  %x_buffer = bufferization.to_buffer %x : tensor<f64> to memref<f64, strided<[], offset: ?>>
  %counter = memref.alloc() {sched.zeroed} : memref<i16>
  %result = memref.alloc() : memref<f16>
  %brain_result = memref.alloc() : memref<bf16>
  scf.execute_region {
    %heap = memref.alloc() : memref<f64>
    %value = memref.load %x_buffer[] : memref<f64, strided<[], offset: ?>>
    %count = memref.load %counter[] : memref<i16>
    %zero = arith.sitofp %count : i16 to f64
    %sum = arith.addf %value, %zero : f64
    %erf = math.erf %sum : f64
    memref.store %erf, %heap[] : memref<f64>
    %wide = memref.load %heap[] : memref<f64>
    %half = arith.truncf %wide : f64 to f16
    memref.store %half, %result[] : memref<f16>
    %brain = arith.truncf %wide : f64 to bf16
    memref.store %brain, %brain_result[] : memref<bf16>
    memref.dealloc %heap : memref<f64>
    scf.yield
  }
  %0 = bufferization.to_tensor %result : memref<f16> to tensor<f16>
  %1 = bufferization.to_tensor %brain_result : memref<bf16> to tensor<bf16>
  return %0, %1 : tensor<f16>, tensor<bf16>
}
