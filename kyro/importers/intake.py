"""What one import has found and done, shared by its steps."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kyro.domain.digests import digest
from kyro.domain.model import Act, Json, State, Task
from kyro.domain.plan.amending import change_of
from kyro.domain.plan.questions import MARKER
from kyro.domain.text import comparable
from kyro.importers.backlog import Backlog


class Amendment(NamedTuple):
    """A change that needs confirmation, since it removes something or reopens work that was done here."""

    kind: str
    id: str
    # The record's new fields, or None if it has left the source.
    fields: Json | None = None


@dataclass
class Intake:
    state: State
    backlog: Backlog
    format: str
    act: Act
    # The tasks of the scope's closed sprints, which never change.
    closed: list[Task]
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.answers: dict[str, str] = {comparable(entry["q"]): entry["a"] for entry in self.state["clarifications"]}

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def answered(self, value: Any) -> Any:
        """The source still asks what has been answered here, so the answers go in place of its markers."""
        if isinstance(value, str):
            return re.sub(MARKER, lambda match: self.answers.get(comparable(match[1]), match[0]), value)
        if isinstance(value, dict):
            return {key: self.answered(inner) for key, inner in value.items()}
        return [self.answered(inner) for inner in value] if isinstance(value, list) else value


def assign(target: str, record: Any, fields: Json) -> list[Json]:
    """Set the fields, and describe those that differ. A field that is given as None is removed."""
    differing = {key: value for key, value in fields.items() if (record.get(key) or None) != (value or None)}
    changes = [change_of(target, key, record.get(key), value) for key, value in differing.items() if key != "source"]
    record.update(differing)
    for key in [key for key, value in differing.items() if value is None]:
        del record[key]
    return changes


def source_digest(content: object) -> str:
    """Tells the next import whether the source changed, so that an edit made in Kyro stands until it does."""
    return digest(content)[:12]
