"""Bringing a backlog's work into a scope's sprint, keeping whatever has happened there since the last import."""

from typing import cast

from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Phase, Task
from kyro.domain.plan import planning
from kyro.domain.plan.graph import cycles
from kyro.domain.sprint.routing import has_ended
from kyro.domain.sprint.tasks import active_sprint, all_tasks, is_disposed, is_imported_claim, is_settled, standing
from kyro.domain.text import comparable, leaves_workspace, listing, shorten, slug, unique
from kyro.importers import progress
from kyro.importers.backlog import Group, Item
from kyro.importers.identity import Ids, Mark, match
from kyro.importers.intake import Intake, source_digest
from kyro.importers.outline import Entry, outline

TITLE_CHARACTERS = 200


def bring_tasks(intake: Intake, scenarios: dict[str, list[str]]) -> None:
    _note_reworded_scenarios(intake)
    entries = outline(intake.backlog.items, intake.backlog.notes)
    known = _recognise(intake, entries)
    live = {id(task) for task in all_tasks(intake.state)}
    taken = (task["id"] for task in (*intake.closed, *all_tasks(intake.state)))
    ids = Ids("T", taken, (item.id for item, _ in entries.values()))
    names = {n: known[n]["id"] if n in known else ids.new(entries[n][0].id) for n in sorted(entries)}
    archived = {position for position, task in known.items() if id(task) not in live}
    fresh: list[tuple[Group, Task]] = []
    moved: list[tuple[Task, Item]] = []
    for position, (item, waits) in entries.items():
        row = _row(intake, item, [names[other] for other in waits], scenarios)
        source = _source(item, row)
        row = intake.answered(row) | {"depends_on": unique(names[other] for other in waits if other not in archived)}
        if (task := known.get(position)) is None:
            task = planning.new_task({"id": names[position], **row})
            task["source"] = source
            fresh.append((item.group, task))
            moved.append((task, item))
        elif position in archived:
            if task["source"].get("digest") != source["digest"] or (item.status != "done" and is_disposed(task)):
                intake.note(f"{task['id']} was {standing(task)} in a closed sprint; left as it is")
        elif _update(intake, task, row, source):
            moved.append((task, item))
    if fresh:
        _place(intake, fresh)
    progress.follow(intake, moved)
    _mend_dependencies(intake)
    progress.seal_claims(intake)


def _title(item: Item) -> str:
    return shorten(item.title or item.description or item.id or "Untitled", TITLE_CHARACTERS)


def _recognise(intake: Intake, entries: dict[int, Entry]) -> dict[int, Task]:
    """The task that an earlier import made of each entry."""
    tasks = [task for task in (*all_tasks(intake.state), *intake.closed) if "source" in task]
    positions = sorted(entries)
    incoming = [Mark(entries[n][0].id, intake.answered(_title(entries[n][0]))) for n in positions]
    marks = [Mark(task["source"].get("id", ""), task["title"]) for task in tasks]
    pairs = match(incoming, marks, intake.backlog.is_renumbered)
    matched = set(pairs.values())
    if gone := [task["id"] for place, task in enumerate(tasks) if place not in matched and not is_settled(task)]:
        remedy = f'kyro record-evidence {gone[0]} --disposition cancelled --reason "why"'
        intake.note(f"no longer in the source, and kept: {listing(gone)}. To drop one: {remedy}")
    return {positions[new]: tasks[old] for new, old in pairs.items()}


def _row(intake: Intake, item: Item, waits: list[str], scenarios: dict[str, list[str]]) -> Json:
    """The task's definition. It never has checks: a source's text is not run."""
    title = _title(item)
    whole = item.title if len(item.title) > TITLE_CHARACTERS else ""
    criteria = {comparable(text): text for text in item.criteria if text.strip()}
    for name in item.delivers:
        if name not in scenarios:
            intake.note(f"{item.id} belongs to {name}, which is not in the source; link dropped")
    return {
        "title": title,
        "description": f"{whole}\n\n{item.description}".strip(),
        "context": item.context,
        "acceptance_criteria": list(criteria.values()) or [whole or title],
        "files_to_touch": unique(path for path in item.files if not leaves_workspace(path)),
        "depends_on": sorted(set(waits)),
        "scenario_refs": [scenario for name in item.delivers for scenario in scenarios.get(name, [])],
        "parallel": item.parallel,
    }


def _source(item: Item, row: Json) -> Json:
    stated = {"priority": item.priority, "labels": list(item.labels)}
    return {
        "id": item.id,
        "status": item.status,
        **{k: v for k, v in stated.items() if v},
        "digest": source_digest(row),
    }


def _is_done_here(task: Task) -> bool:
    """An import never edits such a task, since that would take its review from it."""
    return task["status"] == "done" and not is_imported_claim(task)


def _note_reworded_scenarios(intake: Intake) -> None:
    updated = set(intake.updated)
    reworded = {s["id"] for s in intake.state["spec"]["scenarios"] if updated & {s["id"], s["requirement"]}}
    done = filter(_is_done_here, all_tasks(intake.state))
    if behind := [task["id"] for task in done if reworded.intersection(task["scenario_refs"])]:
        intake.note(f"done here against wording that has since changed, so worth another look: {listing(behind)}")


def _update(intake: Intake, task: Task, row: Json, source: Json) -> bool:
    """Take what changed in the source. Returns whether its status there did."""
    before = task["source"]
    is_reworded = before.get("digest") != source["digest"]
    if is_reworded and _is_done_here(task):
        intake.note(
            f"{task['id']} changed in the source after it was done here; left as it is. "
            "To do it again: kyro plan --update-active --example"
        )
        return False
    if is_reworded:
        cast(Json, task).update(row, scenario_refs=unique(task["scenario_refs"] + row["scenario_refs"]))
    if source != before:
        task["source"] = source
        intake.updated.append(task["id"])
    return bool(before.get("status") != source["status"])


def _place(intake: Intake, fresh: list[tuple[Group, Task]]) -> None:
    state = intake.state
    if has_ended(state):
        message = f"{state['scope']} is completed, and the source has new tasks"
        raise KyroError("NOT_READY_TO_PLAN", message, f'kyro scope reopen {state["scope"]} --reason "why" --yes')
    if state["activeSprint"] is None:
        name = slug(state["title"], fallback="imported")
        head = {"slug": name, "title": state["title"], "objective": state["objective"]}
        planning.begin_sprint(state, {"sprint": head, "phases": [], "definitionOfDone": ["Every task has passed."]})
    phases = active_sprint(state)["phases"]
    by_title: dict[str, Phase] = {phase["title"]: phase for phase in phases}
    ids = Ids("P", (phase["id"] for phase in phases))
    for group, task in fresh:
        title, objective = intake.answered(list(group))
        if title not in by_title:
            by_title[title] = planning.new_phase({"id": ids.new(), "title": title, "objective": objective, "tasks": []})
            phases.append(by_title[title])
        by_title[title]["tasks"].append(task)
        intake.added.append(task["id"])


def _mend_dependencies(intake: Intake) -> None:
    """Leave no imported task waiting for what can never pass."""
    tasks = {task["id"]: task for task in all_tasks(intake.state)}
    touched = {*intake.added, *intake.updated}
    dropped = {name for name, task in tasks.items() if standing(task) == "cancelled"}
    for name, task in tasks.items():
        lost = [other for other in task["depends_on"] if other in dropped and {name, other} & touched]
        if lost and not is_disposed(task) and task["status"] != "done":
            task["depends_on"] = [other for other in task["depends_on"] if other not in dropped]
            intake.note(f"{name} depends on {listing(lost)}, which was cancelled; link dropped")
    for loop in cycles({name: task["depends_on"] for name, task in tasks.items() if not _is_done_here(task)}):
        tasks[loop[-2]]["depends_on"].remove(loop[-1])
        intake.note(f"{listing(loop[:-1])} wait for each other; {loop[-2]} no longer waits for {loop[-1]}")
