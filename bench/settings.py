"""What a run measures, as its processes share it."""

from dataclasses import dataclass
from pathlib import Path

from bench.libraries import Column
from bench.report import BEST_RECIPE, STREAM


@dataclass(frozen=True)
class Settings:
    gpu: bool
    columns: list[Column]
    recipes: list[Column]
    peers: list[str]
    rounds: int
    libraries: Path
    stream: Path

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"

    @property
    def contestants(self) -> list[str]:
        """The columns of the table, where all recipes share one."""
        recipes = [BEST_RECIPE] if self.recipes else []
        return [*(column.name for column in self.columns), *recipes, *self.peers, STREAM]
