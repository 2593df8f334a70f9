# REQUIRES: torch
# RUN: %python %s %libraries exchange
# RUN: %python %s %libraries capsules
import sys
from unittest import TestCase

import mlir_sched
import torch

libraries, protocol = sys.argv[1:]
raises = TestCase().assertRaisesRegex
if protocol == "capsules":
    torch.Tensor.__dlpack_c_exchange_api__ = None


def load(entry, library="cpu"):
    return mlir_sched.load(f"{libraries}/{library}.so", entry=entry)


sum_rows = load("sum_rows")
x = torch.arange(600.0).reshape(20, 30)
for view in x[:0], x, x.T, x[1::3, 2::5], x[0].expand(99, 30):
    assert torch.equal(sum_rows(view), view.sum(1))
out = torch.empty(20)
assert sum_rows(x, out=out) is out and torch.equal(out, x.sum(1))
assert load("weigh")(x[0], x[1])[1].dtype == torch.int64
for name, dtype in ("i1", torch.bool), ("i8", torch.uint8), ("bf16", torch.bfloat16):
    result = load(f"copy_{name}")(x[None].to(dtype))
    assert result.dtype == dtype and torch.equal(result, x[None].to(dtype))

weight = torch.nn.Parameter(x)
raises(ValueError, "no gradient", sum_rows, weight)
with torch.no_grad():
    assert torch.equal(sum_rows(weight), x.sum(1))
raises(TypeError, "one framework", sum_rows, x, out=out.numpy())
