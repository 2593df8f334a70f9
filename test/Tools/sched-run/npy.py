# RUN: env PYTHONPATH=%S/Inputs %python -B %s %libraries %t | FileCheck %s
from pathlib import Path

import numpy as np
from tool import run

values = np.arange(24).reshape(2, 3, 4) - 5


def copy(entry, array, *flags, version=None):
    with open("in put.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    assert run(entry, "--input=in put.npy", "--output=out.npy", *flags) == ""
    result = np.load("out.npy")
    assert result.dtype == array.dtype.newbyteorder("=") and result.shape == array.shape
    return result


for name, dtype in [("i1", "?"), ("i8", "i1"), ("i8", "u1"), ("i32", ">i4"), ("f16", ">f2")]:
    assert (copy(f"copy_{name}", values.astype(dtype)) == values.astype(dtype)).all()
for version in (1, 0), (2, 0), (3, 0):
    assert (copy("copy_f64", values.astype(">f8", order="F"), version=version) == values).all()
assert (copy("copy_f32", values.astype("f4"), "--pad-rows=3", "--offset=1") == values).all()
assert (copy("copy_bf16", values.astype("i2").view("V2")).view("i2") == values).all()
copy("copy_f32", np.zeros((2, 0, 3), "f4"), "--pad-rows=1")
assert copy("negate", np.array(7, "f4")) == -7

# ml_dtypes gives its void type a byte order.
np.save("a.npy", np.full((1, 1, 1), 0x3FC0, "u2"))
Path("a.npy").write_bytes(Path("a.npy").read_bytes().replace(b"<u2", b"<V2"))
# CHECK: result 0: 1x1x1xbf16 [1.5]
print(run("copy_bf16", "--input=a.npy"))


def refuse(array, edit=lambda data: data):
    np.save("a.npy", array)
    Path("a.npy").write_bytes(edit(Path("a.npy").read_bytes()))
    print(run("copy_ui8", "--input=a.npy"))


# CHECK-NEXT: error: input 0 of 'copy_ui8' must be ?x?x?xui8, but is 2x3x4xi8
refuse(values.astype("i1"))
# CHECK-NEXT: error: cannot read 'a.npy': its type '<c8' is not supported
refuse(values.astype("c8"))
# CHECK-NEXT: error: cannot read 'a.npy': its type '|O' is not supported
refuse(values.astype(object))
# CHECK-NEXT: error: cannot read 'a.npy': structured arrays are not supported
refuse(np.zeros(2, "i1,i1"))
# CHECK-NEXT: error: cannot read 'a.npy': it is truncated
refuse(values, lambda data: data[:-1])
# CHECK-NEXT: error: cannot read 'a.npy': it is truncated
refuse(values, lambda data: data.replace(b"4), }" + b" " * 12, b"4000000000000), }"))
# CHECK-NEXT: error: cannot read 'a.npy': its header is malformed
refuse(values, lambda data: data.replace(b"(2,", b"(-,"))
# CHECK-NEXT: error: cannot read 'a.npy': version 4.0 of the .npy format is not supported
refuse(values, lambda data: data.replace(b"NUMPY\1", b"NUMPY\4"))
# CHECK-NEXT: error: cannot read 'a.npy': it is not an .npy file
refuse(values, lambda data: b"")
np.savez("a.npz", values)
# CHECK-NEXT: error: cannot read 'a.npz': it is an .npz archive
print(run("copy_ui8", "--input=a.npz"))
