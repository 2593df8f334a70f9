//===- Passes.td - Passes that schedule kernels ------------*- tablegen -*-===//

#ifndef SCHED_TRANSFORMS_PASSES_TD
#define SCHED_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def AutoSchedule : Pass<"sched-auto-schedule"> {
  let summary = "Give each unscheduled kernel the default schedule";
  let description = [{
    Specializes the kernel for dense tensors and for classes of its dynamic
    sizes, and schedules each variant with the primitives. A kernel that has
    any schedule already is left as it is.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "The target, as a preset and its overrides">,
    Option<"explain", "explain", "bool", "false",
           "Say in a remark what was decided for each variant, and why">,
    ListOption<"choices", "choices", "std::string",
               "Values for the scheduler's choices, such as threads=128">,
    Option<"recipe", "recipe", "std::string", "",
           "A published schedule to use instead, such as x86:rule=released">,
    Option<"printScript", "print-script", "std::string", "",
           "Write the steps taken to this file, or to `-`, as a script">
  ];
  let dependentDialects = ["SchedDialect"];
}

def PrintLoops : Pass<"sched-print-loops"> {
  let summary = "Print each schedule as indented pseudo-code";
  let description = [{
    Writes the launches, loops, buffers and barriers of each kernel to standard
    output, for people to read. The IR does not change.
  }];
}

def RFactor : Pass<"sched-rfactor"> {
  let summary = "Split reductions into partial results and their combination";
  let description = [{
    Fuses the serial reduced loops of each reduction, splits them by `factor`,
    and keeps one part as an axis of a new stage, `NAME.partial`. By default
    that is the inner part, which suits threads and lanes; `keep=outer` gives
    chunks of `factor` elements, which suit blocks and cores.

    A reduction that cannot be regrouped stays in order, with a remark; if
    `stage` names it, that is an error.
  }];
  let options = [
    Option<"factor", "factor", "int64_t", "32", "The extent of the inner part">,
    Option<"keep", "keep", "std::string", [{"inner"}],
           "The part that indexes the partial results: inner or outer">,
    Option<"stage", "stage", "std::string", "",
           "Only the stages of this name">
  ];
}

def RewriteTransposeDMA : Pass<"sched-rewrite-transpose-dma"> {
  let summary = "Choose the order and the packing of each tile on Ascend";
  let description = [{
    For each launch with `tile` loops, decides how many of them each stage
    packs, and whether the copy of a transposed input keeps its source's order
    and is gathered in the buffer, or takes its readers' order and is loaded by
    NDDMA. That is recorded once, on the stage. `convert-sched-to-nddma` derives
    the rest from it: merged axes, Normal or Compact mode, each stride from a
    tail's actual size or a full tile's, loop mode and outer loops.

    Tile sizes stay as they are. The default scheduler makes the same choices
    together with its sizes, and takes the same words in its `choices`.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"ascend"}],
           "The target, as a preset and its overrides">,
    Option<"layout", "layout", "std::string", [{"auto"}],
           "By estimated cycles (auto), or normal, compact or published">,
    Option<"transpose", "transpose", "std::string", [{"auto"}],
           "By estimated cycles (auto), or in the buffer, or by nddma">
  ];
}

def BindThreads : Pass<"sched-bind-threads"> {
  let summary = "Spread the outputs of each launch over blocks and threads";
  let description = [{
    Fuses the serial spatial loops of each launch and gives them to blocks of
    `threads` threads, or on a CPU to cores. The partial results that
    `sched-rfactor` leaves are spread too: over the threads of the block that
    combines them if they fit, and otherwise over blocks of their own.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cuda"}],
           "The target, as a preset and its overrides">,
    Option<"threads", "threads", "int64_t", "256", "The threads of a block">,
    Option<"stage", "stage", "std::string", "",
           "Only the stages of this name">
  ];
}

def Vectorize : Pass<"sched-vectorize"> {
  let summary = "Give each stage lanes along the memory that it reads";
  let description = [{
    Splits the loop along which the stage's largest read is contiguous, or else
    its write, and makes the inner part vector lanes; the outer part keeps any
    binding. Partial vectors are masked. A stage with no such loop, or that has
    lanes already, is left as it is.
  }];
  let options = [
    Option<"width", "width", "int64_t", "4", "The number of lanes">,
    Option<"stage", "stage", "std::string", "",
           "Only the stages of this name">
  ];
}

#endif // SCHED_TRANSFORMS_PASSES_TD
