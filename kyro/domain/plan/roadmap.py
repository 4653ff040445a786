"""Changing the sprints that are planned and not begun."""

from collections.abc import Iterator

from kyro.domain.errors import invalid, refuse_problems
from kyro.domain.model import Json, PlannedSprint, State
from kyro.domain.plan.amending import change_of
from kyro.domain.sprint.routing import planned_sprints
from kyro.domain.sprint.tasks import all_tasks, sprint_number
from kyro.domain.text import listing


def revise(state: State, given: Json) -> list[Json]:
    """Apply the given changes to the roadmap, and list what changed."""
    planned = {entry["n"]: entry for entry in planned_sprints(state)}
    refuse_problems(list(_problems(planned, given)), "the roadmap cannot be changed", "kyro plan --roadmap --example")
    changes = []
    for update in given.get("updates", []):
        entry = planned[update["n"]]
        if entry["title"] != update["title"]:
            changes.append(change_of(f"sprint:{entry['n']}", "title", entry["title"], update["title"]))
            entry["title"] = update["title"]
    for n in dict.fromkeys(given.get("cancel", [])):
        changes.append(change_of(f"sprint:{planned[n]['n']}", "state", "planned", "cancelled"))
        planned.pop(n)["state"] = "cancelled"
    changes += _reorder(state, [planned[n] for n in given.get("order", [])])
    sprints = state["roadmap"]["sprints"]
    for row in given.get("add", []):
        n = max([sprint_number(state), *(entry["n"] for entry in sprints)]) + 1
        sprints.append({"n": n, "slug": row["slug"], "title": row["title"], "state": "planned"})
        changes.append(change_of(f"sprint:{n}", "added", None, row["title"]))
    if not changes:
        raise invalid("the input changes nothing", "give updates, add, cancel or order")
    state["roadmap"]["plannedSprintCount"] = len(sprints)
    return changes


def _problems(planned: dict[int, PlannedSprint], given: Json) -> Iterator[str]:
    named = {"updates": [update["n"] for update in given.get("updates", [])], "cancel": given.get("cancel", [])}
    for key, numbers in named.items():
        for index, n in enumerate(numbers):
            if n not in planned:
                yield f"{key}[{index}]: sprint {n} is not a planned one; these are: {listing(map(str, planned))}"
    staying = sorted(planned.keys() - set(named["cancel"]))
    if "order" in given and sorted(given["order"]) != staying:
        yield f"order: must list each of {listing(map(str, staying), 50)} once; added sprints go last"


def _reorder(state: State, ordered: list[PlannedSprint]) -> list[Json]:
    """Renumber planned sprints into the given order, and update the debt and deferred tasks that refer to them."""
    numbers = sorted(entry["n"] for entry in ordered)
    moves = {entry["n"]: n for entry, n in zip(ordered, numbers, strict=True) if entry["n"] != n}
    for entry in ordered:
        entry["n"] = moves.get(entry["n"], entry["n"])
    state["roadmap"]["sprints"].sort(key=lambda entry: entry["n"])
    for item in state["debt"]:
        if (due := item.get("targetSprint")) in moves:
            item["targetSprint"] = moves[due]
    renamed = {str(old): str(new) for old, new in moves.items()}
    for task in all_tasks(state):
        if (
            (disposition := task.get("disposition"))
            and (target := disposition.get("target"))
            and target["kind"] == "sprint"
        ):
            target["id"] = renamed.get(target["id"], target["id"])
    return [change_of(f"sprint:{old}", "n", old, new) for old, new in moves.items()]
