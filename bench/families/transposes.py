"""Transposes, alone and with elementwise work."""

from dataclasses import dataclass

from bench.elements import F32, ArrayType
from bench.families.base import Array, Module, Workload
from bench.linalg import Function, Tensor


def _permute(xp: Module, x: Array, permutation: tuple[int, ...]) -> Array:
    return xp.moveaxis(x, permutation, tuple(range(x.ndim)))


@dataclass(frozen=True)
class Transpose(Workload):
    permutation: tuple[int, ...]
    exact = True

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [f.transpose(args[0], self.permutation)]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [_permute(xp, args[0], self.permutation)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        # `contiguous` would skip the copy where only axes of extent 1 move.
        return [args[0].permute(self.permutation).clone(memory_format=torch.contiguous_format)]


@dataclass(frozen=True)
class TransposeAdd(Workload):
    permutation: tuple[int, ...]

    @property
    def inputs(self) -> list[ArrayType]:
        permuted = tuple(self.shape[axis] for axis in self.permutation)
        return [*super().inputs, ArrayType(permuted, self.element)]

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        return [f.map("arith.addf", args[1], f.transpose(args[0], self.permutation))]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        return [args[1] + _permute(xp, args[0], self.permutation)]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        return [(args[1] + args[0].permute(self.permutation)).contiguous()]


@dataclass(frozen=True)
class ImageToNchw(Workload):
    """Shifts and scales each channel of NHWC bytes, giving NCHW floats."""

    @property
    def inputs(self) -> list[ArrayType]:
        return [*super().inputs, *2 * [ArrayType(self.shape[-1:], F32)]]

    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]:
        image, shift, scale = args
        shifted = f.map("arith.subf", f.convert(image, F32), shift)
        return [f.transpose(f.map("arith.mulf", shifted, scale), (0, 3, 1, 2))]

    def reference(self, xp: Module, *args: Array) -> list[Array]:
        image, shift, scale = args
        return [_permute(xp, (image - shift) * scale, (0, 3, 1, 2))]

    def pytorch(self, torch: Module, *args: Array) -> list[Array]:
        image, shift, scale = args
        return [((image.float() - shift) * scale).permute(0, 3, 1, 2).contiguous()]

    def _dynamic_axes(self, array: ArrayType) -> range:
        return range(len(array.shape) - 1)
