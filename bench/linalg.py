"""Writes linalg on tensors as front ends do: one op for each step, with nothing fused."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bench.elements import I64, ArrayType, Element


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    element: Element
    dynamic: frozenset[int] = frozenset()  # Axes whose extent the IR leaves open.
    kept: frozenset[int] = frozenset()  # Reduced axes that stay, with extent 1, to be broadcast.

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> str:
        extents = ("?" if axis in self.dynamic else n for axis, n in enumerate(self.shape))
        return f"tensor<{''.join(f'{n}x' for n in extents)}{self.element.mlir}>"

    def take(self, axes: Sequence[int]) -> "Tensor":
        """The type that has only these axes, in this order."""
        dynamic = frozenset(new for new, old in enumerate(axes) if old in self.dynamic)
        return Tensor("", tuple(self.shape[axis] for axis in axes), self.element, dynamic)


def _join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _operands(tensors: Sequence[Tensor]) -> str:
    return f"{_join(t.name for t in tensors)} : {_join(t.type for t in tensors)}"


def _literal(value: float, element: Element) -> str:
    if not element.is_float:
        return str(value)
    if math.isfinite(value):
        return f"{value:.16e}"
    sign_and_exponent = (1 << element.exponent_bits + (value < 0)) - 1
    return f"0x{sign_and_exponent << element.fraction_bits:X}"


def _combiner(kind: str, element: Element) -> tuple[str, float]:
    """The op and the identity of a sum, a max or a min."""
    lowest, highest = element.limits
    on_floats, on_integers, identity = {
        "sum": ("addf", "addi", 0),
        "max": ("maximumf", "maxsi", lowest),
        "min": ("minimumf", "minsi", highest),
    }[kind]
    return f"arith.{on_floats if element.is_float else on_integers}", identity


class Function:
    """A function under construction. A scalar is its SSA name."""

    def __init__(self) -> None:
        self._arguments: list[Tensor] = []
        self._body: list[str] = []

    def argument(self, array: ArrayType, dynamic: Iterable[int]) -> Tensor:
        name = f"%arg{len(self._arguments)}"
        self._arguments.append(Tensor(name, array.shape, array.element, frozenset(dynamic)))
        return self._arguments[-1]

    def text(self, name: str, results: Sequence[Tensor]) -> str:
        arguments = _join(f"{a.name}: {a.type}" for a in self._arguments)
        head = f"func.func @{name}({arguments}) -> ({_join(r.type for r in results)}) {{"
        lines = "\n".join([*self._body, f"return {_operands(results)}"]).splitlines()
        return "\n  ".join([head, *lines]) + "\n}\n"

    def constant(self, value: float, element: Element) -> str:
        return self._emit(f"arith.constant {_literal(value, element)} : {element.mlir}")

    def map(self, op: str, x: Tensor, other: Tensor | str | None = None) -> Tensor:
        """Applies a unary or binary op. `other` is broadcast over the axes that it lacks."""
        inputs = [x, other] if isinstance(other, Tensor) else [x]
        operands = "%a" if other is None else f"%a, {other if isinstance(other, str) else '%b'}"
        return self._elementwise(f"{op} {operands} : {x.element.mlir}", inputs, x.element)

    def convert(self, x: Tensor, element: Element) -> Tensor:
        if x.element == element:
            return x
        if x.element.is_float:
            op = "extf" if element.size > x.element.size else "truncf"
        else:
            op = "uitofp" if element.is_float else "extsi"
        return self._elementwise(
            f"arith.{op} %a : {x.element.mlir} to {element.mlir}", [x], element
        )

    def widen(self, x: Tensor) -> Tensor:
        return self.convert(x, x.element.wide)

    def reduce(self, kind: str, x: Tensor, axes: Sequence[int], keep: bool = False) -> Tensor:
        op, identity = _combiner(kind, x.element)
        init = self._fill(self._empty_reduced(x, axes, keep, x.element), identity)
        body = [f"%r = {op} %a, %acc : {x.element.mlir}", f"linalg.yield %r : {x.element.mlir}"]
        return self._generic([x], [init], body, axes)[0]

    def mean(self, x: Tensor, axes: Sequence[int], keep: bool = False) -> Tensor:
        count = self._count(x, axes)
        return self.map("arith.divf", self.reduce("sum", x, axes, keep), count)

    def argmax(self, x: Tensor, axis: int) -> Tensor:
        """torch-mlir's form: a NaN freezes the index."""
        op, lowest = _combiner("max", x.element)
        best = self._fill(self._empty_reduced(x, [axis], False, x.element), lowest)
        where = self._fill(self._empty_reduced(x, [axis], False, I64), 0)
        element = x.element.mlir
        body = [
            f"%k = linalg.index {axis} : index",
            "%i = arith.index_cast %k : index to i64",
            f"%m = {op} %a, %acc : {element}",
            f"%gt = arith.{'cmpf ogt' if x.element.is_float else 'cmpi sgt'}, %a, %acc : {element}",
            "%at = arith.select %gt, %i, %acc2 : i64",
            f"linalg.yield %m, %at : {element}, i64",
        ]
        return self._generic([x], [best, where], body, [axis])[1]

    def transpose(self, x: Tensor, permutation: Sequence[int]) -> Tensor:
        init = self._empty(x.take(permutation), self._sizes(x, permutation))
        op = f"linalg.transpose ins({_operands([x])}) outs({_operands([init])})"
        return replace(init, name=self._emit(f"{op} permutation = [{_join(permutation)}]"))

    def pool(
        self, kind: str, x: Tensor, layout: str, window: int, stride: int, padding: int
    ) -> Tensor:
        """A square sum or max pool, padded with the identity."""
        axes = [layout.index("h"), layout.index("w")]
        _, identity = _combiner(kind, x.element)
        if padding:
            x = self._pad(x, [padding * (axis in axes) for axis in range(x.rank)], identity)

        shape = [(n - window) // stride + 1 if a in axes else n for a, n in enumerate(x.shape)]
        slide = f"affine_map<()[s0] -> ((s0 - {window}) floordiv {stride} + 1)>"
        sizes = []
        for axis in sorted(x.dynamic):
            (size,) = self._sizes(x, [axis])
            sizes.append(self._emit(f"affine.apply {slide}()[{size}]") if axis in axes else size)
        init = self._fill(self._empty(replace(x, shape=tuple(shape)), sizes), identity)
        extent = self._empty(Tensor("", (window, window), x.element), [])
        name = self._emit(
            f"linalg.pooling_{layout}_{kind} {{dilations = dense<1> : vector<2xi64>, "
            f"strides = dense<{stride}> : vector<2xi64>}}\n"
            f"    ins({_operands([x, extent])}) outs({_operands([init])}) -> {init.type}"
        )
        return replace(init, name=name)

    def _emit(self, op: str, results: int = 1) -> str:
        name = f"%{len(self._body)}"
        self._body.append(f"{name}{f':{results}' if results > 1 else ''} = {op}")
        return name

    def _sizes(self, x: Tensor, axes: Iterable[int]) -> list[str]:
        """The extents of those of `axes` that are dynamic."""
        indices = (self._emit(f"arith.constant {a} : index") for a in axes if a in x.dynamic)
        return [self._emit(f"tensor.dim {x.name}, {index} : {x.type}") for index in indices]

    def _count(self, x: Tensor, axes: Sequence[int]) -> str:
        """The number of elements along axes that are all static or all dynamic, as a float."""
        sizes = self._sizes(x, axes)
        if not sizes:
            return self.constant(math.prod(x.shape[axis] for axis in axes), x.element)
        count = sizes[0]
        for size in sizes[1:]:
            count = self._emit(f"arith.muli {count}, {size} : index")
        count = self._emit(f"arith.index_cast {count} : index to i64")
        return self._emit(f"arith.sitofp {count} : i64 to {x.element.mlir}")

    def _empty(self, like: Tensor, sizes: Sequence[str]) -> Tensor:
        return replace(like, name=self._emit(f"tensor.empty({_join(sizes)}) : {like.type}"))

    def _empty_reduced(
        self, x: Tensor, axes: Sequence[int], keep: bool, element: Element
    ) -> Tensor:
        others = [axis for axis in range(x.rank) if axis not in axes]
        like = x.take(others)
        if keep:
            shape = tuple(1 if axis in axes else n for axis, n in enumerate(x.shape))
            like = Tensor("", shape, element, x.dynamic.difference(axes), frozenset(axes))
        return self._empty(replace(like, element=element), self._sizes(x, others))

    def _fill(self, init: Tensor, value: float) -> Tensor:
        scalar = f"{self.constant(value, init.element)} : {init.element.mlir}"
        op = f"linalg.fill ins({scalar}) outs({_operands([init])}) -> {init.type}"
        return replace(init, name=self._emit(op))

    def _pad(self, x: Tensor, amounts: list[int], value: float) -> Tensor:
        padded = replace(x, shape=tuple(n + 2 * p for n, p in zip(x.shape, amounts, strict=True)))
        scalar = self.constant(value, x.element)
        name = self._emit(
            f"tensor.pad {x.name} low{amounts} high{amounts} {{\n"
            f"^bb0({_join(f'%i{axis}: index' for axis in range(x.rank))}):\n"
            f"  tensor.yield {scalar} : {x.element.mlir}\n"
            f"}} : {x.type} to {padded.type}"
        )
        return replace(padded, name=name)

    def _elementwise(self, op: str, inputs: Sequence[Tensor], element: Element) -> Tensor:
        x = inputs[0]
        init = self._empty(replace(x, element=element), self._sizes(x, range(x.rank)))
        return self._generic(inputs, [init], [f"%r = {op}", f"linalg.yield %r : {element.mlir}"])[0]

    def _generic(
        self,
        inputs: Sequence[Tensor],
        inits: Sequence[Tensor],
        body: Sequence[str],
        reduced: Sequence[int] = (),
    ) -> list[Tensor]:
        """An op with a loop for each axis of the first input."""
        x = inputs[0]
        loops = [f"d{axis}" for axis in range(x.rank)]

        def indexing_map(operand: Tensor) -> str:
            if operand.rank == x.rank:
                indices = ["0" if a in operand.kept - x.kept else d for a, d in enumerate(loops)]
            elif reduced:
                indices = [d for a, d in enumerate(loops) if a not in reduced]
            else:
                indices = loops[x.rank - operand.rank :]
            return f"affine_map<({_join(loops)}) -> ({_join(indices)})>"

        iterators = ('"reduction"' if a in reduced else '"parallel"' for a in range(x.rank))
        scalars = [
            *zip(["%a", "%b"], inputs, strict=False),
            *zip(["%acc", "%acc2"], inits, strict=False),
        ]
        lines = [
            "linalg.generic {",
            f"    indexing_maps = [{_join(map(indexing_map, [*inputs, *inits]))}],",
            f"    iterator_types = [{_join(iterators)}]}}",
            f"    ins({_operands(inputs)}) outs({_operands(inits)}) {{",
            f"^bb0({_join(f'{name}: {t.element.mlir}' for name, t in scalars)}):",
            *(f"  {line}" for line in body),
            f"}} -> ({_join(init.type for init in inits)})",
        ]
        name = self._emit("\n".join(lines), len(inits))
        return [replace(init, name=f"{name}#{i}" if i else name) for i, init in enumerate(inits)]
