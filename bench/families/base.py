"""What every family provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from bench.elements import ArrayType, Element
from bench.linalg import Function, Tensor

Array: TypeAlias = Any
Module: TypeAlias = Any


@dataclass(frozen=True)
class Workload(ABC):
    """One program at one size; `dataclasses.replace` gives another size or type."""

    name: str
    shape: tuple[int, ...]
    element: Element

    exact = False  # Whether floating-point results involve no rounding.

    @property
    def inputs(self) -> list[ArrayType]:
        return [ArrayType(self.shape, self.element)]

    @property
    def results(self) -> list[ArrayType]:
        return [ArrayType(r.shape, r.element) for r in self._build(Function(), dynamic=False)]

    @property
    def magnitude(self) -> float:
        """For standard normal inputs, the size of the terms whose rounding errors reach a result
        even where it is near zero."""
        return 1

    @property
    def held_bytes(self) -> int:
        """How much of the input must stay on chip for it to be read only once."""
        return 0

    def mlir(self, dynamic: bool = False) -> str:
        function = Function()
        return function.text(self.name, self._build(function, dynamic))

    def describe(self) -> str:
        parameters = fields(self)[len(fields(Workload)) :]
        settings = (f"{field.name}={getattr(self, field.name)}" for field in parameters)
        return " ".join([str(self.inputs[0]), *settings])

    @abstractmethod
    def linalg(self, f: Function, *args: Tensor) -> list[Tensor]: ...

    @abstractmethod
    def reference(self, xp: Module, *args: Array) -> list[Array]:
        """The results from float64 arguments, where `xp` is NumPy or PyTorch."""

    @abstractmethod
    def pytorch(self, torch: Module, *args: Array) -> list[Array]: ...

    def xla(self, jax: Module, *args: Array) -> list[Array]:
        """JAX computes in its arguments' type, so they are widened as in the linalg program."""
        if self.exact:
            return self._jax(jax, *args)
        wide = [x.astype(a.element.wide.dtype) for x, a in zip(args, self.inputs, strict=True)]
        results = zip(self._jax(jax, *wide), self.results, strict=True)
        return [x.astype(result.element.dtype) for x, result in results]

    def _jax(self, jax: Module, *args: Array) -> list[Array]:
        return self.reference(jax.numpy, *args)

    def _dynamic_axes(self, array: ArrayType) -> range:
        return range(len(array.shape))

    def _build(self, f: Function, dynamic: bool) -> list[Tensor]:
        arguments = [f.argument(a, self._dynamic_axes(a) if dynamic else ()) for a in self.inputs]
        return self.linalg(f, *arguments)
