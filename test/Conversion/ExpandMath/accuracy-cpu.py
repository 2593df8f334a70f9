# RUN: env PYTHONPATH=%S/Inputs %python %s %cc %t 3990
"""Runs every op on this machine and compares it with NumPy in long double.

Without libm, the accurate functions are the expansions that GPUs use.
"""

import sys

import numpy as np
from accuracy import BF16, F16, F32, F64, Case, cases_for, check, instantiate, sample
from native import elementwise, load

# The count is a multiple of every number of lanes below.
compiler, scratch, count = sys.argv[1], sys.argv[2], int(sys.argv[3])


def run(label, variants):
    jobs = [
        (case, kind, approximate, lanes)
        for kind, approximate, lanes in variants
        for case in cases_for(kind, approximate)
    ]
    source = "".join(
        elementwise(f"f{i}", instantiate(*job), job[1].name, job[1].name, job[3])
        for i, job in enumerate(jobs)
    )
    call = load(source, compiler, scratch)
    operands = {kind: sample(kind, count) for kind, _, _ in variants}
    first_results = {}
    is_right = True
    for i, (case, kind, approximate, lanes) in enumerate(jobs):
        result = call(f"f{i}", *operands[kind], np.empty(count, kind.bits))
        is_right &= check(case, kind, approximate, operands[kind], result, f"{label} x{lanes or 1}")
        # Equal inputs stay tied between a vector and a scalar tail.
        first = first_results.setdefault((case.name, kind, approximate), result)
        np.testing.assert_array_equal(kind.decode(result), kind.decode(first), case.name)
    return is_right


def run_shared_divisor():
    body = """
      %first = vector.extract %y[0] : f32 from vector<3xf32>
      %divisor = vector.broadcast %first : f32 to vector<3xf32>
      %r = arith.divf %x, %divisor fastmath<afn> : vector<3xf32>"""
    call = load(elementwise("f", body, "f32", "f32", 3), compiler, scratch)
    operands = [np.repeat(operand, 3) for operand in sample(F32, count)]
    result = call("f", *operands, np.empty(3 * count, F32.bits))
    return check(
        Case("divf", body, np.divide, approximate=4), F32, True, operands, result, "shared"
    )


approximations = [(F32, True, lanes) for lanes in (None, 3, 19)]
results = [
    run("approximate", approximations),
    run("accurate", [(F64, False, 2), (F32, False, None), (F16, False, None), (BF16, False, 2)]),
    run_shared_divisor(),
]
sys.exit(not all(results))
