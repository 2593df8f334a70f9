"""Two-dimensional pools with square windows."""

import functools
import math
from abc import ABC
from dataclasses import dataclass
from typing import Any

from bench.families.base import Array, Module, Workload
from bench.linalg import Function, Tensor


@dataclass(frozen=True)
class Pool(Workload, ABC):
    layout: str  # "nchw" or "nhwc"
    window: int
    stride: int
    padding: int

    def _pool(self, f: Function, kind: str, x: Tensor) -> Tensor:
        return f.pool(kind, x, self.layout, self.window, self.stride, self.padding)

    def _slide(self, xp: Module, x: Array, combine: Any, identity: float) -> Array:
        """Combines shifted slices, along one axis and then along the other."""
        for axis in map(self.layout.index, "hw"):
            x = xp.swapaxes(x, 0, axis)
            border = xp.full((self.padding, *x.shape[1:]), identity, dtype=x.dtype)
            x = xp.concatenate([border, x, border])
            span = self.stride * self.results[0].shape[axis]
            slices = (x[start : start + span : self.stride] for start in range(self.window))
            x = xp.swapaxes(functools.reduce(combine, slices), 0, axis)
        return x

    def _pool2d(self, pool: Any, x: Array) -> Array:
        if self.layout == "nchw":
            return pool(x, self.window, self.stride, self.padding)
        channels_last = pool(x.permute(0, 3, 1, 2), self.window, self.stride, self.padding)
        return channels_last.permute(0, 2, 3, 1)

    def _reduce_window(self, jax: Module, x: Array, combine: Any, identity: float) -> Array:
        def spatial(value: Any, otherwise: Any) -> list[Any]:
            return [value if axis in "hw" else otherwise for axis in self.layout]

        window, strides = spatial(self.window, 1), spatial(self.stride, 1)
        padding = spatial((self.padding, self.padding), (0, 0))
        return jax.lax.reduce_window(x, identity, combine, window, strides, padding)


@dataclass(frozen=True)
class MaxPool(Pool):
    exact = True

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [self._pool(f, "max", args[0])]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [self._slide(xp, args[0], xp.maximum, -math.inf)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [self._pool2d(torch.nn.functional.max_pool2d, args[0])]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return [self._reduce_window(jax, args[0], jax.lax.max, -math.inf)]


@dataclass(frozen=True)
class AvgPool(Pool):
    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        total = self._pool(f, "sum", f.widen(args[0]))
        count = f.constant(self.window**2, total.element)
        return [f.convert(f.map("arith.divf", total, count), self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [self._slide(xp, args[0], xp.add, 0) / self.window**2]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [self._pool2d(torch.nn.functional.avg_pool2d, args[0])]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return [self._reduce_window(jax, args[0], jax.lax.add, 0.0) / self.window**2]
