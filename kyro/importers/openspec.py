"""OpenSpec: one change's proposal, tasks and requirement deltas."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from kyro.domain.text import comparable, unique
from kyro.importers import markdown, steps
from kyro.importers.backlog import Backlog, Example, Group, Importer, Item, Need
from kyro.importers.files import child, only
from kyro.importers.markdown import COLON, Block, plain
from kyro.importers.nesting import Part, details, parts
from kyro.importers.order import numbered_order
from kyro.importers.source import Source, left_out, read_source, unread_files
from kyro.importers.wording import NON_GOALS, priority_implied

NAMED = re.compile(rf"([^:\uff1a]{{1,30}}){COLON}\s*(.+)")
LONGEST_NAME = 100
TASK = re.compile(r"(\d+(?:\.\d+)+[a-z]?|\d+(?=\.))\.?\s+(.*)")


def _changes(path: Path) -> list[Path]:
    """An archived change counts only when the path leads into the archive."""
    if path.is_file():
        levels_up = {"proposal.md": 1, "tasks.md": 1, "design.md": 1, "spec.md": 3}.get(path.name.lower(), 0)
        return [folder for folder in path.parents[:levels_up] if _is_change(folder)][:1]
    if _is_change(path):
        return [path]
    below = {"changes": "*/", "archive": "*/", "openspec": "changes/*/"}.get(path.name, "openspec/changes/*/")
    return sorted(filter(_is_change, {*path.glob(below), *path.glob("openspec/changes/*/")}))


def _is_change(folder: Path) -> bool:
    has = {name for name in ("proposal.md", "tasks.md", ".openspec.yaml") if child(folder, name).is_file()}
    return len(has) >= (1 if folder.parent.name in ("changes", "archive") else 2)


def _read(path: Path) -> Backlog:
    folder = only("OpenSpec changes", _changes(path))
    proposal, tasks = read_source(folder, "proposal.md"), read_source(folder, "tasks.md")
    files = sorted(file for file in child(folder, "specs").rglob("*") if file.name.lower() == "spec.md")
    specs = [read_source(folder, file.relative_to(folder).as_posix()) for file in files]
    name = re.sub(r"^\d{4}-\d\d-\d\d-", "", folder.name)
    title = proposal.take_title("Change|Proposal") or name.replace("-", " ").capitalize()
    backlog = Backlog(name, folder, title, is_renumbered=True)
    _read_proposal(proposal, backlog)
    for file, spec in zip(files, specs, strict=True):
        backlog.needs += _requirements(spec, file.parent.name)
    delivered = _delivery(backlog.needs)
    items = [_task(tasks, part, delivered) for part in parts(tasks.blocks, _is_task)]
    backlog.items = numbered_order(items, tasks, backlog.notes).applied(items)
    sources = [proposal, *specs, tasks]
    backlog.notes += [*unread_files(folder, [source.name for source in sources]), *left_out(sources)]
    return backlog


def _read_proposal(proposal: Source, backlog: Backlog) -> None:
    why, what = "^why$", "^what changes$"
    sections = [block.text for block in proposal.blocks if block.kind == "heading" and block.depth == 2]
    # The template's first two sections, where their headings were translated.
    if len(sections) >= 2 and not any(re.search(r"(?i)\b(why|what|summary|impact|problem)\b", one) for one in sections):
        why, what = (f"^{re.escape(heading)}$" for heading in sections[:2])
    backlog.objective = "".join(proposal.take(proposal.under(why, "paragraph")[:1]))
    backlog.non_goals = proposal.take(proposal.under(NON_GOALS, "item"))
    backlog.success_criteria = proposal.take(proposal.under(what, "item"))


def _named(block: Block, label: str, depth: int) -> str:
    """Return the name in a heading such as "Requirement: Search". A translated label is known by its level."""
    match = NAMED.fullmatch(block.text) if block.kind == "heading" else None
    if not match or match[1].lower() in {"requirement", "scenario"} - {label}:
        return ""
    return match[2] if match[1].lower() == label or block.depth == depth else ""


def _requirements(spec: Source, capability: str) -> Iterator[Need]:
    for head, body, _ in parts(spec.blocks, lambda block: _named(block, "requirement", 3)):
        if head.is_under("^RENAMED"):
            continue
        scenarios = parts(body, lambda block: _named(block, "scenario", 4))
        within = {block.line for scenario in scenarios for block in (scenario.head, *scenario.body)}
        prose = [block for block in body if block.line not in within]
        spec.use(head, *prose)
        name = _named(head, "requirement", 3)
        wording = "".join(("\n- " if block.kind == "item" else " ") + plain(block.text) for block in prose).strip(" ")
        lead = f"Remove {name}" if head.is_under("^REMOVED") else name
        statement = f"{lead}: {wording}" if wording else lead
        examples = [_scenario(spec, scenario) for scenario in scenarios]
        yield Need(f"{capability}/{name}", statement, priority_implied(wording) or "must", examples=examples)


def _scenario(spec: Source, part: Part) -> Example:
    name, text = _named(part.head, "scenario", 4), " ".join(block.text for block in part.body)
    example = steps.example(text, name) or steps.outcome(plain(text) or name, name)
    spec.use(*part.body, *([part.head] if example.given == name else []))
    return example


def _is_task(block: Block) -> bool:
    return markdown.checkbox(block) is not None


def _id_and_title(head: Block) -> tuple[str, str]:
    text = plain(markdown.unboxed(head))
    return (match[1], match[2]) if (match := TASK.fullmatch(text)) else ("", text)


def _task(tasks: Source, part: Part, delivered: Callable[[str], list[str]]) -> Item:
    tasks.use(part.head, *part.body)
    name, title = _id_and_title(part.head)
    group = Group(part.head.headings[-1] if part.head.headings else "Tasks")
    tasks.use_heading(group.title)
    description = details(part.body)
    return Item(
        name,
        title,
        "done" if markdown.is_ticked(part.head) else "pending",
        description,
        context=f"It is a step of: {plain(markdown.unboxed(part.parent.head))}" if part.parent else "",
        files=markdown.paths_in(title),
        group=group,
        delivers=delivered(comparable(f"{group.title} {title} {description}")),
        file=tasks.name,
    )


def _delivery(needs: list[Need]) -> Callable[[str], list[str]]:
    """OpenSpec has no links. A task delivers the change's only requirement, or those that it or its group names."""
    names = ((comparable(need.id.partition("/")[2])[:LONGEST_NAME], need.id) for need in needs)
    # A name of one word counts only in quotation marks.
    by_name = {f'"{name}"' if name.isascii() and " " not in name else name: need for name, need in names}
    lengths, openings = sorted(set(map(len, by_name))), {name[:2] for name in by_name}

    def delivered(text: str) -> list[str]:
        starts = (place for place in range(len(text)) if text[place : place + 2] in openings)
        pieces = (text[start : start + length] for start in starts for length in lengths)
        return [needs[0].id] if len(needs) == 1 else unique(by_name[piece] for piece in pieces if piece in by_name)

    return delivered


IMPORTER = Importer("openspec", lambda path: bool(_changes(path)), _read)
