//===- SchedOps.td - Operations of the sched dialect -------*- tablegen -*-===//

#ifndef SCHED_DIALECT_SCHED_SCHEDOPS_TD
#define SCHED_DIALECT_SCHED_SCHEDOPS_TD

include "Dialect/Sched/SchedBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Sched_Op<string mnemonic, list<Trait> traits = []>
    : Op<Sched_Dialect, mnemonic, traits>;

// An op at the top level of a kernel whose results print under its own name.
class Sched_KernelMemberOp<string mnemonic, list<Trait> traits = []>
    : Sched_Op<mnemonic, traits # [
        NoMemoryEffect, HasParent<"KernelOp">,
        DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]>;

def Sched_Scalar : AnyTypeOf<[AnySignlessInteger, AnyFloat, Index]>;
def Sched_Tensor : RankedTensorOf<[Sched_Scalar]>;
def Sched_PositiveAttr : ConfinedAttr<I64Attr, [IntPositive]>;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def Sched_KernelOp : Sched_Op<"kernel", [
    NoMemoryEffect, SingleBlock, NoRegionArguments]> {
  let summary = "Stages that share axes and are scheduled together";
  let description = [{
    Holds axes, then combiners and stages, and yields the stages that are its
    results. Stages use tensors and scalars from outside directly. Each stage
    that is not attached to another is one launch.

    A kernel that holds requirements is a *variant*: it runs when they hold,
    and otherwise the kernel named by `otherwise` runs in its place.

    ```mlir
    %general = sched.kernel "f" -> tensor<?xf32> { ... }
    %result = sched.kernel "f.short" otherwise(%general : tensor<?xf32>)
        -> tensor<?xf32> {
      %n = sched.axis "n" to %size
      sched.require_extent %n at_most 1024
      ...
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<Sched_Tensor>:$fallback);
  let results = (outs Variadic<Sched_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $name (`otherwise` `(` $fallback^ `:` type($fallback) `)`)?
    `->` type($results) attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    SmallVector<StageOp, 8> getStages();
    /// The stage results that the kernel yields.
    OperandRange getYielded();
    /// The tensors from outside that stages read, in order of first use.
    SmallVector<Value> getInputs();
    /// The kernel that runs when this one's requirements fail, or null.
    KernelOp getFallbackKernel();
    /// Whether another kernel names this one in its `otherwise`.
    bool isFallback();
  }];
}

def Sched_RequireExtentOp : Sched_Op<"require_extent", [HasParent<"KernelOp">]> {
  let summary = "Restrict a variant to some sizes";
  let description = [{
    Constrains the product of the extents of `axes`. The host tests it before
    the launch, and the schedule may rely on it.

    ```mlir
    sched.require_extent %h, %w at_least 8 at_most 4096 multiple_of 4
    ```
  }];
  let arguments = (ins Variadic<Index>:$axes,
                       OptionalAttr<Sched_PositiveAttr>:$at_least,
                       OptionalAttr<Sched_PositiveAttr>:$at_most,
                       OptionalAttr<Sched_PositiveAttr>:$multiple_of);
  let assemblyFormat = [{
    $axes oilist(`at_least` $at_least | `at_most` $at_most |
                 `multiple_of` $multiple_of) attr-dict
  }];
  let hasVerifier = 1;
}

def Sched_RequireDenseOp : Sched_Op<"require_dense", [HasParent<"KernelOp">]> {
  let summary = "Restrict a variant to dense, aligned tensors";
  let description = [{
    Every input is row-major without gaps, and every input and result starts
    at a multiple of `alignment` bytes. Without this requirement an input may
    have any strides.

    ```mlir
    sched.require_dense align 16
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositivePowerOf2]>:$alignment);
  let assemblyFormat = "`align` $alignment attr-dict";
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

def Sched_AxisOp : Sched_KernelMemberOp<"axis"> {
  let summary = "An index that runs from zero to an extent";
  let description = [{
    Inside a stage, the result is the position along the axis. Whether an axis
    is spatial or reduced is its role in that stage. Names are unique in a
    kernel, so two axes of equal extent stay apart.

    ```mlir
    %m = sched.axis "m" to 128
    %n = sched.axis "n" to %size
    ```
  }];
  let arguments = (ins StrAttr:$name, Optional<Index>:$dynamic_extent,
                       I64Attr:$static_extent);
  let results = (outs Index:$axis);
  let builders = [OpBuilder<(ins "StringRef":$name, "OpFoldResult":$extent)>];
  let assemblyFormat = [{
    $name `to` custom<Extent>($dynamic_extent, $static_extent) attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    OpFoldResult getExtent();
  }];
}

def Sched_SplitOp : Sched_KernelMemberOp<"split", [AttrSizedOperandSegments]> {
  let summary = "Split an axis into an outer and an inner axis";
  let description = [{
    Defines `axis = outer * factor + inner`. The results are named after the
    axis, with `.outer` and `.inner`. When `factor` may not divide the extent,
    `tail` says what happens to the last tile:

    | Tail | Meaning | Legal when |
    |---|---|---|
    | `guard` (default) | points past the end are skipped | always |
    | `exact` | there is no partial tile | that is proved |
    | `peel` | as `guard`, with separate unguarded code for full tiles | always |
    | `shift` | the last tile moves back and overlaps its neighbour | the axis is spatial, and at least one tile long |
    | `lead` | the partial tile comes first: it computes a whole tile, but stores a result only up to where the second begins | as `shift` |

    ```mlir
    %k.outer, %k.inner = sched.split %k by 4  // extent 10: 0 1 2 3 | 4 5 6 7 | 8 9 . .
    ```

    An `origin` names an element of an input by axes. The tiling then starts
    early enough that, along the axis, each tile begins a multiple of
    `alignment` elements into that tensor. Rows of any length can so be read
    with aligned vectors. A stage has at most one such split.

    ```mlir
    %n.outer, %n.inner = sched.split %n by 512 origin %x[%m, %n] align 4 : tensor<8x1001xf32>
    ```
  }];
  let arguments = (ins Index:$axis, Sched_PositiveAttr:$factor,
                       DefaultValuedAttr<Sched_Tail, "Tail::Guard">:$tail,
                       Optional<Sched_Tensor>:$origin,
                       Variadic<Index>:$origin_indices,
                       OptionalAttr<Sched_PositiveAttr>:$alignment);
  let results = (outs Index:$outer, Index:$inner);
  let assemblyFormat = [{
    $axis `by` $factor (`tail` $tail^)?
    (`origin` $origin^ `[` $origin_indices `]` `align` $alignment `:` type($origin))?
    attr-dict
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Whether the partial tile moves over its neighbour, and needs no guard.
    bool overlaps() {
      return getTail() == Tail::Shift || getTail() == Tail::Lead;
    }
  }];
}

def Sched_FuseOp : Sched_KernelMemberOp<"fuse"> {
  let summary = "Join axes into one";
  let description = [{
    The result runs over all combinations of `axes`, the last fastest, and is
    named after them, joined by `_`. Taking it apart costs divisions, which
    cancel in the address of a tensor that is contiguous across the axes.

    ```mlir
    %h_w = sched.fuse %h, %w
    ```
  }];
  let arguments = (ins Variadic<Index>:$axes);
  let results = (outs Index:$fused);
  let assemblyFormat = "$axes attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

def Sched_CombinerOp : Sched_KernelMemberOp<"combiner"> {
  let summary = "How a reduction folds its contributions into a state";
  let description = [{
    The state is a tuple of scalars.

    `merge` takes two states and yields one. It is a promise that the operation
    is associative and commutative, up to the rounding that the numerics allow,
    with `identity` as its neutral state. Only a reduction with a `merge` may be
    reordered or run in parallel. A contribution is then itself a state.

    `step` takes a state and a contribution that comes after all those in the
    state. Alone, it describes a reduction that must run in order. Beside a
    `merge`, it is a cheaper equivalent for the contributions of a stage's own
    body, where their order is known; `rfactor` drops it for partial results.

    A state of type `index` that is only compared and selected, like an argmax's
    position, is kept in 32 bits where the extents allow.

    ```mlir
    %max = sched.combiner "max" identity [0xFF800000 : f32] merge(%a: f32, %b: f32) {
      %c = arith.maximumf %a, %b : f32
      sched.yield %c : f32
    }
    %sub = sched.combiner "sub" step(%state: i32, %x: i32) {
      %c = arith.subi %state, %x : i32
      sched.yield %c : i32
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, OptionalAttr<ArrayAttr>:$identity);
  let results = (outs Sched_CombinerType:$combiner);
  let regions = (region MaxSizedRegion<1>:$merge, MaxSizedRegion<1>:$step);
  let assemblyFormat = [{
    $name (`identity` $identity^)? (`merge` `` custom<Lambda>($merge)^)?
    (`step` `` custom<Lambda>($step)^)? attr-dict
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    bool canMerge() { return !getMerge().empty(); }
    SmallVector<Type> getStateTypes();
    SmallVector<Type> getContributionTypes();
  }];
}

def Sched_StageOp : Sched_KernelMemberOp<"stage", [
    AttrSizedOperandSegments, NoRegionArguments]> {
  let summary = "A loop nest that computes tensors element by element";
  let description = [{
    Each result has one dimension for each `spatial` axis. The body yields the
    element at the current position or, when the stage has a combiner, the
    contribution of the current position along the `reduced` axes. `init`
    yields the state that the reduction starts from; it is applied once,
    however the reduction is split, and defaults to the identity.

    The rest is the schedule, which never changes the result:

    - `loops` lists the leaf axes, outermost first, each with what runs it:
      `serial` (the default), `unroll`, `vector`, `thread.x`, `block.x` (also
      `y` and `z`), `cluster`, `core` or `tile`, which one DMA transfer or
      vector call covers as a whole. Leaves that share a mapping are its
      digits, the last fastest. Without `loops`, they are the stage's own axes.
    - `at %leaf` computes the stage inside that loop of its first reader (or,
      if it has none or is declared `global`, of the next stage that has the
      loop). `at launch` shares the launch but no loop. Without `at`, the stage
      is a launch of its own.
    - `scope` is where the elements live: `private` to a thread, in
      `workgroup` memory or `global`. The default is the narrowest that is
      legal. `pad` lengthens the rows of a workgroup buffer, to spread a column
      over the memory banks.
    - `packed N` lays out a tile. Its last `N` loops lie without gaps, so their
      strides shrink with a partial tile; each such group starts at a multiple
      of 32 bytes, where it would in a full tile. The default is 1.

    ```mlir
    %max = sched.stage "max" [%m] reduce [%n] with %maximum init(%lowest)
        loops [%m: block.x, %n.outer: unroll, %n.inner: thread.x]
        at %m scope private -> tensor<128xf32> {
      %element = sched.read %x[%m, %n] : tensor<128x1000xf32>
      sched.yield %element : f32
    }
    ```

    An initial value that differs between elements is a region:
    `init { %v = sched.read %start[%m] ... sched.yield %v : f32 }`.
  }];
  let arguments = (ins StrAttr:$name, Variadic<Index>:$spatial,
                       Variadic<Index>:$reduced,
                       Optional<Sched_CombinerType>:$combiner,
                       Variadic<Index>:$leaves, DenseI32ArrayAttr:$mappings,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$shared_loops,
                       OptionalAttr<Sched_Scope>:$scope,
                       OptionalAttr<Sched_PositiveAttr>:$pad,
                       OptionalAttr<Sched_PositiveAttr>:$packed);
  let results = (outs Variadic<Sched_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$init);
  let skipDefaultBuilders = 1;
  let builders = [
    // An unscheduled stage whose body is an empty block.
    OpBuilder<(ins "StringRef":$name, "TypeRange":$elementTypes,
                   "ValueRange":$spatial, CArg<"ValueRange", "{}">:$reduced,
                   CArg<"Value", "{}">:$combiner)>
  ];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    KernelOp getKernel() { return cast<KernelOp>((*this)->getParentOp()); }
    bool isReduction() { return static_cast<bool>(getCombiner()); }
    CombinerOp getCombinerOp();
    /// The spatial axes, then the reduced ones.
    SmallVector<Value> getAxes();
    SmallVector<Loop> getLoops();
    void setLoops(ArrayRef<Loop> loops);
    /// The values that the body yields.
    OperandRange getYielded();
    /// The reads in the body and in `init`.
    SmallVector<ReadOp, 8> getReads();
    /// The reads of this stage's results, in the order of their stages.
    SmallVector<ReadOp, 8> getReadsOfResults();
    /// Whether the kernel yields one of this stage's results.
    bool isOutput();
  }];
}

def Sched_ReadOp : Sched_Op<"read", [
    NoMemoryEffect,
    TypesMatchWith<"result is an element of the source", "source", "result",
                   "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let summary = "One element of an input or of an earlier stage";
  let description = [{
    The indices are any `index` values of the stage's body. They must be in
    bounds; put the read in a `sched.guard` where they may not be.

    ```mlir
    %column = affine.apply affine_map<(w, k) -> (w * 2 + k)>(%w, %k)
    %element = sched.read %x[%n, %column] : tensor<8x112xf32>
    ```
  }];
  let arguments = (ins Sched_Tensor:$source, Variadic<Index>:$indices);
  let results = (outs Sched_Scalar:$result);
  let assemblyFormat = "$source `[` $indices `]` attr-dict `:` type($source)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The stage that holds this read.
    StageOp getStage();
    /// The stage of the same kernel that is read, or null for an input.
    StageOp getProducer();
  }];
}

def Sched_GuardOp : Sched_Op<"guard", [
    RecursiveMemoryEffects, SingleBlock, NoRegionArguments,
    SameVariadicOperandSize,
    // AllTypesMatch would infer the result from a fixed operand position.
    TypesMatchWith<"`otherwise` has the type of the result", "result",
                   "otherwise", "$_self">]> {
  let summary = "A value inside a box, and another outside it";
  let description = [{
    Yields the body's value when `0 <= index < bound` for each pair, and
    `otherwise` when not; the body is then not evaluated. Padding,
    concatenation and inserted slices are guards around reads, so they are
    never copied.

    ```mlir
    %padded = sched.guard [%column] below [%width] otherwise %zero : f32 {
      %element = sched.read %x[%n, %column] : tensor<8x?xf32>
      sched.yield %element : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$indices, Variadic<Index>:$bounds,
                       Sched_Scalar:$otherwise);
  let results = (outs Sched_Scalar:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    ` ` `[` $indices `]` `below` ` ` `[` $bounds `]` `otherwise` $otherwise
    `:` type($result) attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
}

def Sched_YieldOp : Sched_Op<"yield", [
    Pure, Terminator,
    ParentOneOf<["KernelOp", "CombinerOp", "StageOp", "GuardOp"]>]> {
  let summary = "The values of a region";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // SCHED_DIALECT_SCHED_SCHEDOPS_TD
