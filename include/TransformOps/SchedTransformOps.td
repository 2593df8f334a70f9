//===- SchedTransformOps.td - Primitives as transform ops --*- tablegen -*-===//

#ifndef SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_TD
#define SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_TD

include "Dialect/Sched/SchedBase.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/IR/TransformTypes.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Sched_TransformOp<string mnemonic>
    : Op<Transform_Dialect, "sched." # mnemonic, [
        DeclareOpInterfaceMethods<TransformOpInterface>,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]>;

// A primitive. Its `edit` calls the `Schedule` method of the same name, which
// prints itself in `format` through a `Schedule::Step`.
class Sched_StepOp<string mnemonic, dag args, string format>
    : Sched_TransformOp<mnemonic> {
  let arguments = !con((ins Transform_AnyOpType:$kernel), args);
  let assemblyFormat = "$kernel " # format # " attr-dict";
  let extraClassDeclaration = "void edit(::mlir::sched::NamedSchedule &s);";
  let extraClassDefinition = [{
    DiagnosedSilenceableFailure $cppClass::apply(TransformRewriter &rewriter,
        TransformResults &results, TransformState &state) {
      return applyStep(*this, rewriter, results, state,
                       [&](sched::NamedSchedule &s) { edit(s); });
    }
    void $cppClass::getEffects(Effects &effects) {
      getStepEffects(*this, effects);
    }
  }];
}

// A primitive on one stage, which is written `%kernel["stage"]`.
class Sched_StageStepOp<string mnemonic, dag args = (ins), string format = "">
    : Sched_StepOp<mnemonic, !con((ins StrAttr:$stage), args),
                   "`[` $stage `]` " # format>;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def SchedKernelOp : Sched_TransformOp<"kernel"> {
  let summary = "Find a kernel by its name";
  let description = [{
    A function's first kernel has its name, and the next ones add `.1`, `.2`
    and so on. The handle stays valid through all `transform.sched` ops.

    ```mlir
    %k = transform.sched.kernel "softmax" in %root
    ```
  }];
  let arguments = (ins StrAttr:$name, Transform_AnyOpType:$root);
  let results = (outs Transform_AnyOpType:$kernel);
  let assemblyFormat = "$name `in` $root attr-dict";
}

def SchedSpecializeOp : Sched_StepOp<"specialize",
    (ins StrAttr:$suffix, DefaultValuedAttr<I64Attr, "0">:$dense,
         TypedArrayAttrBase<StrArrayAttr, "lists of axes">:$axes,
         DenseI64ArrayAttr:$bounds),
    "$suffix (`dense` $dense^)? `` custom<Conditions>($axes, $bounds)"> {
  let summary = "Make a variant for some sizes, or for dense tensors";
  let description = [{
    Returns a copy of the kernel, `KERNEL.suffix`, that runs when all of the
    conditions hold, and whose schedule may rely on them. The kernel stays as
    its fallback, and earlier variants are tried first.

    `dense N` asks for row-major tensors without gaps, aligned to N bytes. Each
    `when` bounds the product of the extents of some axes.

    ```mlir
    %short = transform.sched.specialize %k "short" dense 16 when ["d1"] at_most 1024 multiple_of 4
    %few = transform.sched.specialize %k "few" when ["d0"] at_most 8 when ["d1"] at_least 8192
    ```
  }];
  let results = (outs Transform_AnyOpType:$variant);
  let hasVerifier = 1;
}

def SchedAutoScheduleOp : Sched_TransformOp<"auto_schedule"> {
  let summary = "Give a variant or a fallback the default schedule";
  let description = [{
    The stages of the kernel must be unscheduled. `target` defaults to the one
    being compiled for, which under `--transform-interpreter` is `cpu`.

    ```mlir
    transform.sched.auto_schedule %k
    transform.sched.auto_schedule %short target "cuda"
    ```
  }];
  let arguments = (ins Transform_AnyOpType:$kernel,
                       OptionalAttr<StrAttr>:$target);
  let assemblyFormat = "$kernel (`target` $target^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def SchedSplitOp : Sched_StageStepOp<"split",
    (ins StrAttr:$axis, I64Attr:$factor,
         DefaultValuedAttr<Sched_Tail, "::mlir::sched::Tail::Guard">:$tail,
         OptionalAttr<StrAttr>:$origin, OptionalAttr<I64Attr>:$alignment),
    "$axis `by` $factor (`tail` $tail^)? (`origin` $origin^ `align` $alignment)?"> {
  let summary = "Replace a loop by two";
  let description = [{
    The loops are `AXIS.outer` and `AXIS.inner`, which has `factor` iterations.
    `tail` is `guard` (the default), `exact`, `peel`, `shift` or `lead`. With an
    `origin`, tiles begin at aligned elements of that input. `sched.split`
    describes both.

    ```mlir
    transform.sched.split %k["sum"] "d1" by 32 tail peel
    transform.sched.split %k["sum"] "d1" by 512 origin "in0" align 4
    ```
  }];
}

def SchedFuseOp : Sched_StageStepOp<"fuse",
    (ins StrArrayAttr:$axes), "$axes"> {
  let summary = "Replace loops by one";
  let description = [{
    The loops must be all spatial or all reduced. The new one takes the place
    of the first, and its name is theirs joined by `_`.

    ```mlir
    transform.sched.fuse %k["sum"] ["d0", "d1"]  // Makes "d0_d1".
    ```
  }];
}

def SchedReorderOp : Sched_StageStepOp<"reorder",
    (ins StrArrayAttr:$axes), "$axes"> {
  let summary = "Put loops in an order";
  let description = [{
    The loops fill the places that they hold now, outermost first, and the
    other loops stay where they are.

    ```mlir
    transform.sched.reorder %k["sum"] ["d1.outer", "d0", "d1.inner"]
    ```
  }];
}

def SchedBindOp : Sched_StageStepOp<"bind",
    (ins StrAttr:$axis, StrAttr:$mapping), "$axis `to` custom<Word>($mapping)"> {
  let summary = "Say what runs the iterations of a loop";
  let description = [{
    The mapping is `thread.x`, `block.x` (also `y` and `z`), `cluster`, `core`,
    `tile`, `vector`, `unroll` or `serial`. A reduced loop may go on anything
    but blocks and cores, for which it needs an `rfactor` first.

    ```mlir
    transform.sched.bind %k["sum"] "d1.inner" to thread.x
    ```
  }];
}

class Sched_BindShorthandOp<string mnemonic, string mapping>
    : Sched_StageStepOp<mnemonic, (ins StrAttr:$axis), "$axis"> {
  let description = !subst("MNEMONIC", mnemonic, !subst("MAPPING", mapping, [{
    Short for `bind` to `MAPPING`.

    ```mlir
    transform.sched.MNEMONIC %k["sum"] "d0.inner"
    ```
  }]));
}

def SchedParallelOp : Sched_BindShorthandOp<"parallel", "core"> {
  let summary = "Spread a loop over the cores of a CPU";
}

def SchedUnrollOp : Sched_BindShorthandOp<"unroll", "unroll"> {
  let summary = "Write out the iterations of a loop";
}

def SchedVectorizeOp : Sched_BindShorthandOp<"vectorize", "vector"> {
  let summary = "Run the iterations of a loop as the lanes of a vector";
}

def SchedMergeAxesOp : Sched_StageStepOp<"merge_axes"> {
  let summary = "Fuse the loops across which memory is contiguous";
  let description = [{
    Fuses each run of neighbouring serial loops across which every access of
    the stage is contiguous if its tensors are dense. Unit axes join any run.

    ```mlir
    transform.sched.merge_axes %k["sum"]
    ```
  }];
}

def SchedFollowOp : Sched_StageStepOp<"follow",
    (ins StrAttr:$leader), "$leader"> {
  let summary = "Give a stage the loops of another";
  let description = [{
    Repeats the splits, fuses, order and bindings of `leader` over the axes
    that both stages have, so that one thread has the same elements in both.

    ```mlir
    transform.sched.follow %k["max"] "out"
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Placement
//===----------------------------------------------------------------------===//

def SchedComputeAtOp : Sched_StageStepOp<"compute_at",
    (ins StrAttr:$host, OptionalAttr<StrAttr>:$axis), "`in` $host (`at` $axis^)?"> {
  let summary = "Compute a stage inside a loop of a later one";
  let description = [{
    Without `at`, the stage runs at the start of the host's launch. An axis
    that the readers index by a window shrinks to `AXIS.box`, the part that one
    iteration reads. A later edit to a shared loop applies to both stages.

    Attach readers before what they read: a stage goes to its first reader that
    has the same loops, and is refused if that is not in the host's launch.

    ```mlir
    transform.sched.compute_at %k["max"] in "out" at "d0"
    ```
  }];
}

def SchedComputeInlineOp : Sched_StageStepOp<"compute_inline"> {
  let summary = "Compute a stage wherever it is read";
  let description = [{
    The stage must be neither a reduction nor a result. It is erased.

    ```mlir
    transform.sched.compute_inline %k["exp"]
    ```
  }];
}

def SchedSetScopeOp : Sched_StageStepOp<"set_scope",
    (ins Sched_Scope:$scope, DefaultValuedAttr<I64Attr, "0">:$pad),
    "$scope (`pad` $pad^)?"> {
  let summary = "Say where the elements of a stage live";
  let description = [{
    The scope is `private`, `workgroup` or `global`; without this step it is
    the narrowest that is legal. `pad` adds unused elements to each row of a
    workgroup buffer, which spreads a column over the memory banks.

    ```mlir
    transform.sched.set_scope %k["in0.cache"] workgroup pad 1
    ```
  }];
}

def SchedPrefetchOp : Sched_StageStepOp<"prefetch",
    (ins StrAttr:$axis, I64Attr:$distance, UnitAttr:$of_result),
    "$axis `by` $distance (`result` $of_result^)?"> {
  let summary = "Fetch what a stage will read later into the cache";
  let description = [{
    Each read of an input also fetches what it would read `distance` positions
    further along `axis`, one of the stage's own axes. With `result`, each store
    of the kernel's result does so instead. Only a CPU acts on it.

    ```mlir
    transform.sched.prefetch %k["exp"] "d0" by 1
    ```
  }];
}

def SchedStreamOp : Sched_StageStepOp<"stream"> {
  let summary = "Store a result past the caches";
  let description = [{
    Wherever a vector of the stage fills a whole cache line of its result, that
    line is written without being read first, and is not kept. No stage may read
    the result. Only a CPU acts on it.

    ```mlir
    transform.sched.stream %k["out"]
    ```
  }];
}

def SchedPackOp : Sched_StageStepOp<"pack", (ins I64Attr:$loops), "$loops"> {
  let summary = "Lay out the last tile loops of a stage without gaps";
  let description = [{
    By default each row of a tile starts at a multiple of 32 bytes. After this
    step only each group of the last `loops` tile loops does, which is what a
    DMA transfer in Compact mode reads and writes.

    ```mlir
    transform.sched.pack %k["in0.cache"] 2
    ```
  }];
}

def SchedFoldPaddingOp : Sched_StageStepOp<"fold_padding"> {
  let summary = "Put the padding that readers add into a copy";
  let description = [{
    The stage is a `cache_read` that `compute_at` has shrunk to a box, and its
    readers all pad it with one value. The box gets that value where it hangs
    over the tensor, and the readers lose their guards.

    ```mlir
    transform.sched.fold_padding %k["in0.cache"]
    ```
  }];
}

//===----------------------------------------------------------------------===//
// New stages
//===----------------------------------------------------------------------===//

def SchedRFactorOp : Sched_StageStepOp<"rfactor",
    (ins StrArrayAttr:$axes), "$axes"> {
  let summary = "Split a reduction into partial results and their combination";
  let description = [{
    Moves the work to a new stage, `STAGE.partial`, in which the reduced loops
    `axes` are spatial. The stage is left to reduce over those and to apply its
    initial value.

    ```mlir
    transform.sched.rfactor %k["sum"] ["d1.outer"]
    ```
  }];
}

def SchedMergeReductionsOp : Sched_StageStepOp<"merge_reductions",
    (ins StrAttr:$second), "$second"> {
  let summary = "Compute two reductions in one pass over the data";
  let description = [{
    Moves the work of two unscheduled reductions to a new stage,
    `FIRST_SECOND`. They must be independent, a maximum and a sum of
    `exp(x - maximum)`, or a sum and a sum of `(x - mean)^2`.

    ```mlir
    transform.sched.merge_reductions %k["max"] "sum"  // Makes "max_sum".
    ```
  }];
}

def SchedSeparateWindowOp : Sched_StageStepOp<"separate_window",
    (ins StrAttr:$axis, UnitAttr:$padded), "$axis (`padded` $padded^)?"> {
  let summary = "Reduce a window along one axis at a time";
  let description = [{
    Moves all of an unscheduled window reduction but the reduction over `axis`
    to a new stage, `STAGE.partial`. That has an element for each input
    position along the axis, so overlapping windows share them. With `padded`
    it also has one for each position in the padding, and the stage that reads
    it needs no guard.

    ```mlir
    transform.sched.separate_window %k["max"] "d4"
    ```
  }];
}

def SchedCompareAsIntegersOp : Sched_StageStepOp<"compare_as_integers"> {
  let summary = "Take a maximum or minimum of floats on integer keys";
  let description = [{
    Moves the work of an unscheduled `maximumf` or `minimumf` reduction to a
    new stage, `STAGE.keys`. That takes the maximum of integers that are ordered
    as the floats are, with NaN above all. Keys are as narrow as the data, and
    x86 compares them in one instruction.

    ```mlir
    transform.sched.compare_as_integers %k["max"]
    ```
  }];
}

def SchedCacheReadOp : Sched_StepOp<"cache_read",
    (ins StrAttr:$tensor, StrArrayAttr:$readers), "$tensor `for` $readers"> {
  let summary = "Read a tensor through a copy";
  let description = [{
    Makes a stage, `TENSOR.cache`, that `readers` read in the tensor's place.
    A dimension that they all index by one axis keeps that axis; dimension N
    otherwise gets the axis `TENSOR.dN`. Place the copy with `compute_at`.

    ```mlir
    transform.sched.cache_read %k "in0" for ["max", "sum", "out"]
    ```
  }];
}

def SchedCacheWriteOp : Sched_StageStepOp<"cache_write"> {
  let summary = "Write a stage through a copy";
  let description = [{
    Moves the work and the readers to a new stage, `STAGE.local`, and leaves
    the stage to copy it.

    ```mlir
    transform.sched.cache_write %k["sum"]
    ```
  }];
}

def SchedCacheSpanOp : Sched_StepOp<"cache_span",
    (ins StrAttr:$tensor, StrArrayAttr:$readers, OptionalAttr<StrAttr>:$axis,
         I64Attr:$lanes),
    "$tensor `for` $readers (`at` $axis^)? `lanes` $lanes"> {
  let summary = "Copy a contiguous part of an input to workgroup memory";
  let description = [{
    Makes a stage, `TENSOR.cache`, that copies what one iteration of the first
    reader's loop `axis` reads. The launch's threads load it as one flat run,
    in aligned vectors of `lanes` elements, so short or odd rows cost nothing.

    ```mlir
    transform.sched.cache_span %k "in0" for ["sum"] at "d0.outer" lanes 4
    ```
  }];
}

#endif // SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_TD
