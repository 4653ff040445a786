"""What a suite returns: Markdown tables whose cells know whether they meet their budget."""

from collections.abc import Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    limit: float
    met: bool

    def __str__(self) -> str:
        return f"{self.limit:g}, {'met' if self.met else 'missed'}"


def at_most(limit: float, value: float) -> Verdict:
    return Verdict(limit, value <= limit)


def at_least(limit: float, value: float) -> Verdict:
    return Verdict(limit, value >= limit)


class Table(NamedTuple):
    """A `Verdict` cell is a budget. A goal is given as its text, so that missing it fails nothing."""

    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[object]]

    @property
    def missed(self) -> bool:
        return any(isinstance(cell, Verdict) and not cell.met for row in self.rows for cell in row)

    def __str__(self) -> str:
        rule = "|" + "---|" * len(self.head)
        return "\n".join([self.caption, "", _line(self.head), rule, *map(_line, self.rows)])


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"
