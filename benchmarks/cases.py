"""What is timed. To add a case, add a row."""

from typing import NamedTuple

# Multiples of `python -c pass`.
HOOK_BUDGET = 2.2
READ_BUDGET = 5.8
WRITE_BUDGET = 8.8


class Case(NamedTuple):
    """`command` and `before` are Kyro's arguments; {task} is the next task. `before` runs once, untimed."""

    name: str
    command: str
    budget: float | None = None
    before: str | None = None
    fresh_clone: bool = False
    event: object = None


EVIDENCE = "record-evidence {task} --summary 'Added the exporter.'"

SHELL_EVENT = {"tool_name": "Bash", "tool_input": {"command": "kyro next"}}
EDIT_EVENT = {
    "tool_name": "Write",
    "tool_input": {
        "file_path": "export.py",
        "content": "def export(rows, key):\n    return sorted(rows, key=key)\n" * 50,
    },
}

CASES = [
    Case("hook before a shell call", "hook PreToolUse --from settings", HOOK_BUDGET, event=SHELL_EVENT),
    Case("hook before an edit", "hook PreToolUse --from settings", HOOK_BUDGET, event=EDIT_EVENT),
    Case("hook after an edit", "hook PostToolUse --from settings", HOOK_BUDGET, event=EDIT_EVENT),
    Case("status", "status", READ_BUDGET),
    Case("context-pack", "context-pack", READ_BUDGET),
    Case("debt add", "debt add --title 'Large exports are slow'", WRITE_BUDGET),
    Case("status, fresh clone", "status", fresh_clone=True),
    Case("context-pack, fresh clone", "context-pack", fresh_clone=True),
    Case("record-evidence", EVIDENCE),
    Case("review", "review {task} --verdict pass", before=EVIDENCE),
]
