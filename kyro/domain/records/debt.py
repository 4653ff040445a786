"""Debt: work that is known and not done. It changes status, and is never deleted."""

from typing import cast

from kyro.domain.digests import new_uid
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Debt, Json, State
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.text import by_id, listing, next_id

PRIORITIES = ("critical", "high", "medium", "low")
STATUSES = ("open", "in_progress", "deferred", "resolved")


def filled(item: Debt) -> Debt:
    """Return a copy of a debt item with every field set. Early versions named some differently or left them out."""
    old = cast(Json, item)
    priority = old.get("priority") or old.get("severity")
    status = old.get("status") or ("resolved" if old.get("resolvedSprint") else "open")
    target = old.get("targetSprint")
    fields = {
        "title": old.get("title") or old.get("detail") or item["id"],
        "origin": old.get("origin", old.get("addedSprint", 0)),
        "priority": priority if priority in PRIORITIES else "medium",
        "status": status if status in STATUSES else "open",
        "targetSprint": target if isinstance(target, int) else None,
        "note": old.get("note") or "",
    }
    return cast(Debt, old | fields)


def all_debt(state: State) -> list[Debt]:
    return [filled(item) for item in state["debt"]]


def unresolved(state: State) -> list[Debt]:
    return [item for item in all_debt(state) if item["status"] != "resolved"]


def open_debt(state: State) -> list[Debt]:
    return [item for item in unresolved(state) if item["status"] != "deferred"]


def due_by(state: State, sprint: int) -> list[Debt]:
    return [item for item in unresolved(state) if item["targetSprint"] is not None and item["targetSprint"] <= sprint]


def overdue(state: State) -> list[Debt]:
    """Return the debt that was due before this sprint and is not deferred. It stops the sprint from closing."""
    return [item for item in due_by(state, sprint_number(state) - 1) if item["status"] != "deferred"]


def find_debt(state: State, debt_id: str) -> Debt:
    item = by_id(state["debt"], debt_id)
    if item is None:
        known = listing(item["id"] for item in state["debt"])
        raise KyroError("DEBT_NOT_FOUND", f"there is no {debt_id}; the debt is: {known}", "kyro debt list")
    return item


def add(state: State, title: str, priority: str, target: int | None, note: str) -> Debt:
    item: Debt = {
        "id": next_id("debt-", (item["id"] for item in state["debt"])),
        "title": title,
        "origin": sprint_number(state) or 1,
        "priority": priority,
        "status": "open",
        "targetSprint": target,
        "note": note,
    }
    item["uid"] = new_uid(item)
    state["debt"].append(item)
    return item


def start(item: Debt) -> None:
    _require_unresolved(item)
    item["status"] = "in_progress"


def resolve(item: Debt, note: str | None) -> None:
    item["status"] = "resolved"
    _add_note(item, note or "")


def defer(state: State, item: Debt, target: int, note: str) -> None:
    _require_unresolved(item)
    if target <= (current := sprint_number(state)):
        raise invalid(f"sprint {target} is not a later sprint", f"give --target {current + 1} or later")
    item.update({"status": "deferred", "targetSprint": target})
    _add_note(item, note)


def _add_note(item: Debt, note: str) -> None:
    """Each note goes on a new line, since the first one usually says what is owed."""
    earlier = item.get("note") or ""
    if note and not f"\n{earlier}".endswith(f"\n{note}"):
        item["note"] = f"{earlier}\n{note}" if earlier else note


def escalate(item: Debt, priority: str) -> None:
    _require_unresolved(item)
    current = filled(item)["priority"]
    higher = PRIORITIES[: PRIORITIES.index(current)]
    if priority not in higher:
        raise invalid(f"{item['id']} is already {current}", f"higher priorities: {listing(higher)}")
    item["priority"] = priority


def _require_unresolved(item: Debt) -> None:
    if item.get("status") == "resolved":
        raise invalid(f"{item['id']} is resolved", 'if it is back: kyro debt add --title "what is owed"')
