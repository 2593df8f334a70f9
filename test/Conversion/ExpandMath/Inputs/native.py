"""Expands functions on pointers for this machine, and loads them."""

import ctypes
import itertools
import os
import subprocess

LOWERING = [
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
serial_numbers = itertools.count()


def elementwise(name, body, operand_type, result_type, lanes):
    """Returns a function that stores `body` of %x and %y, as %r, for `lanes` elements a step."""

    def access(action, pointer, element):
        shaped = f"vector<{lanes}x{element}>" if lanes else element
        address = f"%{pointer}p = llvm.getelementptr %{pointer}s[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {element}\n"
        if action == "load":
            return f"{address}%{pointer} = llvm.load %{pointer}p {{alignment = 1}} : !llvm.ptr -> {shaped}"
        return (
            f"{address}llvm.store %{pointer}, %{pointer}p {{alignment = 1}} : {shaped}, !llvm.ptr"
        )

    return f"""
    func.func @{name}(%xs: !llvm.ptr, %ys: !llvm.ptr, %rs: !llvm.ptr, %count: i64) {{
      %zero = arith.constant 0 : i64
      %step = arith.constant {lanes or 1} : i64
      scf.for %i = %zero to %count step %step : i64 {{
        {access("load", "x", operand_type)}
        {access("load", "y", operand_type)}
        {body}
        {access("store", "r", result_type)}
      }}
      return
    }}"""


def load(source, compiler, scratch):
    """Returns a function that calls a function of `source` on three arrays."""
    path = os.path.abspath(f"{scratch}.{next(serial_numbers)}")
    text = source.encode()
    for command in (
        ["sched-opt", "--sched-expand-math=use-libm=false", *LOWERING],
        ["mlir-translate", "--mlir-to-llvmir"],
        ["opt", "-passes=instcombine<no-verify-fixpoint>"],
        ["llc", "-O1", "-mcpu=native", "--relocation-model=pic", "--filetype=obj", f"-o={path}.o"],
        [compiler, "-shared", f"{path}.o", "-lm", "-o", f"{path}.so"],
    ):
        text = subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout
    library = ctypes.CDLL(f"{path}.so")

    def call(name, x, y, result):
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (x, y, result))
        library[name](*pointers, ctypes.c_int64(len(result)))
        return result

    return call
