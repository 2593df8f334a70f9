# REQUIRES: torch, cuda
# RUN: %python %s %libraries
import sys
from unittest import TestCase

import mlir_sched
import torch

scale = mlir_sched.load(f"{sys.argv[1]}/cuda.so", entry="scale")
x = torch.arange(100_000.0, device="cuda")

# Even the first call can be captured.
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = scale(scale(x))
for _ in range(2):
    x += 1
    graph.replay()
    assert torch.equal(y, 9 * x + 8)

assert torch.equal(scale(x[1::3]), 3 * x[1::3] + 2)

# The call waits its turn on the current stream.
with torch.cuda.stream(torch.cuda.Stream()):
    torch.cuda._sleep(50_000_000)
    x.fill_(1)
    assert (scale(x) == 5).all()

softmax = mlir_sched.load(f"{sys.argv[1]}/cpu.so", entry="softmax")
TestCase().assertRaisesRegex(ValueError, "not on the CPU", softmax, x)
