"""What is timed. To add a case, add a row."""

from typing import NamedTuple

# Multiples of `python -c pass`.
READ_BUDGET = 5.8
WRITE_BUDGET = 8.8


class Case(NamedTuple):
    """`command` and `before` are Kyro's arguments; {task} is the next task. `before` runs once, untimed."""

    name: str
    command: str
    budget: float | None = None
    before: str | None = None
    fresh_clone: bool = False


EVIDENCE = "record-evidence {task} --summary 'Added the exporter.'"

CASES = [
    Case("status", "status", READ_BUDGET),
    Case("context-pack", "context-pack", READ_BUDGET),
    Case("debt add", "debt add --title 'Large exports are slow'", WRITE_BUDGET),
    Case("status, fresh clone", "status", fresh_clone=True),
    Case("context-pack, fresh clone", "context-pack", fresh_clone=True),
    Case("record-evidence", EVIDENCE),
    Case("review", "review {task} --verdict pass", before=EVIDENCE),
]
