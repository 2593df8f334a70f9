"""Element types, and the types of arrays made of them."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Element:
    name: str
    dtype: str  # Its name in NumPy, PyTorch and JAX.
    size: int
    fraction_bits: int = 0

    @property
    def is_float(self) -> bool:
        return self.fraction_bits > 0

    @property
    def mlir(self) -> str:
        return self.name.replace("u", "i")

    @property
    def wide(self) -> "Element":
        """The type that front ends do arithmetic in."""
        if self.size >= 4:
            return self
        return F32 if self.is_float else I32

    @property
    def limits(self) -> tuple[float, float]:
        if self.is_float:
            return -math.inf, math.inf
        count = 256**self.size
        return (0, count - 1) if self.name.startswith("u") else (-count // 2, count // 2 - 1)

    @property
    def exponent_bits(self) -> int:
        return 8 * self.size - 1 - self.fraction_bits


F16 = Element("f16", "float16", 2, fraction_bits=10)
BF16 = Element("bf16", "bfloat16", 2, fraction_bits=7)
F32 = Element("f32", "float32", 4, fraction_bits=23)
F64 = Element("f64", "float64", 8, fraction_bits=52)
U8 = Element("u8", "uint8", 1)
I8 = Element("i8", "int8", 1)
I16 = Element("i16", "int16", 2)
I32 = Element("i32", "int32", 4)
I64 = Element("i64", "int64", 8)


@dataclass(frozen=True)
class ArrayType:
    shape: tuple[int, ...]
    element: Element

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.element.size

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.shape))} {self.element.name}"
