//===- NDDMABase.td - The nddma dialect, types and enums ---*- tablegen -*-===//

#ifndef SCHED_DIALECT_NDDMA_NDDMABASE_TD
#define SCHED_DIALECT_NDDMA_NDDMABASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def NDDMA_Dialect : Dialect {
  let name = "nddma";
  let cppNamespace = "::mlir::nddma";
  let summary = "DMA transfers and tile-wide vector calls of an Ascend core";
  let description = [{
    A vector core of an Ascend 950 computes only in its own unified buffer. It
    fills and drains that buffer by DMA, on pipes that run beside the vector
    unit and are ordered by queues. The ops here stand for the vendor's calls,
    with the vendor's units, and `scf` and `arith` supply loops and indices.

    ```mlir
    nddma.launch %c1 {
      %queue = nddma.queue through bytes 256 buffers 2
      %x = nddma.global %input : memref<?xf32> to !nddma.global<f32>
      %empty = nddma.alloc %queue : !nddma.local<f32>
      nddma.load compact %x[%c0] to %empty rows %c6 bytes %c40 gaps(%c52, %c0)
          : !nddma.local<f32>
      nddma.enqueue %queue, %empty : !nddma.local<f32>
      ...
    }
    ```

    The device checks no range, so the verifiers check all. A number that has a
    limit is a constant or the result of `nddma.bounded`; only offsets and
    strides in global memory may be any value.
  }];
  let useDefaultTypePrinterParser = 1;
}

class NDDMA_TensorType<string name, string typeMnemonic>
    : TypeDef<NDDMA_Dialect, name> {
  let mnemonic = typeMnemonic;
  let parameters = (ins "Type":$elementType);
  let builders = [TypeBuilderWithInferredContext<(ins "Type":$elementType), [{
    return $_get(elementType.getContext(), elementType);
  }]>];
  let assemblyFormat = "`<` $elementType `>`";
  let genVerifyDecl = 1;
}

def NDDMA_GlobalType : NDDMA_TensorType<"Global", "global"> {
  let summary = "elements in global memory";
  let description = [{
    The elements are f16, bf16, f32, f64, or integers of 8 to 64 bits. A
    signless integer counts as signed.
  }];
}

def NDDMA_LocalType : NDDMA_TensorType<"Local", "local"> {
  let summary = "elements in the unified buffer, from a multiple of 32 bytes";
}

def NDDMA_QueueType : TypeDef<NDDMA_Dialect, "Queue"> {
  let mnemonic = "queue";
  let summary = "a handle to a `nddma.queue`";
}

def NDDMA_TableType : TypeDef<NDDMA_Dialect, "Table"> {
  let mnemonic = "table";
  let summary = "a handle to a `nddma.table`";
}

class NDDMA_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary, !foreach(i, !range(cases),
        I32EnumAttrCase<
            !toupper(!substr(cases[i], 0, 1)) # !substr(cases[i], 1), i,
            cases[i]>)> {
  let cppNamespace = "::mlir::nddma";
}

def NDDMA_Mode : NDDMA_Enum<"Mode", "how rows lie in the unified buffer",
    ["normal", "compact"]>;

def NDDMA_Flow : NDDMA_Enum<"Flow", "the pipes that a queue connects",
    ["in", "out", "through"]>;

def NDDMA_Function : NDDMA_Enum<"Function", "an elementwise vector call",
    ["add", "sub", "mul", "div", "max", "min", "and", "or", "xor", "shl", "shr",
     "power", "fmod", "copy", "abs", "neg", "exp", "ln", "sqrt", "rsqrt",
     "tanh", "erf", "sin", "cos"]>;

def NDDMA_Rounding : NDDMA_Enum<"Rounding", "how a cast rounds",
    ["none", "rint", "floor", "ceil", "round", "trunc"]>;

def NDDMA_Relation : NDDMA_Enum<"Relation", "a comparison",
    ["lt", "gt", "eq", "le", "ge", "ne"]>;

def NDDMA_Direction : NDDMA_Enum<"Direction", "the axis that is reduced",
    ["rows", "columns"]>;

#endif // SCHED_DIALECT_NDDMA_NDDMABASE_TD
