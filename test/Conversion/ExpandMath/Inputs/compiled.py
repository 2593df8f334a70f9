"""Checks every op in libraries from sched-compile, through sched-run.

A machine without the compiler can check, with --no-compile, libraries that another one left in the
directory with --no-run.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
from accuracy import BF16, F32, FLOATS, cases_for, check, instantiate, sample

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("target")
parser.add_argument("directory", type=Path)
parser.add_argument("--vectors", type=int, default=2048, help="how many to try for each op")
parser.add_argument("--may-flush", action="store_true", help="pass over f32 denormals")
parser.add_argument("--no-compile", action="store_true")
parser.add_argument("--no-run", action="store_true")
args = parser.parse_args()
args.directory.mkdir(parents=True, exist_ok=True)
is_gpu = not args.target.startswith("cpu")


def program(kind, approximate, lanes):
    """Returns a function with one launch, and one row of its result, for each case."""
    cases = cases_for(kind, approximate)
    count = args.vectors * lanes
    vector, tensor = f"vector<{lanes}x{kind.name}>", f"tensor<{count}x{kind.name}>"
    operand = f"memref<{count}x{kind.name}, strided<[?], offset: ?>>"
    flat = f"memref<{count}x{kind.name}>"
    rows = f"{len(cases) * count}x{kind.name}"
    launch = "scf.parallel (%i) = (%zero) to (%vectors) step (%one)"
    if is_gpu:
        launch = """gpu.launch blocks(%i, %j, %k) in (%ni = %vectors, %nj = %one, %nk = %one)
          threads(%u, %v, %w) in (%nu = %one, %nv = %one, %nw = %one)"""
    views = "".join(
        f"""
      %{name}b = bufferization.to_buffer %{name}t : {tensor} to {operand}
      %{name}s = memref.reinterpret_cast %{name}b to offset: [0], sizes: [{count}], strides: [1]
        : {operand} to {flat}"""
        for name in "xy"
    )
    launches = "".join(
        f"""
      {launch} {{
        %row = arith.constant {row * count} : index
        %at = arith.muli %i, %lanes : index
        %x = vector.load %xs[%at] : {flat}, {vector}
        %y = vector.load %ys[%at] : {flat}, {vector}
        {instantiate(case, kind, approximate, lanes)}
        %to = arith.addi %row, %at : index
        vector.store %r, %rs[%to] : memref<{rows}>, {vector}
        {"gpu.terminator" if is_gpu else ""}
      }}"""
        for row, case in enumerate(cases)
    )
    return f"""
    func.func @ops(%xt: {tensor}, %yt: {tensor}) -> tensor<{rows}> {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %lanes = arith.constant {lanes} : index
      %vectors = arith.constant {args.vectors} : index
      %rs = memref.alloc() : memref<{rows}>
      {views}{launches}
      %result = bufferization.to_tensor %rs : memref<{rows}> to tensor<{rows}>
      return %result : tensor<{rows}>
    }}"""


is_right = True
for kind, approximate, lanes in [(F32, True, 3), (F32, True, 19), *((k, False, 2) for k in FLOATS)]:
    library = args.directory / f"{kind.name}x{lanes}.so"
    target = f"--target={args.target}"
    if not args.no_compile:
        source = program(kind, approximate, lanes).encode()
        subprocess.run(["sched-compile", "-", target, "-o", library], input=source, check=True)
    if args.no_run:
        continue
    operands = sample(kind, args.vectors * lanes)
    x, y, r = (args.directory / f"{name}.npy" for name in "xyr")
    for path, bits in zip((x, y), operands, strict=True):
        np.save(path, bits.view("V2" if kind == BF16 else f"f{bits.itemsize}"))
    subprocess.run(
        ["sched-run", library, f"--input={x}", f"--input={y}", f"--output={r}"], check=True
    )
    results = np.load(r).view(kind.bits).reshape(-1, args.vectors * lanes)
    for case, result in zip(cases_for(kind, approximate), results, strict=True):
        is_right &= check(case, kind, approximate, operands, result, f"x{lanes}", args.may_flush)
sys.exit(not is_right)
