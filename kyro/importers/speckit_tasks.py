"""Read the tasks of Spec Kit's `tasks.md`, and the requirements that they deliver."""

import re
from collections import defaultdict

from kyro.domain.text import unique
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Item, Status
from kyro.importers.files import status_named
from kyro.importers.markdown import COLON, DASH, Block, plain
from kyro.importers.nesting import Part, details, parts
from kyro.importers.order import RELATION
from kyro.importers.source import Source
from kyro.importers.speckit_order import in_order, task_ids
from kyro.importers.speckit_spec import LABELLED, Stories

MARK = r"\[(?:P|US\d+(?:[,/ ]+US\d+)*)\]"
TASK = re.compile(
    rf"\[?(T\d+[a-z]?(?:\.\d+)*)(?![a-z\d]| ?{DASH} ?T\d)\]?(?:{COLON}|\.| {DASH} )?\s*((?:{MARK}\s*)*)(.*)", re.I
)
REQUIREMENT = re.compile(r"(?<![a-z])N?FR-(?:[A-Z]{1,8}-)?\d+(?:\.\d+)*[a-z]?", re.IGNORECASE)
REQUIREMENT_RANGE = re.compile(rf"(N?FR-\d+) ?(?:{DASH}|~|\.\.|to|through) ?(N?FR-\d+)", re.IGNORECASE)
TICKED = re.compile(r"(?i)\[x\]|\u2705")


def read_tasks(tasks: Source, backlog: Backlog, stories: Stories) -> None:
    boxed = {match[1].upper() for block in tasks.blocks if block.kind == "item" and (match := _task_line(block))}

    def is_task(block: Block) -> bool:
        match = _task_line(block)
        return match is not None and (block.kind == "item" or match[1].upper() not in boxed)

    found = parts(tasks.blocks, is_task)
    for part in found:
        tasks.use(part.head, *part.body)
    heads = {part.head.text for part in found if part.head.kind == "heading"}
    phases = [_phase_of(part.head, heads) for part in found]
    aims = _aims(tasks, set(phases))
    items = [
        _task(part, Group(phase, aims.get(phase, "")), tasks.name) for part, phase in zip(found, phases, strict=True)
    ]
    backlog.items = in_order(_linked(items, tasks, backlog, stories), tasks, stories, backlog.notes)


def _task_line(block: Block) -> re.Match[str] | None:
    if block.kind == "heading":
        return TASK.fullmatch(re.sub(r"(?i)^(\[[ x]\]|\u2705|task)\s*", "", block.text))
    box = _box(block)
    return TASK.fullmatch(plain(box[1])) if box else None


def _box(block: Block) -> tuple[bool, str] | None:
    """A line that starts with the mark for parallel work is a legend."""
    return None if block.text.startswith("[P]") else markdown.checkbox(block)


def _phase_of(block: Block, task_headings: set[str]) -> str:
    headings = [heading for heading in block.headings if heading not in task_headings]
    phases = [heading for heading in headings if re.search(r"(?i)\bphase\b", heading)]
    numbered = [heading for heading in headings[1:] if re.search(r"\d", heading)]
    return next(iter(phases or numbered or headings[1:]), "Tasks")


def _aims(tasks: Source, phases: set[str]) -> dict[str, str]:
    """Return each phase's labelled lines, such as its purpose, its test and its checkpoint."""
    aims: dict[str, list[str]] = defaultdict(list)
    for phase in phases:
        tasks.use_heading(phase)
    for block in tasks.unused():
        phase = next((heading for heading in block.headings if heading in phases), "")
        label = LABELLED.match(block.text) if phase and block.kind == "paragraph" else None
        if label and label[2].strip() and not RELATION.match(label[1]):
            aims[phase] += tasks.take([block])
    return {phase: re.sub(r"(?i)^(purpose|goal): ", "", "\n".join(lines)) for phase, lines in aims.items()}


def _task(part: Part, group: Group, file: str) -> Item:
    name, marks, text = _fields(part.head)
    boxes = [block for block in part.body if _box(block)]
    lines = {block.line for block in boxes}
    description = details([block for block in part.body if block.line not in lines])
    marks += "".join(re.findall(MARK, text.upper()))
    return Item(
        name,
        text,
        _status(part, boxes, description),
        description=description,
        criteria=[plain(markdown.unboxed(block)) for block in boxes],
        files=markdown.paths_in(f"{text} {description}" if part.head.kind == "heading" else text),
        parent=_fields(part.parent.head)[0] if part.parent else "",
        group=group,
        delivers=re.findall(r"US\d+", marks),
        parallel="[P]" in marks,
        file=file,
    )


def _fields(head: Block) -> tuple[str, str, str]:
    match = _task_line(head)
    assert match
    return match[1].upper(), match[2].upper(), match[3]


def _status(part: Part, boxes: list[Block], description: str) -> Status:
    if part.head.kind == "item":
        return "done" if markdown.is_ticked(part.head) else "pending"
    if TICKED.search(part.head.text) or (boxes and all(map(markdown.is_ticked, boxes))):
        return "done"
    stated = re.search(r"(?i)\bstatus: [^\w\n]{0,5}(in progress|\w+)", description)
    return (status_named(stated[1]) if stated else None) or "pending"


def _linked(items: list[Item], tasks: Source, backlog: Backlog, stories: Stories) -> list[Item]:
    """A task delivers its stories, their requirements, and those that it or a line about it names."""
    names = [need.id for need in backlog.needs]
    places = {name: place for place, name in enumerate(names)}

    def requirements(text: str) -> list[str]:
        text = text.upper()
        spans = [(places[a], places[b]) for a, b in REQUIREMENT_RANGE.findall(text) if a in places and b in places]
        return [*REQUIREMENT.findall(text), *(name for first, last in spans for name in names[first:last])]

    listed: dict[str, list[str]] = defaultdict(list)
    for block in tasks.unused():
        if block.kind in ("item", "row") and (cited := requirements(block.text)) and (ids := task_ids(block.text)):
            tasks.use_links(block)
            for name in ids:
                listed[name] += cited
    all_stories = [name for name in names if name.startswith("US")]
    is_one_story = len(all_stories) == 1 and not any(item.delivers for item in items)
    linked = []
    for item in items:
        own = [*item.delivers] or stories.named_in(item.group.title) or (all_stories if is_one_story else [])
        cited = requirements(" ".join([item.title, item.description, *item.criteria])) + listed[item.id]
        given = [name for story in own for name in stories.requirements.get(story, [])]
        linked.append(item._replace(delivers=unique([*own, *given, *cited])))
    return linked
