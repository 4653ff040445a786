"""Whose a task is, and so which task an agent should take next. Names are declared, not authenticated."""

from kyro.domain.model import Task
from kyro.domain.text import comparable

MAKER, CHECKER, AUDITOR = "maker", "checker", "auditor"
# What is recorded when nobody gives a name, or when a worker acts, as in "implementer (claude)".
ROLES = (MAKER, CHECKER, AUDITOR, "implementer", "agent", "user")
ONLY_DEFAULTS = (
    "no names were given, so only the two defaults satisfy requireSeparateChecker, and one agent may have "
    "done both parts. Give each a name with --by, or set KYRO_ACTOR"
)


def is_default(name: str | None) -> bool:
    return name is not None and comparable(name) in (MAKER, CHECKER, AUDITOR)


def are_defaults(maker: str, checker: str | None) -> bool:
    """Return whether two names differ only because Kyro fills in another default for each part."""
    return is_default(maker) and is_default(checker) and not is_same(maker, checker)


def own_name(name: str | None) -> str | None:
    """Return the name if it tells one agent from another, which a role does not."""
    return name if name and comparable(name).partition(" (")[0] not in ROLES else None


def is_same(name: str | None, other: str | None) -> bool:
    return name is not None and other is not None and comparable(name) == comparable(other)


def owner(task: Task) -> str | None:
    """Return who started the task while it is in progress, and afterwards who recorded its evidence."""
    if task["status"] == "in_progress":
        return task.get("owner")
    return task["evidence"]["by"] if task["evidence"] else None


def is_anothers(task: Task, agent: str | None) -> bool:
    """An agent that gives no name could be anyone, so only a task that was started under a name is not its own."""
    held_by = owner(task)
    if agent is None:
        return task["status"] == "in_progress" and own_name(held_by) is not None
    is_held = held_by is not None if task["status"] == "in_progress" else own_name(held_by) is not None
    return is_held and not is_same(held_by, agent)


def first_choice(ready: list[Task], agent: str | None) -> Task | None:
    """Choose the agent's own task, else one that is free. One that was started comes first, and then plan order.

    An agent that gives no name may be an owner that has forgotten it, so it gets any started task.
    """

    def rank(task: Task) -> tuple[bool, bool, bool]:
        is_started = task["status"] == "in_progress"
        if agent is None:
            return not is_started, is_anothers(task, None), False
        return is_anothers(task, agent), not is_started, not is_same(owner(task), agent)

    return min(ready, key=rank, default=None)
