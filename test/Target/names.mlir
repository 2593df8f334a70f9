// Any name gets C symbols of its own, in a header that C and C++ accept. What no
// public function uses is ignored.

// RUN: rm -rf %t && mkdir %t
// RUN: sched-compile %s -o %t/k.so
// RUN: FileCheck %s < %t/k.h
// RUN: %cc -fsyntax-only -Werror -include math.h -include stdio.h -x c %t/k.h
// RUN: %cc -fsyntax-only -Werror -x c++ %t/k.h
// RUN: sched-compile %s --target=cuda -o %t/k.so

module @jit_f attributes {torch.debug_module_name = "M", mhlo.num_partitions = 1 : i32} {
  ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
  func.func private @unused(%x: complex<f32>) {
    "foreign.op"(%x) ({ "foreign.yield"() : () -> () }) : (complex<f32>) -> ()
    return
  }

  // CHECK: SchedStatus a_b_2(
  func.func @a.b() { return }
  // CHECK: SchedStatus a_b(
  func.func @a_b(%x: tensor<2xui8> {jax.arg_info = "x"}) { return }
  // CHECK: SchedStatus a_b_prepare_2(
  func.func @a_b_prepare() { return }
  // CHECK: SchedStatus fn_main(
  func.func @main() { return }
  // CHECK: SchedStatus fn_exp(
  func.func @exp() { return }
  // CHECK: SchedStatus fn_malloc(
  func.func @malloc() { return }
  // CHECK: SchedStatus fn_class(
  func.func @class() { return }
  // CHECK: SchedStatus fn_NULL(
  func.func @NULL() { return }
  // CHECK: SchedStatus fn_sched_library(
  func.func @sched_library() { return }
  // CHECK:      /// Computes "3 */\0A#error \\".
  // CHECK-NEXT: SchedStatus fn_3_____error__(
  func.func @"3 */\0A#error \\"() { return }
}
