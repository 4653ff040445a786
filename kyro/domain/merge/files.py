"""Merge two versions of a whole sprint.json or project.json."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, cast

from kyro.domain.merge.closed import holds_sprint, tasks_not_held
from kyro.domain.merge.ids import agree_on_ids, align
from kyro.domain.merge.values import Merge
from kyro.domain.merge.work import NO_WORK, agree_on_work, reopen_outdated
from kyro.domain.model import Json, LedgerEntry, Sprint, State
from kyro.domain.plan.analysis import structure_findings
from kyro.domain.records import debt
from kyro.domain.sprint.routing import store_derived
from kyro.domain.sprint.tasks import sprint_tasks, standing
from kyro.domain.sprint.verdicts import meaning

# The keys that say which sprints are closed or active, and how the scope ended. All must come from one side.
ENDING = ("completion", "completionHistory", "retirement")
LIFE = ("ledger", "built", "previousSprint", "activeSprint", *ENDING)

# From a ledger entry to the state just before that close, if its archive can be read.
BeforeClose = Callable[[LedgerEntry], State | None]


def merge_project(merge: Merge, base: Json | None, ours: Json, theirs: Json) -> Json:
    sides = [deepcopy(side or {}) for side in (base, ours, theirs)]
    align(merge, "rule", [side.get("conventions", []) for side in sides])
    align(merge, "check", [side.get("checks", []) for side in sides])
    return merge.fields("", *sides)


def merge_state(merge: Merge, base: State | None, ours: State, theirs: State, before_close: BeforeClose) -> State:
    """Merge two versions of a scope's state, without changing them. `base` is None if both sides created the file."""
    was, mine, yours = (_without_derived(side) for side in (base or _nothing(ours), ours, theirs))
    agree_on_ids(merge, was, mine, yours)
    as_made = deepcopy([mine, yours])
    overtaken = _agree_on_life(merge, was, mine, yours, before_close)
    merged = cast(State, merge.fields("", *(cast(Json, side) for side in (was, mine, yours))))
    _derive_roadmap(merged)
    reopen_outdated(merge, merged, as_made)
    for title, note in overtaken:
        merge.notes.append(f"{debt.add(merged, title, 'high', None, note)['id']} keeps it in sight: {title}")
    merge.notes += [f"{finding.detail} ({finding.remedy})" for finding in structure_findings(merged)]
    store_derived(merged, max(side["handoff"]["lastUpdated"] for side in (ours, theirs)))
    return merged


def _nothing(like: State) -> State:
    empty: Json = {
        "ledger": [],
        "debt": [],
        "adrs": [],
        "conventions": [],
        "activeSprint": None,
        "previousSprint": None,
    }
    parts = {"spec": {"requirements": [], "scenarios": []}, "roadmap": {"sprints": []}, "handoff": {"note": ""}}
    return cast(State, {"scope": like["scope"], **empty, **parts})


def _without_derived(state: State) -> State:
    copy = deepcopy(state)
    sprint = copy["activeSprint"]
    holders: list[Any] = [copy, *([sprint, *sprint["phases"]] if sprint else [])]
    for holder in holders:
        holder["status"] = ""
    for entry in copy["roadmap"]["sprints"]:
        entry["state"] = entry["state"] if entry["state"] != "closed" else "active"
    return copy


def _derive_roadmap(state: State) -> None:
    begun = {entry["n"]: "closed" for entry in state["ledger"]}
    begun |= {state["activeSprint"]["n"]: "active"} if state["activeSprint"] else {}
    sprints = state["roadmap"]["sprints"]
    for entry in sprints:
        entry["state"] = begun.get(entry["n"], "cancelled" if entry["state"] == "cancelled" else "planned")
    sprints.sort(key=lambda entry: entry["n"])
    state["roadmap"]["plannedSprintCount"] = len(sprints)


def _pick(state: State, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in state.items() if key in keys}


def _agree_on_life(
    merge: Merge, base: State, ours: State, theirs: State, before_close: BeforeClose
) -> list[tuple[str, str]]:
    """Give all sides the same active and closed sprints, in place. Return a debt title and note for any work lost."""
    if ours["ledger"] == theirs["ledger"] and (common := _common_sprint(base, ours, theirs)):
        base["activeSprint"] = common
        agree_on_work(merge, common, cast(Sprint, ours["activeSprint"]), cast(Sprint, theirs["activeSprint"]))
        return []
    sides = {"ours": ours, "theirs": theirs}
    ahead, behind = sorted(sides, key=lambda name: -len(sides[name]["ledger"]))
    closed_more = (
        sides[ahead]["ledger"][: len(sides[behind]["ledger"])] == sides[behind]["ledger"] != sides[ahead]["ledger"]
    )
    was, mine, yours = (_pick(side, LIFE) for side in (base, ours, theirs))
    # An idle side has closed sprints and done nothing since, so the other side may already have all its work.
    idle = {
        name: _pick(side, ENDING) == _pick(base, ENDING)
        and side["activeSprint"] is None
        and side["ledger"] != base["ledger"]
        for name, side in sides.items()
    }
    one_changed = was in (mine, yours) or mine == yours
    archived = _as_archived(sides[behind], sides[ahead], before_close) if closed_more and not one_changed else None
    overtaken = []
    if one_changed:
        kept = "theirs" if mine == was else "ours"
    elif closed_more and idle[behind]:
        kept = ahead
    elif archived and _is_all_archived(base, sides[behind], archived):
        kept = ahead
        if sides[behind]["handoff"]["note"] == archived["handoff"]["note"]:
            sides[behind]["handoff"]["note"] = base["handoff"]["note"]
    elif ours["ledger"] == theirs["ledger"] and any(idle.values()):
        kept = "theirs" if idle["ours"] else "ours"
    else:
        # Closed history is never rewritten and a retirement is final, so neither is a matter of choice.
        retired = [name for name, side in sides.items() if side.get("retirement")]
        forced = None
        if closed_more:
            forced = ahead
        elif len(retired) == 1 and mine["ledger"] == yours["ledger"]:
            forced = retired[0]
        kept = merge.clash("the sprint", _disagreement(ours, theirs, forced), mine, yours, forced)
        overtaken = _overtaken(base, sides[kept], theirs if kept == "ours" else ours, archived)
    if closed_more and kept == ahead:
        _begin_sprints(sides[behind], sides[ahead])
    life = _pick(sides[kept], LIFE)
    for name, side in (*sides.items(), ("base", base)):
        if name != kept:
            _take_life(cast(Json, side), life)
    _yield_closing_note(base, sides[kept], theirs if kept == "ours" else ours, closed=was["ledger"] != life["ledger"])
    return overtaken


def _as_archived(behind: State, ahead: State, before_close: BeforeClose) -> State | None:
    """Return the state of `ahead` just before it closed the sprint that `behind` is still in, if it is known."""
    entry = ahead["ledger"][len(behind["ledger"])]
    return before_close(entry) if _if_same_sprint(behind["activeSprint"], entry) else None


def _if_same_sprint(sprint: Sprint | None, other: Sprint | LedgerEntry) -> Sprint | None:
    return sprint if sprint and (sprint["n"], sprint["slug"]) == (other["n"], other["slug"]) else None


def _is_all_archived(base: State, behind: State, archived: State) -> bool:
    sprint, closed = behind["activeSprint"], archived["activeSprint"]
    if not sprint or not closed or _pick(behind, ENDING) not in (_pick(base, ENDING), _pick(archived, ENDING)):
        return False
    return holds_sprint(closed, sprint, _if_same_sprint(base["activeSprint"], sprint))


def _begin_sprints(behind: State, ahead: State) -> None:
    """Mark planned sprints as active where `ahead` has begun them, so that the difference is no conflict."""
    begun = {entry["n"] for entry in ahead["roadmap"]["sprints"] if entry["state"] == "active"}
    for entry in behind["roadmap"]["sprints"]:
        if entry["state"] == "planned" and entry["n"] in begun:
            entry["state"] = "active"


def _take_life(side: Json, life: Json) -> None:
    for key in LIFE:
        if key in life:
            side[key] = life[key]
        else:
            side.pop(key, None)


def _yield_closing_note(base: State, kept: State, other: State, *, closed: bool) -> None:
    """Prefer the other side's new handoff note to one that a close wrote, since the checkpoint has a copy of that."""
    if closed and other["handoff"]["note"] != base["handoff"]["note"]:
        kept["handoff"]["note"] = other["handoff"]["note"]


def _common_sprint(base: State, ours: State, theirs: State) -> Sprint | None:
    """Return the sprint that both sides are in, as it was before either worked in it, or None if they differ."""
    was, mine, yours = (side["activeSprint"] for side in (base, ours, theirs))
    if not mine or not yours or not _if_same_sprint(mine, yours):
        return None
    if _if_same_sprint(was, mine):
        return was
    planned = [deepcopy(sprint) for sprint in (mine, yours)]
    for sprint in planned:
        sprint["emergentTasks"] = []
        sprint.pop("qa", None)
    definitions = [[(task["id"], meaning(task)) for task in sprint_tasks(sprint)] for sprint in planned]
    for task in sprint_tasks(planned[0]):
        cast(Json, task).update(NO_WORK, pastVerdicts=[], unblocks=[])
    return planned[0] if definitions[0] == definitions[1] else None


def _disagreement(ours: State, theirs: State, forced: str | None) -> str:
    def doing(side: State) -> str:
        if side.get("retirement") or side.get("completion"):
            return "retired the scope" if side.get("retirement") else "completed the scope"
        if sprint := side["activeSprint"]:
            return f"worked in sprint {sprint['n']} ({sprint['slug']})"
        return (
            f"closed sprint {side['ledger'][-1]['n']} as {side['ledger'][-1]['outcome']}"
            if side["ledger"]
            else "undid the plan"
        )

    stands = f". That cannot be undone, so {forced} stands whichever side you keep" if forced else ""
    return f"went two ways: ours {doing(ours)}, and theirs {doing(theirs)}{stands}. The other's work becomes debt"


def _overtaken(base: State, kept: State, lost: State, archived: State | None) -> list[tuple[str, str]]:
    note = "A merge kept the other side's sprint. The whole record is set aside in this scope's findings."
    sprint = lost["activeSprint"]
    entries = [entry for entry in lost["ledger"][len(base["ledger"]) :] if entry not in kept["ledger"]]
    closes = [f"Reconcile the second close of sprint {entry['n']} ({entry['slug']})" for entry in entries]
    closed = archived["activeSprint"] if archived else None
    tasks = tasks_not_held(closed, sprint, _if_same_sprint(base["activeSprint"], sprint)) if sprint else []
    titles = [f"{task['title']} ({task['id']} of sprint {sprint and sprint['n']}, {standing(task)})" for task in tasks]
    return [(title, note) for title in closes + titles]
