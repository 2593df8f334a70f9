from collections.abc import Callable
from typing import Any, final

from ._frameworks import Framework

@final
class Function:
    @property
    def name(self) -> str: ...
    @property
    def target(self) -> str: ...
    def __call__(self, *inputs: Any, out: Any = None) -> Any: ...

def open(
    path: bytes, entry: str | None, device: str, find_framework: Callable[[type], Framework], /
) -> Function: ...
def devices(target: str, /) -> list[str]: ...
