//===- SchedBase.td - The sched dialect, its type and enums -*- tablegen -*-==//

#ifndef SCHED_DIALECT_SCHED_SCHEDBASE_TD
#define SCHED_DIALECT_SCHED_SCHEDBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Sched_Dialect : Dialect {
  let name = "sched";
  let cppNamespace = "::mlir::sched";
  let summary = "Loop nests with reduction axes, and their schedules";
  let description = [{
    A kernel is a list of stages over shared axes. A stage says what each
    element of a tensor is; its loops, attach point and scope say where and
    when that element is computed. The schedule is therefore checked data, and
    real loops are made once, by the materializer.

    ```mlir
    %sums = sched.kernel "row_sum" -> tensor<128xf32> {
      %m = sched.axis "m" to 128
      %n = sched.axis "n" to 1000
      %n.outer, %n.inner = sched.split %n by 32
      %add = sched.combiner "add" identity [-0.0 : f32] merge(%a: f32, %b: f32) {
        %c = arith.addf %a, %b : f32
        sched.yield %c : f32
      }
      %sum = sched.stage "sum" [%m] reduce [%n] with %add init(%zero)
          loops [%m: block.x, %n.outer, %n.inner: thread.x] -> tensor<128xf32> {
        %element = sched.read %x[%m, %n] : tensor<128x1000xf32>
        sched.yield %element : f32
      }
      sched.yield %sum : tensor<128xf32>
    }
    ```

    Extents of derived axes, guards, buffer sizes, barriers and the launch
    shape are derived and never stored.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let useDefaultTypePrinterParser = 1;
}

def Sched_CombinerType : TypeDef<Sched_Dialect, "Combiner"> {
  let mnemonic = "combiner";
  let summary = "a handle to a `sched.combiner`";
}

def Sched_Mapping : I32Enum<"Mapping", "what runs the iterations of a loop", [
    I32EnumCase<"Serial", 0, "serial">,
    I32EnumCase<"Unroll", 1, "unroll">,
    I32EnumCase<"Vector", 2, "vector">,
    I32EnumCase<"ThreadX", 3, "thread.x">,
    I32EnumCase<"ThreadY", 4, "thread.y">,
    I32EnumCase<"ThreadZ", 5, "thread.z">,
    I32EnumCase<"BlockX", 6, "block.x">,
    I32EnumCase<"BlockY", 7, "block.y">,
    I32EnumCase<"BlockZ", 8, "block.z">,
    I32EnumCase<"Cluster", 9, "cluster">,
    I32EnumCase<"Core", 10, "core">,
    I32EnumCase<"Tile", 11, "tile">]> {
  let cppNamespace = "::mlir::sched";
}

def Sched_Scope : I32EnumAttr<"Scope", "where the elements of a stage live", [
    I32EnumAttrCase<"Private", 0, "private">,
    I32EnumAttrCase<"Workgroup", 1, "workgroup">,
    I32EnumAttrCase<"Global", 2, "global">]> {
  let cppNamespace = "::mlir::sched";
}

def Sched_Tail : I32EnumAttr<"Tail", "what a split does with a partial tile", [
    I32EnumAttrCase<"Guard", 0, "guard">,
    I32EnumAttrCase<"Exact", 1, "exact">,
    I32EnumAttrCase<"Peel", 2, "peel">,
    I32EnumAttrCase<"Shift", 3, "shift">,
    I32EnumAttrCase<"Lead", 4, "lead">]> {
  let cppNamespace = "::mlir::sched";
}

#endif // SCHED_DIALECT_SCHED_SCHEDBASE_TD
