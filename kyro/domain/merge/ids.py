"""Give each record the same id on all three sides of a merge, so that the rest of the merge can match by id.

Two branches may both create a debt-3, so records are told apart by `uid`. That stays the same when a merge renames a
record, so later commits of a rebase still find the right one.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from kyro.domain.digests import new_uid
from kyro.domain.merge.values import Merge
from kyro.domain.model import Json, State
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.records.risks import all_risks
from kyro.domain.sprint.tasks import all_tasks, sprint_number
from kyro.domain.sprint.verdicts import task_digest
from kyro.domain.versions.repair import fresh_id

Renames = dict[Any, Any]
Records = list[Any]

FAMILIES: dict[str, Callable[[State], Records]] = {
    "debt": lambda state: state["debt"],
    "decision": lambda state: state["adrs"],
    "logged decision": logged_decisions,
    "risk": all_risks,
    "rule": lambda state: state["conventions"],
    "requirement": lambda state: state["spec"]["requirements"],
    "scenario": lambda state: state["spec"]["scenarios"],
}
TITLES = ("title", "rule", "statement", "when", "run", "decision")
LINKS = {"tasks": "task", "debt": "debt", "conventions": "rule", "adrs": "decision", "supersedes": "decision"}


def agree_on_ids(merge: Merge, base: State, ours: State, theirs: State) -> None:
    """Rename records, and every reference to them, in place."""
    sides = (base, ours, theirs)
    # An archive cannot be rewritten, so the side that closed a sprint keeps the ids that its archive cites.
    senior = 2 if len(theirs["ledger"]) > len(ours["ledger"]) else 1
    renames = {
        kind: align(merge, kind, [records(side) for side in sides], senior) for kind, records in FAMILIES.items()
    }
    renames["sprint"] = _align_sprints(merge, sides)
    shared = [side["activeSprint"] if sprint_number(side) == sprint_number(ours) else None for side in sides]
    planned = {task["id"] for sprint in shared if sprint for phase in sprint["phases"] for task in phase["tasks"]}
    renames["task"] = align(
        merge, "task", [sprint["emergentTasks"] if sprint else [] for sprint in shared], senior, planned
    )
    # Task ids start again in each sprint, so an old decision's E1 is not this sprint's.
    current = {task["id"] for task in all_tasks(base)}
    old_links = {
        (adr["title"], name)
        for adr in base["adrs"]
        for name in adr.get("links", {}).get("tasks", [])
        if name not in current
    }
    for index, side in enumerate(sides):
        if any(by_side[index] for by_side in renames.values()):
            _follow(side, {kind: by_side[index] for kind, by_side in renames.items()}, old_links)


def align(
    merge: Merge, kind: str, sides: list[Records], senior: int = 1, reserved: set[str] | None = None
) -> list[Renames]:
    """Rename the records of base, ours and theirs so that ids agree. Return each side's map from old ids to new."""
    known = {record["id"]: new_uid(record) for record in reversed(sides[0]) if "uid" not in record}
    keyed = [_keyed(side, lambda r: r.get("uid") or known.get(r["id"]) or new_uid(r)) for side in sides]
    taken = {record["id"] for side in sides for record in side} | (reserved or set())

    def fresh(name: str) -> str:
        taken.add(new := fresh_id(name, taken))
        return new

    final, contested = _final_names(keyed, "id", [senior, 3 - senior], fresh)
    for side in keyed:
        for key in contested & side.keys():
            side[key].setdefault("uid", key[0])
    return _apply(merge, kind, keyed, "id", final)


def _align_sprints(merge: Merge, sides: tuple[State, ...]) -> list[Renames]:
    """Renumber planned sprints so that all sides agree, matching them by slug. One that has begun keeps its number."""
    roadmaps: list[Records] = [side["roadmap"]["sprints"] for side in sides]
    keyed = []
    for roadmap in roadmaps:
        slugs = {entry["slug"] for entry in roadmap}
        reslugged = {entry["n"]: entry["slug"] for entry in roadmaps[0] if entry["slug"] not in slugs}
        keyed.append(_keyed(roadmap, lambda entry, old=reslugged: old.get(entry["n"], entry["slug"])))  # type: ignore[misc]
    begun = {key: entry["n"] for side in keyed for key, entry in side.items() if entry["state"] in ("active", "closed")}
    numbers = [entry["n"] for roadmap in roadmaps for entry in roadmap]

    def fresh(_: int) -> int:
        numbers.append(max(numbers) + 1)
        return int(numbers[-1])

    return _apply(merge, "sprint", keyed, "n", _final_names(keyed, "n", [1, 2], fresh, begun)[0])


Key = tuple[str, int]
Keyed = list[dict[Key, Json]]


def _keyed(records: Records, identity: Callable[[Json], str]) -> dict[Key, Json]:
    seen: Counter[str] = Counter()
    keyed = {}
    for record in records:
        name = identity(record)
        seen[name] += 1
        keyed[name, seen[name]] = record
    return keyed


def _final_names(
    keyed: Keyed, field: str, seniority: list[int], fresh: Callable[[Any], Any], fixed: dict[Key, Any] | None = None
) -> tuple[dict[Key, Any], set[Key]]:
    """Choose each record's final id, and say which clashed. A rename is kept, and a clash goes to the senior side."""
    final: dict[Key, Any] = dict(fixed or {})
    holders = {name: key for key, name in final.items()}
    contested: set[Key] = set()
    for key in {key: None for index in (*seniority, 0) for key in keyed[index] if key not in final}:
        was = keyed[0].get(key, {}).get(field)
        names = [keyed[index][key][field] for index in seniority if key in keyed[index]]
        wanted = next((name for name in names if name != was), was)
        if wanted in holders:
            contested |= {key, holders[wanted]}
            wanted = next((name for name in names if name not in holders), None) or fresh(wanted)
        final[key], holders[wanted] = wanted, key
    return final, contested


def _apply(merge: Merge, kind: str, keyed: Keyed, field: str, final: dict[Key, Any]) -> list[Renames]:
    renames: list[Renames] = []
    for side_name, side in zip(("base", "ours", "theirs"), keyed, strict=True):
        moved = {key: record for key, record in side.items() if record[field] != final[key]}
        staying = {record[field] for key, record in side.items() if key not in moved}
        renames.append({record[field]: final[key] for key, record in moved.items() if record[field] not in staying})
        for key, record in moved.items():
            if side_name != "base":
                title = next((record[name] for name in TITLES if name in record), "")
                merge.renumbered.append(
                    {"kind": kind, "side": side_name, "from": record[field], "to": final[key], "title": title}
                )
            record[field] = final[key]
    return renames


def _follow(state: State, renames: dict[str, Renames], old_links: set[tuple[str, str]]) -> None:
    def renamed(kind: str, names: list[Any]) -> list[Any]:
        return [renames[kind].get(name, name) for name in names]

    targets = renames | {"sprint": {str(old): str(new) for old, new in renames["sprint"].items()}}
    for task in all_tasks(state):
        verdict = task["verdict"] if task["verdict"] and task["verdict"].get("seal") == task_digest(task) else None
        task["depends_on"] = renamed("task", task["depends_on"])
        task["scenario_refs"] = renamed("scenario", task["scenario_refs"])
        if verdict:
            verdict["seal"] = task_digest(task)
        if (disposition := task.get("disposition")) and (target := disposition.get("target")):
            target["id"] = targets[target["kind"]].get(target["id"], target["id"])
    for scenario in state["spec"]["scenarios"]:
        [scenario["requirement"]] = renamed("requirement", [scenario["requirement"]])
    for item in state["debt"]:
        if "targetSprint" in item:
            [item["targetSprint"]] = renamed("sprint", [item["targetSprint"]])
    for adr in state["adrs"]:
        for link, names in adr.get("links", {}).items():
            if link in LINKS:
                names[:] = [
                    name if (adr["title"], name) in old_links else renames[LINKS[link]].get(name, name)
                    for name in names
                ]
    for entry in logged_decisions(state):
        if entry["sprint"] == sprint_number(state):
            entry["tasks"] = renamed("task", entry["tasks"])
    for risk in all_risks(state):
        risk["requirements"] = renamed("requirement", risk["requirements"])
        if risk["sprint"] == sprint_number(state):
            risk["tasks"] = renamed("task", risk["tasks"])
    for audit in state["activeSprint"].get("qa", []) if state["activeSprint"] else []:
        if "corrections" in audit:
            audit["corrections"] = renamed("task", audit["corrections"])
