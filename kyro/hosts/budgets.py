"""How much of an agent's context the prompts take."""

from collections.abc import Iterator
from typing import NamedTuple

from kyro.hosts.layouts import SKILLS
from kyro.hosts.overlays import Overlay
from kyro.hosts.prompts import prompt_files

TASK_BYTES = 7000
FILE_WORDS = 500
TO_EXECUTE_AND_REVIEW_A_TASK = (
    ".claude/commands/kyro/forge.md",
    ".claude/agents/kyro-orchestrator.md",
    f"{SKILLS}sprint-forge/SKILL.md",
    f"{SKILLS}sprint-forge/modes/execute.md",
    f"{SKILLS}sprint-forge/modes/review.md",
)


class Budget(NamedTuple):
    name: str
    used: int
    limit: int
    unit: str


def budgets(overlays: dict[str, Overlay]) -> Iterator[Budget]:
    files = prompt_files(["claude"], overlays)
    loaded = sum(len(files[name].encode()) for name in TO_EXECUTE_AND_REVIEW_A_TASK)
    yield Budget("prompts loaded to execute and review a task", loaded, TASK_BYTES, "bytes")
    words, name = max((len(text.split()), name) for name, text in files.items())
    yield Budget(f"longest prompt, {name}", words, FILE_WORDS, "words")
