"""The events that plugins can listen to. They come from comparing states, so no verb can forget to send one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kyro.domain.model import Json, State, Task
from kyro.domain.records.debt import all_debt
from kyro.domain.sprint.tasks import grade, proof, sprint_tasks, standing


@dataclass(frozen=True, kw_only=True)
class Event:
    """The fields of every event. `root` is the workspace's folder, and `scope` is None for a change to the project."""

    root: str
    scope: str | None
    actor: str
    at: str


@dataclass(frozen=True)
class ChangeCommitted(Event):
    command: str
    message: str


@dataclass(frozen=True)
class SprintPlanned(Event):
    sprint: int
    title: str


@dataclass(frozen=True)
class EvidenceRecorded(Event):
    task_id: str
    summary: str
    proof: str
    grade: str = "claimed"


@dataclass(frozen=True)
class TaskReviewed(Event):
    task_id: str
    verdict: str


@dataclass(frozen=True)
class TaskBlocked(Event):
    task_id: str


@dataclass(frozen=True)
class GateOverridden(Event):
    gate: str
    reason: str


@dataclass(frozen=True)
class SprintClosed(Event):
    sprint: int
    outcome: str


@dataclass(frozen=True)
class DebtAdded(Event):
    debt_id: str
    title: str
    priority: str


@dataclass(frozen=True)
class DebtResolved(Event):
    debt_id: str


@dataclass(frozen=True)
class AdrAdded(Event):
    adr_id: str
    title: str
    status: str = "accepted"


EVENTS = tuple(Event.__subclasses__())


class Listener(NamedTuple):
    name: str
    events: Sequence[type[Event]]
    notify: Callable[[Any], object]


def events_between(before: State | None, after: State, common: Json) -> Iterator[Event]:
    """Yield the events between two states. `before` is None for a new scope, and `common` has the fields of `Event`."""
    earlier = before["activeSprint"] if before else None
    sprint = after["activeSprint"]
    if sprint and not earlier:
        yield SprintPlanned(sprint["n"], sprint["title"], **common)
    if sprint:
        known = {task["id"]: task for task in sprint_tasks(earlier)} if earlier else {}
        for task in sprint_tasks(sprint):
            yield from _task_events(known.get(task["id"]), task, common)
    for entry in after["ledger"][len(before["ledger"]) if before else 0 :]:
        yield SprintClosed(entry["n"], entry["outcome"], **common)
    yield from _record_events(before, after, common)


def _task_events(before: Task | None, task: Task, common: Json) -> Iterator[Event]:
    evidence, verdict = task["evidence"], task["verdict"]
    if evidence and (found := proof(task)) and evidence != (before and before["evidence"]):
        yield EvidenceRecorded(task["id"], evidence["summary"], found, grade(task) or found, **common)
    if verdict and verdict != (before and before["verdict"]):
        yield TaskReviewed(task["id"], verdict["result"], **common)
    if standing(task) == "blocked" and (before is None or standing(before) != "blocked"):
        yield TaskBlocked(task["id"], **common)


def _record_events(before: State | None, after: State, common: Json) -> Iterator[Event]:
    statuses = {item["id"]: item["status"] for item in all_debt(before)} if before else {}
    for item in all_debt(after):
        if item["id"] not in statuses:
            yield DebtAdded(item["id"], item["title"], item["priority"], **common)
        elif item["status"] == "resolved" and statuses[item["id"]] != "resolved":
            yield DebtResolved(item["id"], **common)
    for adr in after["adrs"][len(before["adrs"]) if before else 0 :]:
        yield AdrAdded(adr["id"], adr["title"], adr["status"], **common)
