"""What one import has found and done, shared by its steps."""

import re
from dataclasses import dataclass, field
from typing import Any

from kyro.domain.digests import digest
from kyro.domain.model import Act, State, Task
from kyro.domain.plan.questions import MARKER
from kyro.domain.text import comparable
from kyro.importers.backlog import Backlog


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

    def __post_init__(self) -> None:
        self.answers: dict[str, str] = {comparable(entry["q"]): entry["a"] for entry in self.state["clarifications"]}

    def note(self, sentence: str) -> None:
        self.backlog.notes.append(sentence)

    def answered(self, value: Any) -> Any:
        """The source still asks what has been answered here, so the answers go in place of its markers."""
        if isinstance(value, str):
            return re.sub(MARKER, lambda match: self.answers.get(comparable(match[1]), match[0]), value)
        if isinstance(value, dict):
            return {key: self.answered(inner) for key, inner in value.items()}
        return [self.answered(inner) for inner in value] if isinstance(value, list) else value


def source_digest(content: object) -> str:
    """Tells the next import whether the source changed, so that an edit made in Kyro stands until it does."""
    return digest(content)[:12]
