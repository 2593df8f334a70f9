"""What differs between NumPy, PyTorch and JAX. None is imported until its arrays are seen."""

import functools
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any

Shape = tuple[int, ...]

# Names by DLPack type code, as all three frameworks spell them.
_TYPE_NAMES = {0: "int{}", 1: "uint{}", 2: "float{}", 4: "bfloat{}", 6: "bool"}


class Framework(ABC):
    # DLPack's C exchange API, which takes the place of `export`, `empty` and `stream`.
    exchange_api: object = None
    # Arrays never change once they are visible, so results must be complete on return.
    immutable = False

    @abstractmethod
    def export(self, array: Any) -> object:
        """A DLPack capsule or an `__array_struct__` that views `array`."""

    @abstractmethod
    def empty(self, shape: Shape, code: int, bits: int, like: Any) -> Any:
        """A new dense array of a DLPack type, on the device of `like`."""

    def stream(self, like: Any) -> int:
        """The CUDA stream for work on `like`."""
        return 0

    def check_gradient(self, array: Any) -> None:  # noqa: B027
        """Refuse an array whose gradient would silently be lost."""


class NumPy(Framework):
    def __init__(self) -> None:
        self.numpy = import_module("numpy")
        self.dtype = functools.cache(self._find_dtype)

    def _find_dtype(self, code: int, bits: int) -> Any:
        name = _TYPE_NAMES[code].format(bits)
        if name != "bfloat16":
            return self.numpy.dtype(name)
        try:
            return self.numpy.dtype(import_module("ml_dtypes").bfloat16)
        except ImportError:
            return self.numpy.dtype("V2")

    def export(self, array: Any) -> object:
        # NumPy's DLPack export refuses bfloat16.
        return array.__array_struct__

    def empty(self, shape: Shape, code: int, bits: int, like: Any) -> Any:
        return self.numpy.empty(shape, self.dtype(code, bits))


class PyTorch(Framework):
    def __init__(self) -> None:
        self.torch = import_module("torch")
        self.exchange_api = getattr(self.torch.Tensor, "__dlpack_c_exchange_api__", None)

    def export(self, array: Any) -> object:
        self.check_gradient(array)
        return self.torch.utils.dlpack.to_dlpack(array)

    def empty(self, shape: Shape, code: int, bits: int, like: Any) -> Any:
        return like.new_empty(shape, dtype=getattr(self.torch, _TYPE_NAMES[code].format(bits)))

    def stream(self, like: Any) -> int:
        return int(self.torch.cuda.current_stream(like.device).cuda_stream)

    def check_gradient(self, array: Any) -> None:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(
                "a compiled function has no gradient; detach the tensor or use torch.no_grad()"
            )


class Jax(Framework):
    immutable = True

    def __init__(self) -> None:
        self.jax = import_module("jax")

    def export(self, array: Any) -> object:
        if isinstance(array, self.jax.core.Tracer):
            raise TypeError("a compiled function cannot be traced; call it outside jax.jit")
        return array.block_until_ready().__dlpack__()

    def empty(self, shape: Shape, code: int, bits: int, like: Any) -> Any:
        # By default JAX would narrow a 64-bit type.
        with self.jax.enable_x64(True):
            return self.jax.numpy.empty(shape, _TYPE_NAMES[code].format(bits), device=like.device)


_FRAMEWORKS: dict[str, type[Framework]] = {
    "numpy": NumPy,
    "torch": PyTorch,
    "jax": Jax,
    "jaxlib": Jax,
}


@functools.cache
def _instantiate(framework: type[Framework]) -> Framework:
    return framework()


def find_framework(array_type: type) -> Framework:
    for base in array_type.__mro__:
        if framework := _FRAMEWORKS.get(base.__module__.partition(".")[0]):
            return _instantiate(framework)
    raise TypeError(f"expected a NumPy, PyTorch or JAX array, but found {array_type.__name__}")
