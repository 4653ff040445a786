"""The types for searching the project's memory: records, queries and matches."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

KINDS = (
    "adr",
    "decision",
    "rule",
    "learning",
    "debt",
    "finding",
    "review",
    "sprint",
    "retro",
    "task",
    "requirement",
    "answer",
    "risk",
)


class Record(NamedTuple):
    """One searchable item. `scope` is None if it holds in every scope. `source` is a path from the workspace root."""

    kind: str
    id: str
    scope: str | None
    source: str
    title: str
    text: str = ""
    status: str | None = None
    outdated: bool = False


class Query(NamedTuple):
    text: str
    limit: int
    kinds: Sequence[str] = ()
    scope: str | None = None
    current_only: bool = False


class Memory(Protocol):
    """What a plugin's back end searches."""

    def records(self) -> list[Record]:
        """Return the records that pass the query's filters."""


class Match(NamedTuple):
    """A record that a search found. Its score is positive, and higher is better."""

    record: Record
    score: float
