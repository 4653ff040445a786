"""Define a task from an item of the source, and bring a task up to date when its item has changed."""

from typing import NamedTuple

from kyro.domain.model import Json, Task
from kyro.domain.plan.amending import change_of
from kyro.domain.text import comparable, leaves_workspace, shorten, unique
from kyro.importers.backlog import Item
from kyro.importers.citations import without_numbers
from kyro.importers.files import paragraphs
from kyro.importers.intake import Amendment, Intake, assign, source_digest
from kyro.importers.outline import Entry
from kyro.importers.progress import is_done_here, quoted

TITLE_CHARACTERS = 200
PARENT_CHARACTERS = 1000
ORIGIN = "Imported from "


class Definition(NamedTuple):
    """What the source says of a task. It never has checks: a source's text is not run."""

    wording: Json
    # The first paragraph of the context, which names the task's file, its phase and its parent.
    origin: str
    depends_on: list[str]
    source: Json
    # The wording and links as the source has them, before answers replace their markers.
    stated: Json

    def fields(self) -> Json:
        links = {"depends_on": self.depends_on, "scenario_refs": self.source.get("scenarios", [])}
        return self.wording | links | {"context": paragraphs(self.origin, self.wording["context"])}

    def rewords(self, task: Task) -> bool:
        """Return whether the source's wording has changed since the task was last imported."""
        # Kyro's first release took one digest of the wording and the links together.
        links = {"depends_on": sorted(task["depends_on"]), "scenario_refs": task["scenario_refs"]}
        same = (self.source["digest"], source_digest(self.stated), source_digest(self.stated | links))
        return task["source"].get("digest") not in same


def title_of(item: Item) -> str:
    return shorten(item.title or item.description or item.id or "Untitled", TITLE_CHARACTERS)


def of_entry(intake: Intake, entry: Entry, waits: dict[str, bool], scenarios: dict[str, list[str]]) -> Definition:
    """`waits` has the tasks that it waits for, each with whether that is in the active sprint."""
    item = entry.item
    whole = item.title if len(item.title) > TITLE_CHARACTERS else ""
    criteria = {comparable(text): text for text in item.criteria if text.strip()}
    wording = {
        "title": title_of(item),
        "description": f"{whole}\n\n{item.description}".strip(),
        "context": item.context,
        "acceptance_criteria": list(criteria.values()) or [whole or title_of(item)],
        "files_to_touch": unique(path for path in item.files if not leaves_workspace(path)),
        "parallel": item.parallel,
    }
    for name in item.delivers:
        if name not in scenarios:
            intake.note(f"task {item.id} cites the requirement {name}, which is not in the source; link dropped")
    refs = unique(scenario for name in item.delivers for scenario in scenarios.get(name, []))
    origin = _origin(intake.state["source"]["path"], entry, is_unlinked=bool(scenarios) and not refs)
    optional = {"priority": item.priority, "labels": list(item.labels), "scenarios": refs}
    source = {"id": item.id, "status": item.status, **{key: value for key, value in optional.items() if value}}
    source |= {"digest": source_digest(wording), "placeDigest": source_digest([origin, sorted(waits)])}
    stated = wording | {"depends_on": sorted(waits), "scenario_refs": refs}
    return Definition(intake.answered(wording), origin, [name for name in waits if waits[name]], source, stated)


def _origin(path: str, entry: Entry, *, is_unlinked: bool) -> str:
    item, _, parent = entry
    lines = [f"{ORIGIN}{path}/{item.file}." if item.file else f"{ORIGIN}{path}."]
    if is_unlinked:
        lines.append("The source links it to none of its requirements, which `kyro analyze --matrix` lists.")
    if item.is_optional:
        lines.append("The source marks it as optional.")
    if item.group.title != "Tasks" and not (parent and parent.title == item.group.title):
        lines.append(shorten(f"It stands under: {item.group.title}. {item.group.objective}", PARENT_CHARACTERS))
    if parent:
        told = " ".join(text[:PARENT_CHARACTERS] for text in (parent.description, parent.context))
        lines.append(shorten(f"It is part of {parent.id}: {parent.title}. {told}", PARENT_CHARACTERS))
    # A question in these lines is its owner's to ask.
    return str(quoted("\n".join(lines)))


def _own_context(task: Task) -> str:
    return task["context"].partition("\n\n")[2] if task["context"].startswith(ORIGIN) else task["context"]


def _words(intake: Intake, value: str | list[str]) -> list[str]:
    """Leave out the numbers that the text cites. The task's links tell whether they mean something new."""
    texts = [value] if isinstance(value, str) else value
    return [without_numbers(text) for text in texts] if intake.backlog.is_renumbered else texts


def update(intake: Intake, task: Task, given: Definition) -> bool:
    """Take what changed in the source, and return whether the task's status there did."""
    before, source = task["source"], given.source
    if before == source:
        return False
    dropped = set(before.get("scenarios", [])) - set(source.get("scenarios", []))
    gained = [name for name in source.get("scenarios", []) if name not in before.get("scenarios", [])]
    refs = unique([*(name for name in task["scenario_refs"] if name not in dropped), *gained])
    fields: Json = {"scenario_refs": refs, "source": source}
    is_reworded = given.rewords(task)
    if is_done_here(task):
        present: Json = {**task, "context": _own_context(task)}
        asked = ("title", "description", "context", "acceptance_criteria")
        is_reworded = is_reworded and any(
            _words(intake, present[key]) != _words(intake, given.wording[key]) for key in asked
        )
        # Links that the first release did not read are no news in the source.
        asks_more = "placeDigest" in before and not set(refs) <= set(task["scenario_refs"])
        if is_reworded or asks_more:
            intake.amendments.append(Amendment("task", task["id"], (given.fields() if is_reworded else {}) | fields))
            return False
    elif is_reworded:
        fields = given.fields() | fields
    elif before.get("placeDigest") != source["placeDigest"]:
        fields |= {"depends_on": given.depends_on, "context": paragraphs(given.origin, _own_context(task))}
    target = f"task:{task['id']}"
    changes = assign(target, task, fields)
    if has_moved := before.get("status") != source["status"]:
        changes.append(change_of(target, "status in the source", before.get("status"), source["status"]))
    if changes or any(before.get(key) != source.get(key) for key in ("id", "priority", "labels")):
        intake.changes += changes
        intake.updated.append(task["id"])
    return bool(has_moved)
