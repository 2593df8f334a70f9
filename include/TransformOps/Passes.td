//===- Passes.td - The pass that runs scripts --------------*- tablegen -*-===//

#ifndef SCHED_TRANSFORMOPS_PASSES_TD
#define SCHED_TRANSFORMOPS_PASSES_TD

include "mlir/Pass/PassBase.td"

def ApplyScript : Pass<"sched-apply-script"> {
  let summary = "Schedule kernels as a script says";
  let description = [{
    Runs the sequence `@__transform_main` of `file`. It differs from
    `--transform-interpreter` in that the script is apart from the program, and
    that `transform.sched.auto_schedule` knows the target.
  }];
  let options = [
    Option<"file", "file", "std::string", "", "The script">,
    Option<"target", "target", "std::string", [{"cpu"}],
           "The target, as a preset and its overrides">
  ];
  let dependentDialects = ["transform::TransformDialect"];
}

#endif // SCHED_TRANSFORMOPS_PASSES_TD
