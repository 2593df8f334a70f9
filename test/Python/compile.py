# RUN: %python %s %S/../Tools/sched-run/Inputs/answer.mlir
import sys
from pathlib import Path
from unittest import TestCase

import mlir_sched

path = Path(sys.argv[1])
for source in path.read_text(), str(path), path:
    answer = mlir_sched.compile(source)
    assert answer.name == "the answer" and answer() == 42

raises = TestCase().assertRaisesRegex
raises(mlir_sched.CompileError, ":1:1: error: ", mlir_sched.compile, b"nonsense")
raises(mlir_sched.CompileError, "abacus", mlir_sched.compile, path, target="abacus")
raises(mlir_sched.CompileError, "unknown recipe 'soup'", mlir_sched.compile, path, recipe="soup")
