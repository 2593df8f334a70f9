"""Plain reductions over any axes."""

import math
from dataclasses import dataclass

from bench.families.base import Array, Module, Workload
from bench.linalg import Function, Tensor


def _count(shape: tuple[int, ...], axes: tuple[int, ...]) -> int:
    return math.prod(shape[axis] for axis in axes)


@dataclass(frozen=True)
class Sum(Workload):
    axes: tuple[int, ...]

    @property
    def magnitude(self) -> float:
        return math.sqrt(_count(self.shape, self.axes))

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        total = f.reduce("sum", f.widen(args[0]), self.axes)
        return [f.convert(total, self.element) if self.element.is_float else total]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [xp.sum(*args, self.axes)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        dtype = None if self.element.is_float else getattr(torch, self.element.wide.dtype)
        return [torch.sum(*args, self.axes, dtype=dtype)]


@dataclass(frozen=True)
class Mean(Workload):
    axes: tuple[int, ...]

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [f.convert(f.mean(f.widen(args[0]), self.axes), self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [xp.sum(*args, self.axes) / _count(self.shape, self.axes)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.mean(*args, self.axes)]


@dataclass(frozen=True)
class Max(Workload):
    axes: tuple[int, ...]
    exact = True

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [f.reduce("max", args[0], self.axes)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        if _count(self.shape, self.axes) == 0:
            return [xp.sum(*args, self.axes) + self.element.limits[0]]
        return [xp.amax(*args, self.axes)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.amax(*args, self.axes)]


@dataclass(frozen=True)
class ArgMax(Workload):
    axis: int
    exact = True

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [f.argmax(args[0], self.axis)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        (x,) = args
        if self.shape[self.axis] == 0:
            return [xp.sum(x, self.axis)]
        if xp.isnan(x).any():
            x = xp.where(xp.cumsum(xp.isnan(x), self.axis) > 0, -math.inf, x)
        return [xp.argmax(x, self.axis)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.argmax(*args, self.axis)]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return [jax.numpy.argmax(*args, self.axis)]
