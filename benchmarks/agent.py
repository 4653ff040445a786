"""What Kyro costs an agent over a ten-task sprint: the calls that the prompts ask for, and the bytes both ways."""

import shlex
from typing import NamedTuple

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.tables import Table, at_most
from benchmarks.workload import SMALL_SPRINT
from kyro.hosts.budgets import TASK_BYTES, TO_EXECUTE_AND_REVIEW_A_TASK
from kyro.hosts.layouts import SKILLS
from kyro.hosts.prompts import prompt_files

CALLS_BUDGET = 2
TO_CLOSE = f"{SKILLS}sprint-forge/modes/close.md"


class Call(NamedTuple):
    typed: str
    answer: str


def measure(bench: Bench) -> list[Table]:
    root = bench.folder()
    workload.start_repository(root)
    workload.kyro(root, "init")
    workload.commit(root)
    workload.submit(root, workload.plan(SMALL_SPRINT))
    workload.add_records(root)

    def call(*words: str) -> Call:
        return Call(shlex.join(["kyro", *words]), workload.kyro(root, *words))

    calls = [call("next")]

    def follow(verb: str, task: str, *words: str) -> None:
        """An agent that is not told its next command has to ask for it."""
        if f"kyro {verb} {task}" not in calls[-1].answer:
            calls.append(call("next"))
        calls.append(call(verb, task, *words))

    for n in range(1, SMALL_SPRINT + 1):
        workload.write_code(root, n)
        follow("record-evidence", f"T{n}", "--summary", workload.summary(n))
        follow("review", f"T{n}", "--verdict", "pass", "--by", "maker")
    calls.append(call("close-sprint", "--summary", "Ten reports export as CSV.", "--yes"))
    return [traffic(calls), prompts()]


def totals(calls: list[Call]) -> list[int]:
    return [len(calls), sum(len(c.typed.encode()) for c in calls), sum(len(c.answer.encode()) for c in calls)]


def traffic(calls: list[Call]) -> Table:
    count, typed, read = (total / SMALL_SPRINT for total in totals(calls[1:-1]))
    rows = [
        ["The first brief", *totals(calls[:1]), ""],
        ["Each task", count, round(typed), round(read), at_most(CALLS_BUDGET, count)],
        ["The close", *totals(calls[-1:]), ""],
        ["The whole sprint", *totals(calls), ""],
    ]
    caption = f"A planned sprint of {SMALL_SPRINT} medium-risk tasks, each passing at its first review."
    return Table(caption, ["Step", "Calls", "Bytes typed", "Bytes read", "Budget, calls"], rows)


def prompts() -> Table:
    sizes = {name: len(text.encode()) for name, text in prompt_files(["claude"], {}).items()}
    working = sum(sizes[name] for name in TO_EXECUTE_AND_REVIEW_A_TASK)
    rows = [
        ["execute and review", working, working // SMALL_SPRINT, at_most(TASK_BYTES, working)],
        ["close", sizes[TO_CLOSE], sizes[TO_CLOSE] // SMALL_SPRINT, ""],
    ]
    return Table("Prompts, each loaded once in the sprint.", ["To", "Bytes", "A task", "Budget"], rows)
