# RUN: %python %s %t
"""Runs regions that compare and select, on every short row of awkward values and on long rows.

The answers must be those of plain loops, down to the sign of a zero. A second argument runs
that many random regions instead of the front ends'.
"""

import itertools
import subprocess
import sys

import mlir_sched
import numpy as np

COMMON = """
    %x_nan = arith.cmpf uno, %x, %x : f32
    %v_nan = arith.cmpf uno, %v, %v : f32
    %v_number = arith.cmpf ord, %v, %v : f32
    %equal = arith.cmpf oeq, %x, %v : f32
    %lower = arith.cmpi slt, %k, %i : i32
    %tie = arith.andi %equal, %lower : i1
    %max = arith.maximumf %x, %v : f32
    %min = arith.minimumf %x, %v : f32"""
# A rule is a predicate on (%x, %v), and then ops that join other conditions to it. A value may
# instead be one of %max and %min. These are pairs of rules for the value and the index.
FRONT_ENDS = [
    ("%max", ["ogt"]),  # torch-mlir
    (["ugt", "andi %v_number"],) * 2,  # TOSA, propagating NaN
    (["olt"],) * 2,  # TOSA, ignoring NaN
    (["uge", "andi %v_number"], ["ugt", "andi %v_number", "ori %tie"]),  # JAX
    (["oge"],) * 2,
    (["uge"],) * 2,
]
VALUES = np.array([-np.inf, -0.0, 0.0, 1, np.inf, np.nan], np.float32)


def random_rules(rng):
    direction = rng.choice(["g", "l"])

    def rule():
        joins = ["ori %x_nan", "ori %v_nan", "andi %v_number", "ori %tie"]
        predicate = rng.choice(["o", "u"]) + direction + rng.choice(["t", "e"])
        return [predicate, *rng.permutation(joins)[: rng.integers(3)]]

    index = rule()
    return [index, index, rule(), "%max" if direction == "g" else "%min"][rng.integers(4)], index


def select(name, rule, new, old, type):
    if isinstance(rule, str):
        return "", rule
    lines = [f"%{name}0 = arith.cmpf {rule[0]}, %x, %v : f32"]
    for n, join in enumerate(rule[1:]):
        lines.append(f"%{name}{n + 1} = arith.{join}, %{name}{n} : i1")
    lines.append(f"%{name} = arith.select %{name}{len(rule) - 1}, {new}, {old} : {type}")
    return "\n".join(lines), f"%{name}"


def function(name, rules, results):
    value_ops, value = select("value", rules[0], "%x", "%v", "f32")
    index_ops, index = select("index", rules[1], "%k", "%i", "i32")
    types = ", ".join(["tensor<?xf32>", "tensor<?xi32>"][:results])
    return f"""
func.func @{name}(%rows: tensor<?x?xf32>, %values: tensor<?xf32>, %indices: tensor<?xi32>)
    -> ({types}) {{
  %r:2 = linalg.generic {{
      indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m)>,
                       affine_map<(m, n) -> (m)>],
      iterator_types = ["parallel", "reduction"]}}
      ins(%rows : tensor<?x?xf32>) outs(%values, %indices : tensor<?xf32>, tensor<?xi32>) {{
  ^bb0(%x: f32, %v: f32, %i: i32):
    %n = linalg.index 1 : index
    %k = arith.index_cast %n : index to i32
    {COMMON}
    {value_ops}
    {index_ops}
    linalg.yield {value}, {index} : f32, i32
  }} -> (tensor<?xf32>, tensor<?xi32>)
  return {", ".join(["%r#0", "%r#1"][:results])} : {types}
}}"""


def inputs(rng):
    """Tables whose first column is the initial value."""
    for length in (0, 1, 4):
        yield np.array(list(itertools.product(VALUES, repeat=length + 1)))
    for length in (37, 700):
        subsets = [rng.choice(VALUES, rng.integers(1, 4)) for _ in range(200)]
        table = np.array([rng.choice(subset, length + 1) for subset in subsets])
        table[:, 0] = rng.choice(VALUES, len(table))
        yield table


def main(prefix, count=None):
    rng = np.random.default_rng(0)
    all_rules = [random_rules(rng) for _ in range(int(count))] if count else FRONT_ENDS
    cases = {f"f{n}": case for n, case in enumerate(itertools.product(all_rules, (1, 2)))}
    source = "".join(function(name, *case) for name, case in cases.items())
    for suffix, flags in (("so", []), ("ref.so", ["--emit=reference", "--strict"])):
        command = ["sched-compile", "-", "--target=cpu", "-o", f"{prefix}.{suffix}", *flags]
        subprocess.run(command, input=source, text=True, check=True)

    for table in inputs(rng):
        indices = rng.integers(-1, 5, len(table), np.int32)
        arguments = table[:, 1:].copy(), table[:, 0].copy(), indices
        for name, case in cases.items():
            actual, expected = (
                np.array(mlir_sched.load(f"{prefix}.{suffix}", entry=name)(*arguments))
                for suffix in ("so", "ref.so")
            )
            np.testing.assert_array_equal(actual, expected, err_msg=str(case))
            zeros = expected == 0
            assert (np.signbit(actual[zeros]) == np.signbit(expected[zeros])).all(), case


main(*sys.argv[1:])
