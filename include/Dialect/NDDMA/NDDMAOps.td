//===- NDDMAOps.td - Operations of the nddma dialect -------*- tablegen -*-===//

#ifndef SCHED_DIALECT_NDDMA_NDDMAOPS_TD
#define SCHED_DIALECT_NDDMA_NDDMAOPS_TD

include "Dialect/NDDMA/NDDMABase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class NDDMA_Op<string mnemonic, list<Trait> traits = []>
    : Op<NDDMA_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

class NDDMA_Read<string summary = ""> : Arg<NDDMA_LocalType, summary, [MemRead]>;
class NDDMA_Written<string summary = "">
    : Arg<NDDMA_LocalType, summary, [MemWrite]>;

// The scalar unit has no narrower or wider floats; those travel as their bits.
def NDDMA_Scalar : AnyTypeOf<[I8, I16, I32, I64, F32]>;

defvar NDDMA_Element =
    "::llvm::cast<::mlir::nddma::LocalType>($_self).getElementType()";
class NDDMA_GlobalLike<string global, string local> : TypesMatchWith<
    "both sides have one element type", local, global,
    !strconcat("::mlir::nddma::GlobalType::get(", NDDMA_Element, ")")>;
class NDDMA_OptionalElementOf<string scalar, string local>
    : OptionalTypesMatchWith<"the scalar is an element", local, scalar,
                             NDDMA_Element>;
class NDDMA_LocalOf<string width, string signedness> : Type<
    CPred<"$_self == ::mlir::nddma::LocalType::get(::mlir::IntegerType::get("
          "$_self.getContext(), " # width # ", ::mlir::IntegerType::" #
          signedness # "))">,
    "local " # width # "-bit integers", "::mlir::nddma::LocalType">,
    BuildableType<"::mlir::nddma::LocalType::get(::mlir::IntegerType::get("
                  "$_builder.getContext(), " # width #
                  ", ::mlir::IntegerType::" # signedness # "))">;
def NDDMA_Mask : NDDMA_LocalOf<"8", "Unsigned">;
def NDDMA_Offsets : NDDMA_LocalOf<"32", "Signless">;
def NDDMA_Addresses : NDDMA_LocalOf<"64", "Signless">;

//===----------------------------------------------------------------------===//
// Launches and memory
//===----------------------------------------------------------------------===//

def NDDMA_LaunchOp : NDDMA_Op<"launch", [
    SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "Run a kernel on some vector cores";
  let description = [{
    The body uses memrefs and scalars from outside directly. Its queues, tables
    and buffers must fit the 248 KiB of a unified buffer.
  }];
  let arguments = (ins Index:$cores);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$cores attr-dict-with-keyword $region";
  let hasVerifier = 0;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The end of the last `nddma.buffer` in the scratch area.
    int64_t getScratchBytes();
    /// All that the kernel takes of the unified buffer.
    int64_t getBufferBytes();
  }];
}

def NDDMA_CoreIndexOp : NDDMA_Op<"core_index", [Pure]> {
  let summary = "The number of this core in its launch";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def NDDMA_BoundedOp : NDDMA_Op<"bounded", [Pure]> {
  let summary = "A number, with what the tiling guarantees of it";
  let description = [{
    ```mlir
    %bytes = nddma.bounded %0 from 4 to 40 multiple_of 4
    ```
  }];
  let arguments = (ins Index:$value, I64Attr:$least, I64Attr:$most,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "1">:$multiple_of);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    $value `from` $least `to` $most (`multiple_of` $multiple_of^)? attr-dict
  }];
}

def NDDMA_GlobalOp : NDDMA_Op<"global", [Pure]> {
  let summary = "A flat memref of the host's, as global memory";
  let description = [{
    The element type may change to another of the same size.
  }];
  let arguments = (ins MemRefRankOf<[AnyType], [1]>:$memref);
  let results = (outs NDDMA_GlobalType:$result);
  let assemblyFormat = [{
    $memref attr-dict `:` type($memref) `to` qualified(type($result))
  }];
}

def NDDMA_BufferOp : NDDMA_Op<"buffer"> {
  let summary = "A part of the scratch area, which only vector calls use";
  let description = [{
    Buffers whose lives do not overlap may share bytes.

    ```mlir
    %sum = nddma.buffer bytes 256 at 1024 : !nddma.local<f32>
    ```
  }];
  let arguments = (ins I64Attr:$bytes, I64Attr:$offset);
  let results = (outs Res<NDDMA_LocalType, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    `bytes` $bytes `at` $offset attr-dict `:` qualified(type($result))
  }];
}

def NDDMA_ViewOp : NDDMA_Op<"view", [Pure]> {
  let summary = "A local tensor from an offset on, or as another type";
  let description = [{
    The offset counts elements of the source, and is a multiple of 32 bytes.
  }];
  let arguments = (ins NDDMA_LocalType:$source, Optional<Index>:$offset);
  let results = (outs NDDMA_LocalType:$result);
  let assemblyFormat = [{
    $source (`[` $offset^ `]`)? attr-dict `:` qualified(type($source)) `to`
    qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Queues
//===----------------------------------------------------------------------===//

def NDDMA_QueueOp : NDDMA_Op<"queue", [HasParent<"LaunchOp">]> {
  let summary = "Buffers that pass from one pipe to another";
  let description = [{
    An `in` queue leads from loads to vector calls, an `out` queue from vector
    calls to stores, and a `through` queue from loads to stores. The first pipe
    writes between `alloc` and `enqueue`, and the second reads between `dequeue`
    and `free`. With two buffers, both can work at once.
  }];
  let arguments = (ins NDDMA_Flow:$flow, I64Attr:$bytes, I64Attr:$buffers);
  let results = (outs Res<NDDMA_QueueType, "", [MemAlloc]>:$result);
  let assemblyFormat = "$flow `bytes` $bytes `buffers` $buffers attr-dict";
}

class NDDMA_TakeOp<string mnemonic> : NDDMA_Op<mnemonic> {
  let arguments = (ins NDDMA_QueueType:$queue);
  let results = (outs NDDMA_LocalType:$result);
  let assemblyFormat = "$queue attr-dict `:` qualified(type($result))";
}

class NDDMA_GiveOp<string mnemonic> : NDDMA_Op<mnemonic> {
  let arguments = (ins NDDMA_QueueType:$queue, NDDMA_LocalType:$tensor);
  let assemblyFormat = [{
    $queue `,` $tensor attr-dict `:` qualified(type($tensor))
  }];
}

def NDDMA_AllocOp : NDDMA_TakeOp<"alloc"> {
  let summary = "Wait for a free buffer of a queue";
}
def NDDMA_EnqueueOp : NDDMA_GiveOp<"enqueue"> {
  let summary = "Hand a written buffer to the next pipe";
}
def NDDMA_DequeueOp : NDDMA_TakeOp<"dequeue"> {
  let summary = "Wait for the oldest written buffer of a queue";
}
def NDDMA_FreeOp : NDDMA_GiveOp<"free"> {
  let summary = "Hand a buffer back to its queue";
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

def NDDMA_LoadOp : NDDMA_Op<"load", [
    AttrSizedOperandSegments, NDDMA_GlobalLike<"source", "target">,
    NDDMA_OptionalElementOf<"value", "target">]> {
  let summary = "Copy rows from global memory (DataCopyPad)";
  let description = [{
    Copies at most 4095 `rows` of `bytes` each, from an offset in elements. The
    `gaps` run from the end of a row to the start of the next: in the source
    they count bytes, and in the target blocks of 32 bytes.

    In `normal` mode each row starts a block, and `pad` puts up to 32 bytes of
    `value` before and after it, counted in elements. In `compact` mode rows
    follow each other at once, so the target has no gap and no padding.

    `loop` repeats the copy in two more dimensions. It has the vendor's order:
    the inner and outer counts, then the source's and target's pitches in bytes
    of the inner loop, then those of the outer. A pitch in the target is a
    multiple of 32.

    ```mlir
    nddma.load compact %x[%c0] to %tile rows %c3 bytes %c12 gaps(%c10, %c0)
        loop(%c4, %c1, %c66, %c64, %c0, %c0) : !nddma.local<f16>
    ```
  }];
  let arguments = (ins NDDMA_Mode:$mode,
      Arg<NDDMA_GlobalType, "", [MemRead]>:$source, Index:$offset,
      NDDMA_Written<>:$target, Index:$rows, Index:$bytes, Index:$source_gap,
      Index:$target_gap, Variadic<Index>:$loop, Variadic<Index>:$pad,
      Optional<NDDMA_Scalar>:$value);
  let assemblyFormat = [{
    $mode $source `[` $offset `]` `to` $target `rows` $rows `bytes` $bytes
    `gaps` `(` $source_gap `,` $target_gap `)` (`loop` `(` $loop^ `)`)?
    (`pad` `(` $pad^ `)`)? (`with` $value^)? attr-dict `:`
    qualified(type($target))
  }];
}

def NDDMA_StoreOp : NDDMA_Op<"store", [NDDMA_GlobalLike<"target", "source">]> {
  let summary = "Copy rows to global memory (DataCopyPad)";
  let description = [{
    The reverse of `nddma.load`: here the source's gap counts blocks and the
    target's bytes. Padding never reaches global memory.
  }];
  let arguments = (ins NDDMA_Mode:$mode, NDDMA_Read<>:$source,
      Arg<NDDMA_GlobalType, "", [MemWrite]>:$target, Index:$offset, Index:$rows,
      Index:$bytes, Index:$source_gap, Index:$target_gap,
      Variadic<Index>:$loop);
  let assemblyFormat = [{
    $mode $source `to` $target `[` $offset `]` `rows` $rows `bytes` $bytes
    `gaps` `(` $source_gap `,` $target_gap `)` (`loop` `(` $loop^ `)`)?
    attr-dict `:` qualified(type($source))
  }];
}

def NDDMA_LoadNDOp : NDDMA_Op<"load_nd", [
    AttrSizedOperandSegments, NDDMA_GlobalLike<"source", "target">,
    NDDMA_OptionalElementOf<"value", "target">]> {
  let summary = "Copy a box with any strides from global memory (NDDMA)";
  let description = [{
    The box has 1 to 5 dimensions, innermost first as in the vendor's call, and
    all numbers count elements. A source stride of 0 broadcasts. `pad` adds up
    to 255 elements before and after each dimension. They hold `value`, which
    is 0 by default, and must be for 64-bit elements.

    ```mlir
    nddma.load_nd %x[%c158] to %tile sizes [%c4, %c3]
        strides [%c23, %c1] to [%c1, %c4] : !nddma.local<f32>
    ```
  }];
  let arguments = (ins Arg<NDDMA_GlobalType, "", [MemRead]>:$source,
      Index:$offset, NDDMA_Written<>:$target, Variadic<Index>:$sizes,
      Variadic<Index>:$source_strides, Variadic<Index>:$target_strides,
      Variadic<Index>:$before, Variadic<Index>:$after,
      Optional<NDDMA_Scalar>:$value);
  let assemblyFormat = [{
    $source `[` $offset `]` `to` $target `sizes` ` ` `[` $sizes `]`
    `strides` ` ` `[` $source_strides `]` `to` ` ` `[` $target_strides `]`
    (`pad` ` ` `[` $before^ `]` ` ` `[` $after `]`)? (`with` $value^)? attr-dict
    `:` qualified(type($target))
  }];
}

def NDDMA_LoadScalarsOp : NDDMA_Op<"load_scalars", [
    NDDMA_GlobalLike<"source", "target">]> {
  let summary = "Fetch elements of global memory one by one";
  let description = [{
    Sets `target[i]` to `source[offsets[i]]` for each `i` below `count`, on the
    scalar unit, in step with the vector calls around it. It is the slow way
    out for a read that no DMA transfer can make.
  }];
  let arguments = (ins Arg<NDDMA_GlobalType, "", [MemRead]>:$source,
      Arg<NDDMA_Addresses, "", [MemRead]>:$offsets, NDDMA_Written<>:$target,
      Index:$count);
  let assemblyFormat = [{
    $source `[` $offsets `]` `to` $target `count` $count attr-dict `:`
    qualified(type($target))
  }];
}

//===----------------------------------------------------------------------===//
// Vector calls
//===----------------------------------------------------------------------===//

def NDDMA_FillOp : NDDMA_Op<"fill", [
    TypesMatchWith<"the value is an element", "target", "value",
                   NDDMA_Element>]> {
  let summary = "Set the first elements of a tensor to a scalar (Duplicate)";
  let arguments = (ins NDDMA_Scalar:$value, NDDMA_Written<>:$target,
                       Index:$count);
  let assemblyFormat = [{
    $value `to` $target `count` $count attr-dict `:` qualified(type($target))
  }];
}

def NDDMA_ComputeOp : NDDMA_Op<"compute", [
    AttrSizedOperandSegments, AllTypesMatch<["target", "lhs"]>,
    OptionalTypesMatchWith<"operands have one type", "target", "rhs", "$_self">,
    NDDMA_OptionalElementOf<"scalar", "target">]> {
  let summary = "Apply a function to the first elements of tensors";
  let description = [{
    The second operand of `add`, `mul`, `max`, `min` and the shifts may be a
    scalar. A `count` is at least 1, here as in every vector call.

    ```mlir
    nddma.compute sub %x, %max to %difference count %n : !nddma.local<f32>
    nddma.compute mul %x by %scale to %product count %n : !nddma.local<f32>
    ```
  }];
  let arguments = (ins NDDMA_Function:$function, NDDMA_Read<>:$lhs,
      Arg<Optional<NDDMA_LocalType>, "", [MemRead]>:$rhs,
      Optional<NDDMA_Scalar>:$scalar, NDDMA_Written<>:$target, Index:$count);
  let assemblyFormat = [{
    $function $lhs (`,` $rhs^)? (`by` $scalar^)? `to` $target `count` $count
    attr-dict `:` qualified(type($target))
  }];
}

def NDDMA_CastOp : NDDMA_Op<"cast"> {
  let summary = "Convert the first elements of a tensor";
  let description = [{
    Nothing saturates: a narrower integer keeps the low bits, and a float
    overflows to infinity.
  }];
  let arguments = (ins NDDMA_Rounding:$rounding, NDDMA_Read<>:$source,
                       NDDMA_Written<>:$target, Index:$count);
  let assemblyFormat = [{
    $rounding $source `to` $target `count` $count attr-dict `:`
    qualified(type($source)) `to` qualified(type($target))
  }];
}

def NDDMA_CompareOp : NDDMA_Op<"compare", [AllTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Set a bit for each pair of elements in a relation";
  let description = [{
    The elements that `count` covers are a multiple of 256 bytes.
  }];
  let arguments = (ins NDDMA_Relation:$relation, NDDMA_Read<>:$lhs,
      NDDMA_Read<>:$rhs, Arg<NDDMA_Mask, "", [MemWrite]>:$target, Index:$count);
  let assemblyFormat = [{
    $relation $lhs `,` $rhs `to` $target `count` $count attr-dict `:`
    qualified(type($lhs))
  }];
}

def NDDMA_SelectOp : NDDMA_Op<"select", [
    AllTypesMatch<["target", "lhs", "rhs"]>]> {
  let summary = "Take elements of `lhs` where a bit is set, else of `rhs`";
  let arguments = (ins Arg<NDDMA_Mask, "", [MemRead]>:$mask, NDDMA_Read<>:$lhs,
      NDDMA_Read<>:$rhs, NDDMA_Written<>:$target, Index:$count);
  let assemblyFormat = [{
    $mask `,` $lhs `,` $rhs `to` $target `count` $count attr-dict `:`
    qualified(type($target))
  }];
}

def NDDMA_ReduceOp : NDDMA_Op<"reduce", [AllTypesMatch<["target", "source"]>]> {
  let summary = "Reduce each row or each column of a dense matrix";
  let description = [{
    The function is `add`, `max` or `min`. The source is destroyed.

    ```mlir
    nddma.reduce add rows %x shape [%m, %n] to %sums : !nddma.local<f32>
    ```
  }];
  let arguments = (ins NDDMA_Function:$function, NDDMA_Direction:$direction,
      Arg<NDDMA_LocalType, "", [MemRead, MemWrite]>:$source, Index:$rows,
      Index:$columns, NDDMA_Written<>:$target);
  let assemblyFormat = [{
    $function $direction $source `shape` ` ` `[` $rows `,` $columns `]` `to`
    $target attr-dict `:` qualified(type($target))
  }];
}

def NDDMA_BroadcastOp : NDDMA_Op<"broadcast", [
    SameVariadicOperandSize, TypesMatchWith<"both sides have one type",
                                            "target", "source", "$_self">]> {
  let summary = "Repeat a dense array along its dimensions of size 1";
  let arguments = (ins NDDMA_Read<>:$source, Variadic<Index>:$source_shape,
                       NDDMA_Written<>:$target, Variadic<Index>:$target_shape);
  let assemblyFormat = [{
    $source `shape` ` ` `[` $source_shape `]` `to` $target `shape` ` `
    `[` $target_shape `]` attr-dict `:` qualified(type($target))
  }];
}

def NDDMA_FirstOp : NDDMA_Op<"first", [
    TypesMatchWith<"the result is an element", "source", "result",
                   NDDMA_Element>]> {
  let summary = "The first element of a tensor, as a scalar";
  let description = [{
    The scalar unit waits for the vector calls before it.
  }];
  let arguments = (ins NDDMA_Read<>:$source);
  let results = (outs NDDMA_Scalar:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($source))";
}

//===----------------------------------------------------------------------===//
// Rearranging a tile
//===----------------------------------------------------------------------===//

def NDDMA_TableOp : NDDMA_Op<"table", [HasParent<"LaunchOp">]> {
  let summary = "Room for the indices of a ramp or a transpose";
  let description = [{
    A table remembers what it holds, and is filled again only when it is used
    with other sizes or strides. So full tiles pay for it once.
  }];
  let arguments = (ins I64Attr:$bytes);
  let results = (outs Res<NDDMA_TableType, "", [MemAlloc]>:$result);
  let assemblyFormat = "`bytes` $bytes attr-dict";
}

def NDDMA_RampOp : NDDMA_Op<"ramp", [SameVariadicOperandSize]> {
  let summary = "A linear function of the position in a tile";
  let description = [{
    The tile has `sizes`, outermost first, and lies at `strides`, which descend
    to 1. Position `p` holds the sum of `p[d] * steps[d]`, and each gap holds
    the value of some position. The result is the table itself: it is read
    only, and good until the table is next used.
  }];
  let arguments = (ins NDDMA_TableType:$table, Variadic<Index>:$sizes,
                       Variadic<Index>:$strides, Variadic<Index>:$steps);
  let results = (outs NDDMA_Offsets:$result);
  let assemblyFormat = [{
    $table `sizes` ` ` `[` $sizes `]` `strides` ` ` `[` $strides `]`
    `steps` ` ` `[` $steps `]` attr-dict
  }];
}

def NDDMA_TransposeOp : NDDMA_Op<"transpose", [
    SameVariadicOperandSize, TypesMatchWith<"both sides have one type",
                                            "target", "source", "$_self">]> {
  let summary = "Copy a tile to another layout inside the unified buffer";
  let description = [{
    The tile has `sizes`, in the order of the target, whose strides descend to
    1. The source starts at any element and has any strides that are not
    negative, so this also shifts, slices and broadcasts. It is a gather by a
    ramp in `table`, and overwrites the gaps of the target too.

    ```mlir
    nddma.transpose %x[%c0] to %y sizes [%c3, %c4]
        strides [%c1, %c3] to [%c4, %c1] table %table : !nddma.local<f32>
    ```
  }];
  let arguments = (ins NDDMA_Read<>:$source, Index:$offset,
      NDDMA_Written<>:$target, Variadic<Index>:$sizes,
      Variadic<Index>:$source_strides, Variadic<Index>:$target_strides,
      NDDMA_TableType:$table);
  let assemblyFormat = [{
    $source `[` $offset `]` `to` $target `sizes` ` ` `[` $sizes `]`
    `strides` ` ` `[` $source_strides `]` `to` ` ` `[` $target_strides `]`
    `table` $table attr-dict `:` qualified(type($target))
  }];
}

def NDDMA_GatherOp : NDDMA_Op<"gather", [AllTypesMatch<["target", "source"]>]> {
  let summary = "Pick elements of a local tensor by their offsets in bytes";
  let arguments = (ins NDDMA_Read<>:$source,
      Arg<NDDMA_Offsets, "", [MemRead]>:$offsets, NDDMA_Written<>:$target,
      Index:$count);
  let assemblyFormat = [{
    $source `[` $offsets `]` `to` $target `count` $count attr-dict `:`
    qualified(type($target))
  }];
}

#endif // SCHED_DIALECT_NDDMA_NDDMAOPS_TD
