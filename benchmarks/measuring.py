"""Taking figures fairly, and printing them."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import process_time
from typing import TypeVar

Name = TypeVar("Name")

SCALES = (1, 10)


@dataclass(frozen=True)
class Options:
    folder: Path
    """Empty, and removed after the case."""
    rounds: int = 5
    connections: int = 4
    files: Sequence[Path] = ()
    databases: Sequence[str] = ()
    quick: bool = False
    """For tuning: fewer turns, peers and calls."""

    @property
    def turns(self) -> int:
        """For quick work. Many short turns share out changes in the speed of the machine evenly."""
        return self.rounds * (2 if self.quick else 4)

    @property
    def slow_rounds(self) -> int:
        """For work of which one round takes many seconds."""
        return (self.rounds + 1) // 2


class WrongAnswer(Exception):
    """A figure counts only if the work was done right."""


def require(holds: object, what: str, found: object = "") -> None:
    if not holds:
        raise WrongAnswer(f"Expected {what}. Found: {str(found)[:600]}")


def interleaved(contenders: Mapping[Name, Callable[[], float]], rounds: int) -> dict[Name, float]:
    """Each contender's median. They take turns in a changing order, so that noise falls on all alike."""
    samples: dict[Name, list[float]] = {name: [] for name in contenders}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(contenders), len(contenders)):
            samples[name].append(contenders[name]())
    return {name: median(taken) for name, taken in samples.items()}


def cpu_seconds(work: Callable[[], object], at_least: float = 0.04) -> float:
    """This process's CPU time for one run of `work`, repeated in growing batches to be measurable."""
    started, runs = process_time(), 0
    while not runs or process_time() - started < at_least:
        batch = runs // 2 + 1
        for _ in range(batch):
            work()
        runs += batch
    return (process_time() - started) / runs


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str | float) -> None:
        self.rows.append([cell if isinstance(cell, str) else _figure(cell) for cell in cells])

    def __str__(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return "\n".join([f"### {self.title}", "", *(f"| {' | '.join(line)} |" for line in lines)])


def growth_table(title: str, seconds: Mapping[tuple[str, int], float]) -> Table:
    """For figures by name and by one of `SCALES`."""
    table = Table(title, ["What", "Usual size", "Ten times it", "Growth"])
    for name in dict.fromkeys(name for name, _ in seconds):
        usual, large = (seconds[name, scale] for scale in SCALES)
        table.add(name, usual * 1e3, large * 1e3, times(large / usual))
    return table


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.0f}x"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 or isinstance(number, int) else f"{number:.1f}"
