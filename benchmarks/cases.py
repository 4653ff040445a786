"""The everyday calls. To add one, add a row."""

import itertools
import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.timing import Timer, run
from kyro.store.workspace import Workspace

# Multiples of `python -c pass`.
HOOK_BUDGET = 2.2
READ_BUDGET = 6.5
WRITE_BUDGET = 11.5


class Case(NamedTuple):
    """`command` is Kyro's arguments, where {n} is the number of the round's task. `before` is not timed."""

    name: str
    command: str
    budget: float | None = None
    before: Callable[[Path, int], None] = lambda root, n: None
    event: object = None

    def prepare(self, kyro: str, root: Path, n: int) -> list[str]:
        self.before(root, n)
        return [kyro, *shlex.split(self.command.format(n=n))]

    def timer(self, kyro: str, root: Path, first_task: int) -> Timer:
        numbers = itertools.count(first_task)
        return lambda: run(self.prepare(kyro, root, next(numbers)), root, json.dumps(self.event)).milliseconds


def change_as_git_would(root: Path, n: int) -> None:
    with Workspace(root).sprint_file(workload.SCOPE).open("a") as file:
        file.write("\n")


SHELL_EVENT = {"session_id": "timed", "tool_name": "Bash", "tool_input": {"command": "kyro next"}}
EDIT_EVENT = {
    "session_id": "timed",
    "tool_name": "Write",
    "tool_input": {
        "file_path": "export.py",
        "content": "def export(rows, key):\n    return sorted(rows, key=key)\n" * 50,
    },
}

HOOKS = [
    Case("hook before a shell call", "hook PreToolUse --from settings", HOOK_BUDGET, event=SHELL_EVENT),
    Case("hook before an edit", "hook PreToolUse --from settings", HOOK_BUDGET, event=EDIT_EVENT),
    Case("hook after an edit", "hook PostToolUse --from settings", HOOK_BUDGET, event=EDIT_EVENT),
]
RECORD = Case("record-evidence", "record-evidence T{n} --summary 'Added the exporter.'", before=workload.write_code)
REVIEW = Case("review", "review T{n} --verdict pass")
# In this order they take one task from its brief to its pass, so every write is real and none needs undoing.
VERBS = [
    Case("status", "status", READ_BUDGET),
    Case("context-pack", "context-pack", READ_BUDGET),
    Case("debt add", "debt add --title 'Export {n} is slow'", WRITE_BUDGET),
    RECORD,
    REVIEW,
]
IN_A_FRESH_CLONE = [
    Case("status, first read after a clone or a pull", "status", before=change_as_git_would),
    Case("status, clone with no write", "status", READ_BUDGET),
    Case("context-pack, clone with no write", "context-pack", READ_BUDGET),
]
