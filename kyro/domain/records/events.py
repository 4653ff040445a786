"""Filter the events of the trace. Other versions wrote some, so only `ts` and `type` are sure to be there."""

from datetime import datetime
from typing import NamedTuple

from kyro.domain.model import Json
from kyro.domain.moments import recorded_time
from kyro.domain.text import comparable, unique


def sprint_key(name: str, sprint: object) -> str:
    """Return an id that is unique across sprints, such as T1@2 for the task T1 of sprint 2."""
    return f"{name}@{sprint}"


def is_task_named(wanted: str, task_ids: list[str], sprint: object) -> bool:
    return any(comparable(wanted) in (comparable(name), comparable(sprint_key(name, sprint))) for name in task_ids)


def event_tasks(event: Json) -> list[str]:
    arguments = event["args"] if isinstance(event.get("args"), dict) else {}
    several = arguments["tasks"] if isinstance(arguments.get("tasks"), list) else []
    return unique(str(name) for name in (event.get("taskId"), arguments.get("task"), *several) if name)


def event_sprint(event: Json) -> object:
    """Return the number of the event's sprint. A worker's cost has it under another key."""
    return event.get("sprintN") or event.get("sprint")


class Filter(NamedTuple):
    actor: str | None = None
    kind: str | None = None
    task: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def admits(self, event: Json) -> bool:
        if self.actor and comparable(self.actor) != comparable(str(event.get("actor", ""))):
            return False
        if self.kind and comparable(self.kind) not in _kinds(event):
            return False
        if self.task and not is_task_named(self.task, event_tasks(event), event_sprint(event)):
            return False
        if not self.since and not self.until:
            return True
        moment = recorded_time(event["ts"])
        return moment is not None and (self.since or moment) <= moment <= (self.until or moment)


def _kinds(event: Json) -> tuple[str, ...]:
    """Return the names that select an event: its type, and its command in full (`debt add`) or short (`debt`)."""
    command = comparable(str(event.get("command", "")))
    return comparable(event["type"]), command, command.partition(" ")[0]
