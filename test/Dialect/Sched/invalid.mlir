// RUN: sched-opt %s --split-input-file --verify-diagnostics

// The refusals that a primitive can meet are in test/Transforms/Primitives.

// -----

func.func @stray_op(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{cannot be at the top level of a kernel}}
    %c = arith.constant 0 : i32
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @late_axis(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    // expected-error @below {{must come before the kernel's stages}}
    %n = sched.axis "n" to 8
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @same_axis_name(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{two axes are named "m"}}
    %n = sched.axis "m" to 8
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @same_stage_name(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    // expected-error @below {{two stages are named "out"}}
    %again = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @yield_of_input(%x: tensor<4x8xi32>) {
  // expected-error @below {{must yield distinct results of its own stages}}
  %y = sched.kernel "k" -> tensor<4x8xi32> {
    sched.yield %x : tensor<4x8xi32>
  }
  return
}

// -----

func.func @yield_of_other_type(%v: i32) {
  %y = sched.kernel "k" -> tensor<5xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    // expected-error @below {{but the kernel must yield}}
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @no_fallback(%v: i32) {
  // expected-error @below {{has requirements, so it needs an 'otherwise' kernel}}
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    sched.require_dense align 16
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @fallback_is_no_kernel(%x: tensor<4x8xi32>, %v: i32) {
  // expected-error @below {{expects 'otherwise' to be the only use}}
  %y = sched.kernel "k" otherwise(%x : tensor<4x8xi32>) -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @huge_bound(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{has a bound above 2^48}}
    sched.require_extent %m at_most 1000000000000000
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @negative_extent(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects an extent from 0 to 2^48, not -1}}
    %n = sched.axis "n" to -1
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @triangle(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects its extent to come from outside the kernel}}
    %n = sched.axis "n" to %m
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @split_of_size(%v: i32, %size: index) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects axes of the same kernel}}
    %o, %i = sched.split %size by 2
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @huge_factor(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{has a factor above the limit of 2^30}}
    %o, %i = sched.split %m by 2000000000
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @alignment_alone(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{has an alignment but no origin}}
    %o, %i = sched.split %m by 2 {alignment = 2}
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @misaligned_factor(%x: tensor<4x8xi32>, %v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{expects an alignment that divides the factor}}
    %o, %i = sched.split %n by 6 origin %x[%m, %n] align 4 : tensor<4x8xi32>
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @shifted_origin(%x: tensor<4x8xi32>, %v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{with an origin must guard or peel its tail}}
    %o, %i = sched.split %n by 4 tail shift origin %x[%m, %n] align 4 : tensor<4x8xi32>
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @origin_of_other_rank(%x: tensor<4x8xi32>, %v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{expects its origin to be one element of an input}}
    %o, %i = sched.split %n by 4 origin %x[%n] align 4 : tensor<4x8xi32>
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @fuse_of_one(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects at least two axes}}
    %f = sched.fuse %m
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @empty_combiner(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects a 'merge' or a 'step' region}}
    %c = sched.combiner "c"
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @no_identity(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects an identity exactly when it has a 'merge'}}
    %add = sched.combiner "add" merge(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @no_state(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects a state of at least one argument}}
    %add = sched.combiner "add" identity [] merge(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @identity_of_other_type(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{expects two states with the types of the identity}}
    %add = sched.combiner "add" identity [0 : i64] merge(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @axis_in_combiner(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %add = sched.combiner "add" identity [0 : i32] merge(%a: i32, %b: i32) {
      // expected-error @below {{cannot use tensors or axes in a combiner}}
      %c = arith.index_cast %m : index to i32
      sched.yield %c : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @side_effect(%cell: memref<i32>) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      // expected-error @below {{cannot be in a kernel}}
      %e = memref.load %cell[] : memref<i32>
      sched.yield %e : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @other_shape(%v: i32) {
  %y = sched.kernel "k" -> tensor<5xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{but its spatial axes give 'tensor<4xi32>'}}
    %out = sched.stage "out" [%m] -> tensor<5xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<5xi32>
  }
  return
}

// -----

func.func @other_state(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xf32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    %add = sched.combiner "add" identity [0 : i32] merge(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    // expected-error @below {{but its combiner's state is}}
    %out = sched.stage "out" [%m] reduce [%n] with %add -> tensor<4xf32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xf32>
  }
  return
}

// -----

func.func @no_init(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    %add = sched.combiner "add" step(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    // expected-error @below {{needs an 'init', since its combiner has no identity}}
    %out = sched.stage "out" [%m] reduce [%n] with %add -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @init_without_combiner(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{needs a combiner to have reduced axes or an 'init'}}
    %out = sched.stage "out" [%m] init(%v) -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @body_of_other_type() {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      // expected-error @below {{but the body must yield}}
      sched.yield %m : index
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @read_of_other_rank(%x: tensor<4x8xi32>) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      // expected-error @below {{has 1 indices for a tensor of rank 2}}
      %e = sched.read %x[%m] : tensor<4x8xi32>
      sched.yield %e : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @guard_of_other_type(%v: i32, %size: index) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      %e = sched.guard [%m] below [%size] otherwise %v : i32 {
        // expected-error @below {{but the guard must yield}}
        sched.yield %m : index
      }
      sched.yield %e : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @unknown_mapping(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{unknown mapping 'warp'; expected one of serial, unroll}}
    %out = sched.stage "out" [%m] loops [%m: warp] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @unknown_scope(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{unknown scope 'shared'; expected one of private, workgroup, global}}
    %out = sched.stage "out" [%m] scope shared -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @at_no_loop(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{cannot attach at %n: it is not in the stage's loops}}
    %out = sched.stage "out" [%m] at %n -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @huge_pad(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{has a pad above the limit of 2^30}}
    %out = sched.stage "out" [%m] pad 2000000000 -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @loop_twice(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %o, %i = sched.split %m by 2
    // expected-error @below {{the loops of stage "out" run over "m" twice}}
    %out = sched.stage "out" [%m] loops [%m, %o, %i] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @axis_twice(%v: i32) {
  %y = sched.kernel "k" -> tensor<4x4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{stage "out" lists "m" twice}}
    %out = sched.stage "out" [%m, %m] loops [%m] -> tensor<4x4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4x4xi32>
  }
  return
}

// -----

func.func @uncovered_axis(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %o, %i = sched.split %m by 2
    // expected-error @below {{the loops of stage "out" do not cover "m"}}
    %out = sched.stage "out" [%m] loops [%o] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @axis_and_part(%v: i32) {
  %y = sched.kernel "k" -> tensor<4x2xi32> {
    %m = sched.axis "m" to 4
    %o, %i = sched.split %m by 2
    // expected-error @below {{stage "out" lists both "m" and its part "m.inner"}}
    %out = sched.stage "out" [%m, %i] loops [%o, %i] -> tensor<4x2xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4x2xi32>
  }
  return
}

// -----

func.func @stray_loop(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{"n" is no part of the axes of stage "out"}}
    %out = sched.stage "out" [%m] loops [%m, %n] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @unknown_axis(%x: tensor<4x8xi32>) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    // expected-error @below {{stage "out" uses "n", which its loops do not determine}}
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      %e = sched.read %x[%m, %n] : tensor<4x8xi32>
      sched.yield %e : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @init_on_reduced_axis(%x: tensor<4x8xi32>, %v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    %add = sched.combiner "add" identity [0 : i32] merge(%a: i32, %b: i32) {
      %c = arith.addi %a, %b : i32
      sched.yield %c : i32
    }
    // expected-error @below {{the initial value of stage "out" depends on a reduced axis}}
    %out = sched.stage "out" [%m] reduce [%n] with %add init {
      %e = sched.read %x[%m, %n] : tensor<4x8xi32>
      sched.yield %e : i32
    } -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @origin_at_foreign_axis(%x: tensor<4x8xi32>, %v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    %n = sched.axis "n" to 8
    %o, %i = sched.split %m by 2 origin %x[%m, %n] align 2 : tensor<4x8xi32>
    // expected-error @below {{the origin of "m" uses "n", which stage "out" lacks}}
    %out = sched.stage "out" [%m] loops [%o, %i] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @attached_last(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{stage "out" is attached, but no later stage exists}}
    %out = sched.stage "out" [%m] at launch -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @attached_to_other_loops(%v: i32) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{no later stage has the same loops up to "m"}}
    %first = sched.stage "first" [%m] loops [%m: unroll] at %m -> tensor<4xi32> {
      sched.yield %v : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      sched.yield %v : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @other_positions(%v: i32, %size: index) {
  %y = sched.kernel "k" -> tensor<4xi32> {
    %m = sched.axis "m" to 4
    // expected-error @below {{stage "out" reads other positions of "m" than the current one}}
    %first = sched.stage "first" [%m] at %m -> tensor<4xi32> {
      sched.yield %v : i32
    }
    %out = sched.stage "out" [%m] -> tensor<4xi32> {
      // expected-note @below {{it is read here}}
      %e = sched.read %first[%size] : tensor<4xi32>
      sched.yield %e : i32
    }
    sched.yield %out : tensor<4xi32>
  }
  return
}

// -----

func.func @read_outside_stage(%x: tensor<i32>) {
  // expected-error @below {{must be in a stage}}
  %e = sched.read %x[] : tensor<i32>
  return
}

// -----

func.func @stage_reads_itself() -> tensor<4xf32> {
  %y = sched.kernel "k" -> tensor<4xf32> {
    %n = sched.axis "n" to 4
    %a = sched.stage "a" [%n] loops [%n] at %n scope private -> tensor<4xf32> {
      // expected-error @+1 {{uses a value before it is defined}}
      %0 = sched.read %a[%n] : tensor<4xf32>
      sched.yield %0 : f32
    }
    %b = sched.stage "b" [%n] loops [%n] -> tensor<4xf32> {
      %0 = sched.read %a[%n] : tensor<4xf32>
      sched.yield %0 : f32
    }
    sched.yield %b : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// -----

func.func @size_depends_on_itself() -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{does not dominate this use}}
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  // expected-note @+1 {{defined here}}
  %x = tensor.empty(%size) : tensor<?xf32>
  %y = sched.kernel "k" -> tensor<?xf32> {
    %n = sched.axis "n" to %size
    %a = sched.stage "a" [%n] loops [%n] -> tensor<?xf32> {
      %0 = sched.read %x[%n] : tensor<?xf32>
      sched.yield %0 : f32
    }
    sched.yield %a : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

// -----

func.func @value_escapes_a_combiner() {
  %early = math.exp %sum : f32
  // expected-error @+1 {{a value of this region is used outside it}}
  %add = sched.combiner "add" identity [0.0 : f32] merge(%a: f32, %b: f32) {
    %sum = arith.addf %a, %b : f32
    sched.yield %sum : f32
  } step(oops)
}

// -----

func.func @extent_depends_on_its_axis(%x: f32) -> tensor<?xf32> {
  // expected-error @+1 {{does not dominate this use}}
  %size = arith.addi %n, %n : index
  %y = sched.kernel "k" -> tensor<?xf32> {
    // expected-note @+1 {{defined here}}
    %n = sched.axis "n" to %size
    %a = sched.stage "a" [%n] -> tensor<?xf32> {
      sched.yield %x : f32
    }
    sched.yield %a : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
