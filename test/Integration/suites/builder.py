"""Writes a function of linalg on tensors, op by op.

A static size is an integer. A dynamic size is a tuple: its value in each run of the function.
"""

import math
import struct
from dataclasses import dataclass, replace

# Each float type's significant bits and largest finite value.
FLOATS = {
    "f16": (11, 65504.0),
    "bf16": (8, 3.3895313892515355e38),
    "f32": (24, 3.4028234663852886e38),
    "f64": (53, 1.7976931348623157e308),
}


def width(element):
    return int(element.lstrip("bfi"))


def each(function, *sizes):
    """Applies a function of integers to sizes, run by run."""
    runs = max((len(size) for size in sizes if is_dynamic(size)), default=0)
    if not runs:
        return function(*sizes)
    return tuple(function(*in_run(sizes, run)) for run in range(runs))


def is_dynamic(size):
    return isinstance(size, tuple)


def in_run(shape, run):
    return tuple(size[run] if is_dynamic(size) else size for size in shape)


def product(shape):
    return each(lambda *sizes: math.prod(sizes), *shape)


def least(size):
    return min(size) if is_dynamic(size) else size


def most(size):
    return max(size) if is_dynamic(size) else size


def join(items):
    return ", ".join(map(str, items))


def typed(values):
    return f"{join(values)} : {join(value.type for value in values)}"


def literal(value, element):
    if element not in FLOATS:
        return str(int(value) & 1 if element == "i1" else int(value))
    if math.isfinite(value):
        return f"{value:.16e}"
    code = {"f16": ">e", "f64": ">d"}.get(element, ">f")
    return "0x" + struct.pack(code, value)[: width(element) // 8].hex().upper()


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    element: str

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.shape)

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def type(self):
        sizes = "".join("?x" if is_dynamic(size) else f"{size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}>"


def loops(axes):
    return [f"d{axis}" for axis in axes]


class Builder:
    def __init__(self):
        self.arguments = []
        self._lines = []
        self._depth = 1
        self._names = 0

    def text(self, name, results, attributes=""):
        arguments = join(f"{a}: {a.type}" for a in self.arguments)
        head = f"func.func @{name}({arguments}) -> ({join(r.type for r in results)}) {attributes}{{"
        return "\n".join([head, *self._lines, f"  return {typed(results)}", "}\n"])

    def checkpoint(self):
        return len(self.arguments), len(self._lines)

    def restore(self, checkpoint):
        del self.arguments[checkpoint[0] :], self._lines[checkpoint[1] :]

    def emit(self, op, results=1):
        """Adds an op and returns its name. Its text is a line, or a list of lines."""
        name = self._name()
        first, *rest = [op] if isinstance(op, str) else op
        self._lines += [f"{'  ' * self._depth}{name}{f':{results}' * (results > 1)} = {first}"]
        self._lines += ["  " * self._depth + line for line in rest]
        return name

    def region(self, types, terminator, body):
        """The lines of a block that yields what `body` makes of its arguments."""
        arguments = [Scalar(self._name(), type) for type in types]
        outer = self._lines, self._depth
        self._lines, self._depth = [], 1
        results = body(*arguments)
        results = results if isinstance(results, list) else [results]
        head = f"^bb0({join(f'{a}: {a.type}' for a in arguments)}):"
        lines = [head, *self._lines, f"  {terminator} {typed(results)}"]
        self._lines, self._depth = outer
        return lines

    def _name(self):
        self._names += 1
        return f"%{self._names}"

    # Scalars. A number among an op's operands becomes a constant of the type of the others.

    def constant(self, value, type):
        return Scalar(self.emit(f"arith.constant {literal(value, type)} : {type}"), type)

    def _scalars(self, operands):
        type = next(x.type for x in operands if isinstance(x, Scalar))
        return [x if isinstance(x, Scalar) else self.constant(x, type) for x in operands]

    def op(self, name, *operands):
        operands, name = self._scalars(operands), name if "." in name else f"arith.{name}"
        return Scalar(self.emit(f"{name} {join(operands)} : {operands[0].type}"), operands[0].type)

    def compare(self, predicate, a, b):
        a, b = self._scalars([a, b])
        kind = "f" if a.type in FLOATS else "i"
        return Scalar(self.emit(f"arith.cmp{kind} {predicate}, {a}, {b} : {a.type}"), "i1")

    def select(self, condition, a, b):
        a, b = self._scalars([a, b])
        return Scalar(self.emit(f"arith.select {condition}, {a}, {b} : {a.type}"), a.type)

    def cast(self, x, type, signed=True):
        if x.type == type:
            return x
        if "index" in (x.type, type):
            if type in FLOATS:
                return self.cast(self.cast(x, "i64"), type)
            name = "index_cast"
        elif x.type in FLOATS and type in FLOATS:
            if width(x.type) == width(type):
                return self.cast(self.cast(x, "f32"), type)
            name = "extf" if width(type) > width(x.type) else "truncf"
        elif x.type in FLOATS:
            name = "fptosi"
        else:
            sign = "s" if signed and x.type != "i1" else "u"
            widens = width(type) > width(x.type)
            name = f"{sign}itofp" if type in FLOATS else f"ext{sign}i" if widens else "trunci"
        return Scalar(self.emit(f"arith.{name} {x} : {x.type} to {type}"), type)

    def index(self, loop):
        return Scalar(self.emit(f"linalg.index {loop} : index"), "index")

    def extract(self, x, indices):
        return Scalar(self.emit(f"tensor.extract {x}[{join(indices)}] : {x.type}"), x.element)

    def dim(self, x, axis):
        if not is_dynamic(x.shape[axis]):
            return self.constant(x.shape[axis], "index")
        position = self.constant(axis, "index")
        return Scalar(self.emit(f"tensor.dim {x}, {position} : {x.type}"), "index")

    # Tensors.

    def argument(self, shape, element):
        self.arguments.append(Tensor(f"%arg{len(self.arguments)}", tuple(shape), element))
        return self.arguments[-1]

    def tensor(self, op, shape, element):
        """Adds an op whose text ends in the type of its result."""
        result = Tensor("", tuple(shape), element)
        *first, last = [op] if isinstance(op, str) else op
        return replace(result, name=self.emit([*first, f"{last} {result.type}"]))

    def sizes(self, x, axes=None):
        """For each of those axes, its size, and if that is dynamic the value that holds it."""
        axes = range(x.rank) if axes is None else axes
        return [(x.shape[a], self.dim(x, a) if is_dynamic(x.shape[a]) else None) for a in axes]

    def empty(self, sizes, element):
        values = join(value for _, value in sizes if value)
        return self.tensor(f"tensor.empty({values}) :", [size for size, _ in sizes], element)

    def fill(self, sizes, value, element):
        init, scalar = self.empty(sizes, element), self.constant(value, element)
        op = f"linalg.fill ins({typed([scalar])}) outs({typed([init])}) ->"
        return self.tensor(op, init.shape, element)

    def generic(self, inputs, inits, rank, reduced, body):
        """Each input and init is a tensor and the expressions that index it."""
        domain = join(loops(range(rank)))
        maps = join(f"affine_map<({domain}) -> ({join(at)})>" for _, at in inputs + inits)
        iterators = join('"reduction"' if d in reduced else '"parallel"' for d in range(rank))
        inputs, inits = [x for x, _ in inputs], [x for x, _ in inits]
        lines = [
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
            f"    {f'ins({typed(inputs)}) ' if inputs else ''}outs({typed(inits)}) {{",
            *self.region([x.element for x in inputs + inits], "linalg.yield", body),
            f"}} -> ({join(x.type for x in inits)})",
        ]
        name = self.emit(lines, len(inits))
        return [replace(x, name=f"{name}#{i}" if i else name) for i, x in enumerate(inits)]

    def map(self, body, x, *others, element=None):
        """An op in the shape of `x`. Others are broadcast along leading axes and those of size 1."""

        def at(y):
            axes = range(x.rank - y.rank, x.rank)
            return [f"d{a}" if n == x.shape[a] else "0" for a, n in zip(axes, y.shape, strict=True)]

        init = self.empty(self.sizes(x), element or x.element)
        inputs = [(y, at(y)) for y in (x, *others)]
        return self.generic(inputs, [(init, at(x))], x.rank, [], lambda *a: body(*a[:-1]))[0]

    def apply(self, name, x, *others):
        """One elementwise op. What is no tensor among `others` comes last."""
        tensors = [y for y in others if isinstance(y, Tensor)]
        return self.map(lambda *a: self.op(name, *a, *others[len(tensors) :]), x, *tensors)

    def convert(self, x, element, signed=True):
        if x.element == element:
            return x
        return self.map(lambda a: self.cast(a, element, signed), x, element=element)

    def transpose(self, x, permutation):
        init = self.empty(self.sizes(x, permutation), x.element)
        op = f"linalg.transpose ins({typed([x])}) outs({typed([init])})"
        return replace(init, name=self.emit(f"{op} permutation = [{join(permutation)}]"))

    def broadcast(self, x, sizes, added):
        init = self.empty(sizes, x.element)
        op = f"linalg.broadcast ins({typed([x])}) outs({typed([init])})"
        return replace(init, name=self.emit(f"{op} dimensions = [{join(added)}]"))

    def collapse(self, x, groups):
        shape = [product([x.shape[axis] for axis in group]) for group in groups]
        return self.tensor(f"tensor.collapse_shape {x} {groups} : {x.type} into", shape, x.element)

    def expand(self, x, groups, sizes):
        extents = join(value or size for size, value in sizes)
        op = f"tensor.expand_shape {x} {groups} output_shape [{extents}] : {x.type} into"
        return self.tensor(op, [size for size, _ in sizes], x.element)

    def pad(self, x, low, high, value):
        if not any(low + high):
            return x
        scalar = self.constant(value, x.element)
        body = self.region(["index"] * x.rank, "tensor.yield", lambda *_: scalar)
        shape = [each(lambda *n: sum(n), *n) for n in zip(x.shape, low, high, strict=True)]
        op = [f"tensor.pad {x} low{low} high{high} {{", *body, f"}} : {x.type} to"]
        return self.tensor(op, shape, x.element)

    def slice(self, x, offsets, sizes, strides):
        extents = join(value or size for size, value in sizes)
        op = f"tensor.extract_slice {x}{offsets} [{extents}] {strides} : {x.type} to"
        return self.tensor(op, [size for size, _ in sizes], x.element)

    def insert(self, x, into, offsets, strides):
        extents = join(value or size for size, value in self.sizes(x))
        op = f"tensor.insert_slice {x} into {into}{offsets} [{extents}] {strides} : {x.type} into"
        return self.tensor(op, into.shape, x.element)

    def concat(self, parts, axis):
        shape = list(parts[0].shape)
        shape[axis] = each(lambda *n: sum(n), *(x.shape[axis] for x in parts))
        op = f"tensor.concat dim({axis}) {join(parts)} : ({join(x.type for x in parts)}) ->"
        return self.tensor(op, shape, parts[0].element)

    def steps(self, x, axis, span, stride):
        """As one of `sizes`: how often `span` elements fit along an axis, `stride` apart."""
        size = each(lambda n: (n - span) // stride + 1, x.shape[axis])
        if not is_dynamic(size):
            return size, None
        return size, self.op("divui", self.op("addi", self.dim(x, axis), stride - span), stride)
