"""Read the tasks of Kiro's `tasks.md`, and the criteria that they cite."""

import re
from itertools import pairwise

from kyro.domain.text import shorten
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Item, Status
from kyro.importers.citations import EVERYTHING, LINK, OTHER_LINK, links, worded_links
from kyro.importers.markdown import Block, plain
from kyro.importers.nesting import Part, details, parts
from kyro.importers.order import MAX_LINKS, numbered_order
from kyro.importers.source import Source

TASK = re.compile(r"(\\?\*(?!\*) ?)?(?:(\d+(?:\.\d+)*[a-z]?)(\\?\*)?(?:\.\s*|\s+))?(.*)")
WAVE = re.compile(r'"tasks"\s*:\s*\[([^\[\]]*)\]')


def read_tasks(tasks: Source, backlog: Backlog, cited: dict[str, str]) -> None:
    boxed = {_id(block) for block in tasks.blocks if markdown.checkbox(block)} - {""}
    groups = {name.partition(".")[0] for name in boxed}

    def is_task(block: Block) -> bool:
        if block.kind == "heading":
            return bool(re.match(r"\[.?\]", block.text) and _id(block)) and _id(block) not in groups
        # Beside numbered tasks, a box with no number is a step or a checklist.
        return bool(markdown.checkbox(block) and (_id(block) or not boxed))

    by_id: dict[str, Item] = {}
    items = []
    room = MAX_LINKS
    everything = [need.id for need in backlog.needs if need.id]
    size = len(everything) + sum(len(need.examples) for need in backlog.needs)
    for part in parts(tasks.blocks, is_task):
        item = _task(tasks, part, cited)
        for words in worded_links("\n".join(block.text for block in (part.head, *part.body))):
            if EVERYTHING.fullmatch(words) and (room := room - size) >= 0:
                item = item._replace(delivers=everything)
            else:
                backlog.notes.append(
                    f'task {item.id or item.title} cites "{shorten(words, 60)}"; no link was made of that'
                )
        elder = item.id.rpartition(".")[0]
        parent = by_id.get(elder if elder in by_id or not part.parent else _id(part.parent.head))
        if parent and parent.id:
            is_optional = item.is_optional or parent.is_optional
            item = item._replace(parent=parent.id, delivers=item.delivers or parent.delivers, is_optional=is_optional)
        by_id[item.id] = item
        items.append(item)
    order = numbered_order(items, tasks, backlog.notes)
    for block in tasks.unused():
        waves = [re.findall(r"\d+(?:\.\d+)*", wave) for wave in WAVE.findall(block.text)]
        if block.kind == "raw" and sum(order.add(later, earlier) for earlier, later in pairwise(waves)):
            tasks.use_links(block)
    backlog.items = order.applied(items)


def _line(block: Block) -> tuple[bool, str, str]:
    """Return whether a task is optional, its id and its text."""
    match = TASK.fullmatch(plain(markdown.unboxed(block._replace(kind="item"))))
    assert match
    return bool(match[1] or match[3]), match[2] or "", match[4]


def _id(block: Block) -> str:
    return _line(block)[1]


def _status(head: Block) -> Status:
    if markdown.is_ticked(head._replace(kind="item")):
        return "done"
    return "in_progress" if head.text.startswith("[-]") else "pending"


def _task(tasks: Source, part: Part, cited: dict[str, str]) -> Item:
    head, body, _ = part
    tasks.use(head, *body)
    is_optional, name, text = _line(head)
    link = LINK.search(text) or OTHER_LINK.search(text)
    title, rest = (text[: link.start()].rstrip(" -\u2013\u2014("), text[link.start() :]) if link else (text, "")
    description = f"{rest}\n{details(body, '- ')}".strip()
    above = head.headings[1 : -1 if head.kind == "heading" else None]
    group = Group(above[-1] if above else "Tasks")
    tasks.use_heading(group.title)
    return Item(
        name,
        title or text,
        _status(head),
        description,
        files=markdown.paths_in(f"{title} {description}"),
        group=group,
        delivers=links("\n".join(block.text for block in (head, *body)), cited),
        file=tasks.name,
        is_optional=is_optional,
    )
