// RUN: sched-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @exactly_full(%cores: index) {
  nddma.launch %cores {
    %0 = nddma.queue in bytes 4000 buffers 61
    %1 = nddma.table bytes 1
    %2 = nddma.buffer bytes 6848 at 0 : !nddma.local<f32>
  }
  return
}

// -----

func.func @one_block_more(%cores: index) {
  // expected-error @+1 {{takes 253984 bytes of the unified buffer, and the limit is 253952}}
  nddma.launch %cores {
    %0 = nddma.queue in bytes 4000 buffers 61
    %1 = nddma.table bytes 1
    %2 = nddma.buffer bytes 6849 at 0 : !nddma.local<f32>
  }
  return
}

// -----

func.func @one_buffer_more(%cores: index) {
  // expected-error @+1 {{takes 65 buffers, and the limit is 64}}
  nddma.launch %cores {
    %0 = nddma.queue in bytes 32 buffers 62
    %1 = nddma.table bytes 32
    %2 = nddma.buffer bytes 32 at 0 : !nddma.local<f32>
  }
  return
}

// -----

func.func @outside() {
  // expected-error @+1 {{must be inside a 'nddma.launch'}}
  %0 = nddma.buffer bytes 32 at 0 : !nddma.local<f32>
  return
}

// -----

func.func @unknown_queue(%queue: !nddma.queue) {
  // expected-error @+1 {{needs the result of an earlier 'nddma.queue'}}
  %0 = nddma.alloc %queue : !nddma.local<f32>
  return
}

// -----

func.func @strided(%cores: index, %memory: memref<?xf32, strided<[2]>>) {
  nddma.launch %cores {
    // expected-error @+1 {{needs a memref of stride 1}}
    %0 = nddma.global %memory : memref<?xf32, strided<[2]>> to !nddma.global<f32>
  }
  return
}
