"""Task Master: one tag of `tasks.json`, chosen as `tasks.json#tag` where there are several."""

from collections.abc import Iterator
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.importers.backlog import Backlog, Importer, Item
from kyro.importers.files import CORRECT_IT, ambiguous, child, records_of, status_of, text_of, texts_of
from kyro.importers.source import unread_fields
from kyro.store import jsonfile

PLACES = (".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json")
FIELDS = {"id", "title", "status", "description", "details", "testStrategy", "acceptanceCriteria", "dependencies"}
FIELDS |= {"priority", "subtasks", "parentId"}


def _locate(path: Path) -> tuple[Path, str] | None:
    """The file, and the tag if the path names one."""
    stem, mark, tag = path.name.partition("#")
    path, tag = (path.with_name(stem or "_"), tag) if mark and not path.exists() else (path, "")
    files = [path] if path.suffix.lower() == ".json" else [child(path, place) for place in PLACES]
    # An editor keeps its build commands in a file of the same name.
    return next(((file, tag) for file in files if file.is_file() and file.parent.name != ".vscode"), None)


def _read(path: Path) -> Backlog:
    file, tag = _locate(path) or (path, "")
    tags = _tags(file)
    filled = [name for name, content in tags.items() if content["tasks"]] or list(tags)
    if not tag and len(filled) > 1:
        raise ambiguous("Task Master tags", [Path(f"{file}#{name}") for name in filled])
    tag = tag or filled[0]
    if tag not in tags:
        raise invalid(f"{file.name} has no tag {tag}", f"after the #, name one of: {listing(tags, 30)}")
    name, title = ("taskmaster", "Task Master") if tag == "master" else (tag, f"Task Master: {tag}")
    backlog = Backlog(name, file, title)
    backlog.counted = []
    records = records_of(tags[tag], "tasks", file.name)
    for number, record in enumerate(records, 1):
        place = f"{file.name}, task {number}"
        task = _item(record, text_of(record, "id", place), place, backlog.notes)
        backlog.items += [*_subtasks(task, records_of(record, "subtasks", place), place, backlog.notes), task]
        backlog.counted.append(task)
    subtasks = [subtask for record in records for subtask in record.get("subtasks") or []]
    backlog.notes += unread_fields(records + subtasks, FIELDS)
    if deeper := [text_of(subtask, "title", file.name) for subtask in subtasks if subtask.get("subtasks")]:
        backlog.notes.append(f"the subtasks of these subtasks are not imported: {listing(deeper, len(deeper))}")
    return backlog


def _tags(file: Path) -> dict[str, Json]:
    content = jsonfile.parse(jsonfile.read_bytes(file, file.name), file.name, CORRECT_IT)
    content = content if isinstance(content, dict) else {}
    if isinstance(content.get("tasks"), list):
        return {"master": content}
    if tags := {name: tag for name, tag in content.items() if isinstance(tag, dict) and "tasks" in tag}:
        return tags
    raise invalid(f"{file.name} has no Task Master tasks", "for a Kyro plan: kyro plan --from FILE")


def _item(record: Json, name: str, place: str, notes: list[str]) -> Item:
    strategy = text_of(record, "testStrategy", place)
    return Item(
        name,
        text_of(record, "title", place),
        status_of(text_of(record, "status", place), name, notes),
        description=text_of(record, "description", place),
        context=text_of(record, "details", place),
        criteria=[*texts_of(record, "acceptanceCriteria", place), strategy],
        depends_on=texts_of(record, "dependencies", place),
        priority=text_of(record, "priority", place).lower(),
    )


def _subtasks(parent: Item, records: list[Json], place: str, notes: list[str]) -> Iterator[Item]:
    def address(name: str) -> str:
        return name if "." in name else f"{parent.id}.{name}"

    names = [address(text_of(record, "id", place) or str(number)) for number, record in enumerate(records, 1)]
    siblings, overruled = set(names), []
    for name, record in zip(names, records, strict=True):
        item = _item(record, name, f"{place}, subtask {name}", notes)
        if parent.status in ("done", "cancelled", "deferred") and item.status in ("pending", "in_progress"):
            item = item._replace(status=parent.status)
            overruled.append(name)
        waits = [address(other) if address(other) in siblings else other for other in item.depends_on]
        yield item._replace(parent=parent.id, depends_on=waits, priority=item.priority or parent.priority)
    if overruled:
        notes.append(
            f"{parent.id} is {parent.status}, so its open subtasks are taken as that too: {listing(overruled)}"
        )


IMPORTER = Importer("taskmaster", lambda path: _locate(path) is not None, _read)
