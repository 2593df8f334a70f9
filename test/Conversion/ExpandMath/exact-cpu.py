# RUN: env PYTHONPATH=%S/Inputs %python %s %cc %t
"""Runs the expansions that have exactly one right answer."""

import sys
from functools import reduce

import numpy as np
from accuracy import BF16, F16, F32, F64, maximum, minimum, sample
from native import elementwise, load

LANES = 7
COUNT = 300 * LANES
tests = []


def expect(body, types, x, y, expected, decode=lambda values: values):
    tests.append((body, types, x, y, expected, decode))


def expect_float(body, source, kind, x, y, exact):
    def decode(bits):
        values = kind.decode(bits)
        return np.stack([values, np.signbit(values) & ~np.isnan(values)])

    expect(body, (source, kind.name), x, y, kind.encode(exact), decode)


x, y = (grid.ravel() for grid in np.mgrid[-17:18, -10:11].astype(np.int32))
divisor = np.where(y == 0, 3, y)
i32 = f"vector<{LANES}xi32>"
for op, rhs, expected in [
    ("arith.floordivsi", divisor, x // divisor),
    ("arith.ceildivsi", divisor, -(-x // divisor)),
    ("math.ipowi", y, np.where((y >= 0) | (abs(x) == 1), x ** abs(y), 0)),
]:
    expect(f"%r = {op} %x, %y : {i32}", ("i32", "i32"), x, rhs, expected)

# Just past a tie, by too little for f32 to see.
n = np.arange(COUNT, dtype=np.int32) % 100 * 2**23 + 2**30 + 2**22 + 1
expect_float(f"%r = arith.sitofp %x : {i32} to vector<{LANES}xbf16>", "i32", BF16, n, n, n)

for kind in (F16, BF16, F32, F64):
    vector = f"vector<{LANES}x{kind.name}>"
    x, y = sample(kind, COUNT)
    a, b = kind.decode(x), kind.decode(y)

    for name, combine in (("maximumf", maximum), ("minimumf", minimum)):
        body = f"""
          %e = vector.reduction <{name}>, %x : {vector} into {kind.name}
          %r = vector.broadcast %e : {kind.name} to {vector}"""
        exact = reduce(combine, a.reshape(-1, LANES).T).repeat(LANES)
        expect_float(body, kind.name, kind, x, y, exact)

    if kind not in (F16, BF16):
        continue

    # A value that a loop carries as f32 is still rounded in each iteration.
    for name, combine in (("maximumf", maximum), ("addf", np.add)):
        body = f"""
          %steps = arith.constant 3 : i64
          %one = arith.constant 1 : i64
          %r = scf.for %k = %zero to %steps step %one iter_args(%a = %x) -> {vector} : i64 {{
            %next = arith.{name} %a, %y : {vector}
            scf.yield %next : {vector}
          }}"""
        exact = a
        for _ in range(3):
            exact = kind.round(combine(exact, b))
        expect_float(body, kind.name, kind, x, y, exact)

    for source in (F32, F64):
        halves = kind.decode(x)
        ties = source.encode(halves + kind.ulp(halves) / 2)
        near = ties + (np.arange(COUNT) % 3 - 1).astype(source.bits)
        body = f"%r = arith.truncf %x : vector<{LANES}x{source.name}> to {vector}"
        expect_float(body, source.name, kind, near, near, source.decode(near))

functions = (elementwise(f"f{i}", test[0], *test[1], LANES) for i, test in enumerate(tests))
call = load("".join(functions), *sys.argv[1:])
for i, (body, _, x, y, expected, decode) in enumerate(tests):
    actual = call(f"f{i}", x, y, np.empty_like(expected))
    np.testing.assert_array_equal(decode(actual), decode(expected), body)
