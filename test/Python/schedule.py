# RUN: %python %s %t
import sys
from pathlib import Path
from unittest import TestCase

import mlir_sched
import numpy as np

PROGRAM = """
func.func @negate(%x: tensor<7xf32>) -> tensor<7xf32> {
  %y = linalg.negf ins(%x : tensor<7xf32>) outs(%x : tensor<7xf32>) -> tensor<7xf32>
  return %y : tensor<7xf32>
}"""
SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %k = transform.sched.kernel "negate" in %root
    transform.sched.vectorize %k["out"] "d0"
    transform.yield
  }
}"""

x = np.arange(7, dtype=np.float32)
assert np.array_equal(mlir_sched.compile(PROGRAM, schedule=SCRIPT)(x), -x)

path = Path(sys.argv[1])
path.write_text(SCRIPT.replace("d0", "i"))
with TestCase().assertRaisesRegex(mlir_sched.CompileError, ':5:5: error: .* has no loop "i"'):
    mlir_sched.compile(PROGRAM, schedule=path)
