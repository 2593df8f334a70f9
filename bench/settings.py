"""What a run measures, as its processes share it."""

from dataclasses import dataclass
from pathlib import Path

from bench.libraries import Column
from bench.report import STREAM


@dataclass(frozen=True)
class Settings:
    gpu: bool
    columns: list[Column]
    peers: list[str]
    rounds: int
    libraries: Path
    stream: Path

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"

    @property
    def contestants(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.peers, STREAM]
