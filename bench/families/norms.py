"""Families that normalize: a reduction whose result meets the input again."""

import math
from abc import ABC
from dataclasses import dataclass

from bench.elements import ArrayType
from bench.families.base import Array, Module, Workload
from bench.linalg import Function, Tensor

EPSILON = 1e-5


def _mean(xp: Module, x: Array, axes: tuple[int, ...]) -> Array:
    return xp.sum(x, axes, keepdims=True) / math.prod(x.shape[axis] for axis in axes)


def _shifted_exp(xp: Module, x: Array, axis: int) -> tuple[Array, Array]:
    shift = xp.amax(x, axis, keepdims=True) if x.shape[axis] else 0
    return xp.exp(x - shift), shift


def _emit_shifted_exp(f: Function, x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    shift = f.reduce("max", x, [axis], keep=True)
    return f.map("math.exp", f.map("arith.subf", x, shift)), shift


def _emit_mean_square(f: Function, x: Tensor, axes: tuple[int, ...]) -> Tensor:
    return f.mean(f.map("arith.mulf", x, x), axes, keep=True)


@dataclass(frozen=True)
class Softmax(Workload):
    axis: int

    @property
    def magnitude(self) -> float:
        return 0

    @property
    def held_bytes(self) -> int:
        return self.shape[self.axis] * self.element.size

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        exp, _ = _emit_shifted_exp(f, f.widen(args[0]), self.axis)
        total = f.reduce("sum", exp, [self.axis], keep=True)
        return [f.convert(f.map("arith.divf", exp, total), self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        exp, _ = _shifted_exp(xp, args[0], self.axis)
        return [exp / xp.sum(exp, self.axis, keepdims=True)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.softmax(*args, self.axis)]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return [jax.nn.softmax(*args, self.axis)]


@dataclass(frozen=True)
class LogSumExp(Workload):
    axis: int

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        exp, shift = _emit_shifted_exp(f, f.widen(args[0]), self.axis)
        log = f.map("math.log", f.reduce("sum", exp, [self.axis], keep=True))
        return [f.convert(f.map("arith.addf", log, shift), self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        exp, shift = _shifted_exp(xp, args[0], self.axis)
        return [xp.log(xp.sum(exp, self.axis, keepdims=True)) + shift]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.logsumexp(*args, self.axis, keepdim=True)]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return [jax.nn.logsumexp(*args, self.axis, keepdims=True)]


@dataclass(frozen=True)
class Norm(Workload, ABC):
    """Scales the last axis to unit mean square, then applies a weight and a bias if it has them."""

    centered = True
    parameters = 0

    @property
    def inputs(self) -> list[ArrayType]:
        return [*super().inputs, *self.parameters * [ArrayType(self.shape[-1:], self.element)]]

    @property
    def magnitude(self) -> float:
        # A short row can be nearly constant, and dividing by its spread magnifies the mean's error.
        return 1 + 64 / max(self.shape[-1], 1)

    @property
    def held_bytes(self) -> int:
        return self.shape[-1] * self.element.size

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        x, axes = f.widen(args[0]), (args[0].rank - 1,)
        if self.centered:
            x = f.map("arith.subf", x, f.mean(x, axes, keep=True))
        square = f.map("arith.addf", _emit_mean_square(f, x, axes), f.constant(EPSILON, x.element))
        x = f.map("arith.mulf", x, f.map("math.rsqrt", square))
        for op, parameter in zip(["arith.mulf", "arith.addf"], args[1:], strict=False):
            x = f.map(op, x, f.widen(parameter))
        return [f.convert(x, self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        x = args[0]
        if self.centered:
            x = x - _mean(xp, x, (-1,))
        x = x * (1 / xp.sqrt(_mean(xp, x * x, (-1,)) + EPSILON))
        for op, parameter in zip([xp.multiply, xp.add], args[1:], strict=False):
            x = op(x, parameter)
        return [x]


@dataclass(frozen=True)
class LayerNorm(Norm):
    parameters = 2

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        x, weight, bias = args
        return [torch.nn.functional.layer_norm(x, weight.shape, weight, bias, EPSILON)]


@dataclass(frozen=True)
class RmsNorm(Norm):
    centered = False
    parameters = 1

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        x, weight = args
        return [torch.nn.functional.rms_norm(x, weight.shape, weight, EPSILON)]


@dataclass(frozen=True)
class GroupNorm(Norm):
    """The input is batch x group x everything in a group."""

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [torch.nn.functional.group_norm(*args, self.shape[1], eps=EPSILON)]


@dataclass(frozen=True)
class Moments(Workload):
    """The variance and the mean, as batch normalization needs them."""

    axes: tuple[int, ...]

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        x = f.widen(args[0])
        mean = f.mean(x, self.axes, keep=True)
        variance = _emit_mean_square(f, f.map("arith.subf", x, mean), self.axes)
        return [f.convert(variance, self.element), f.convert(mean, self.element)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        mean = _mean(xp, args[0], self.axes)
        return [_mean(xp, (args[0] - mean) ** 2, self.axes), mean]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return list(torch.var_mean(*args, self.axes, correction=0, keepdim=True))
