"""Bringing a backlog's work into a scope's sprint, keeping whatever has happened there since the last import."""

from kyro.domain.errors import KyroError
from kyro.domain.model import Phase, Task
from kyro.domain.plan import planning
from kyro.domain.plan.graph import cycles
from kyro.domain.sprint.routing import has_ended
from kyro.domain.sprint.tasks import active_sprint, all_tasks, is_disposed, is_settled, standing
from kyro.domain.text import listing, slug
from kyro.importers import definitions, progress
from kyro.importers.backlog import Group, Item
from kyro.importers.identity import Ids, Mark, match
from kyro.importers.intake import Amendment, Intake
from kyro.importers.outline import Entry, outline


def bring_tasks(intake: Intake, scenarios: dict[str, list[str]]) -> None:
    entries = outline(intake.backlog.items, intake.notes)
    known = _recognise(intake, entries)
    live = {id(task) for task in all_tasks(intake.state)}
    taken = (task["id"] for task in (*intake.closed, *all_tasks(intake.state)))
    ids = Ids("T", taken, (entry.item.id for entry in entries.values()))
    names = {n: known[n]["id"] if n in known else ids.new(entries[n].item.id) for n in sorted(entries)}
    archived = {position for position, task in known.items() if id(task) not in live}
    fresh: list[tuple[Group, Task]] = []
    moved: list[tuple[Task, Item]] = []
    for position, entry in entries.items():
        item = entry.item
        waits = {names[other]: other not in archived for other in entry.waits}
        given = definitions.of_entry(intake, entry, waits, scenarios)
        if (task := known.get(position)) is None:
            task = planning.new_task({"id": names[position], **given.fields()})
            task["source"] = given.source
            fresh.append((item.group, task))
            moved.append((task, item))
        elif position in archived:
            if given.rewords(task) or (item.status != "done" and is_disposed(task)):
                intake.note(f"{task['id']} was {standing(task)} in a closed sprint; left as it is")
        elif definitions.update(intake, task, given):
            moved.append((task, item))
    if fresh:
        _place(intake, fresh)
    progress.follow(intake, moved)
    mend_dependencies(intake)
    progress.seal_claims(intake)


def _recognise(intake: Intake, entries: dict[int, Entry]) -> dict[int, Task]:
    """The task that an earlier import made of each entry."""
    tasks = [task for task in (*all_tasks(intake.state), *intake.closed) if "source" in task]
    positions = sorted(entries)
    incoming = [Mark(entries[n].item.id, intake.answered(definitions.title_of(entries[n].item))) for n in positions]
    marks = [Mark(task["source"].get("id", ""), task["title"]) for task in tasks]
    pairs = match(incoming, marks, intake.backlog.is_renumbered)
    matched = set(pairs.values())
    gone = [task for place, task in enumerate(tasks) if place not in matched]
    intake.amendments += [Amendment("task", task["id"]) for task in gone if not is_settled(task)]
    live = {id(task) for task in all_tasks(intake.state) if standing(task) != "cancelled"}
    if kept := [f"{task['id']} ({standing(task)})" for task in gone if is_settled(task) and id(task) in live]:
        intake.note(f"no longer in the source, and kept on record: {listing(kept, 20)}")
    return {positions[new]: tasks[old] for new, old in pairs.items()}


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


def mend_dependencies(intake: Intake) -> None:
    """Leave no imported task waiting for what can never pass."""
    tasks = {task["id"]: task for task in all_tasks(intake.state)}
    touched = {*intake.added, *intake.updated}
    dropped = {name for name, task in tasks.items() if standing(task) == "cancelled"}
    for name, task in tasks.items():
        lost = [other for other in task["depends_on"] if other in dropped and {name, other} & touched]
        if lost and not is_disposed(task) and task["status"] != "done":
            task["depends_on"] = [other for other in task["depends_on"] if other not in dropped]
            intake.note(f"{name} depends on {listing(lost)}, which was cancelled; link dropped")
    for loop in cycles({name: task["depends_on"] for name, task in tasks.items() if not progress.is_done_here(task)}):
        tasks[loop[-2]]["depends_on"].remove(loop[-1])
        intake.note(f"{listing(loop[:-1])} wait for each other; {loop[-2]} no longer waits for {loop[-1]}")
