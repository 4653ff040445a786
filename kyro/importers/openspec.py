"""OpenSpec: one change's proposal, tasks and requirement deltas."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Importer, Item, Need
from kyro.importers.files import only, read_text
from kyro.importers.markdown import Block, plain
from kyro.importers.wording import priority_implied


def _changes(path: Path) -> list[Path]:
    """An archived change counts only when the path leads into the archive."""
    if path.is_file():
        levels_up = {"proposal.md": 1, "tasks.md": 1, "design.md": 1, "spec.md": 3}.get(path.name, 0)
        return [folder for folder in path.parents[:levels_up] if _is_change(folder)][:1]
    if _is_change(path):
        return [path]
    below = {"changes": "*/", "archive": "*/", "openspec": "changes/*/"}.get(path.name, "openspec/changes/*/")
    return sorted(filter(_is_change, path.glob(below)))


def _is_change(folder: Path) -> bool:
    has = {name for name in ("proposal.md", "tasks.md", ".openspec.yaml") if (folder / name).is_file()}
    return len(has) >= (1 if folder.parent.name in ("changes", "archive") else 2)


def _blocks(path: Path) -> list[Block]:
    return markdown.blocks(read_text(path), path.name) if path.is_file() else []


def _read(path: Path) -> Backlog:
    folder = only("OpenSpec changes", _changes(path))
    proposal = _blocks(folder / "proposal.md")
    name = re.sub(r"^\d{4}-\d\d-\d\d-", "", folder.name)
    title = markdown.title_of(proposal, "Change|Proposal") or name.replace("-", " ").capitalize()
    backlog = Backlog(name, folder, title, is_renumbered=True)
    backlog.objective = next(iter(markdown.texts_under(proposal, "^why$", "paragraph")), "")
    backlog.success_criteria = markdown.texts_under(proposal, "^what changes$", "item")
    backlog.non_goals = markdown.texts_under(proposal, "^(non-goals|out of scope)$", "item")
    for spec in sorted(folder.glob("specs/**/spec.md")):
        backlog.needs += _requirements(_blocks(spec), spec.parent.name, backlog.notes)
    boxes = markdown.with_details(_blocks(folder / "tasks.md"), markdown.checkbox)
    backlog.items = [_task(block, details) for block, details in boxes]
    return backlog


def _named(block: Block, label: str) -> str:
    headings = (heading.partition(":") for heading in block.headings)
    return next((name.strip() for kind, _, name in headings if kind.lower() == label), "")


def _requirements(found: list[Block], capability: str, notes: list[str]) -> Iterator[Need]:
    if any(block.is_under("^RENAMED Requirements") for block in found):
        notes.append(f"{capability}: renamed requirements ask for no work; skipped")
    for name, section in groupby(found, lambda block: _named(block, "requirement")):
        if not name:
            continue
        body = list(section)
        prose, examples = [], []
        for scenario, steps in groupby(body, lambda block: _named(block, "scenario")):
            text = " ".join(block.text for block in steps if block.kind != "heading")
            if not scenario:
                prose.append(plain(text))
            elif example := markdown.example(text, scenario):
                examples.append(example)
            else:
                notes.append(f'{capability}: the scenario "{scenario}" has no THEN; skipped')
        wording = " ".join(prose).strip()
        lead = f"Remove {name}" if body[0].is_under("^REMOVED Requirements") else name
        statement = f"{lead}: {wording}" if wording else lead
        yield Need(f"{capability}/{name}", statement, priority_implied(wording), examples=examples)


def _task(block: Block, details: str) -> Item:
    is_done, text = markdown.checkbox(block) or (False, "")
    match = re.fullmatch(r"(\d+(?:\.\d+)+[a-z]?|\d+(?=\.))\.?\s+(.*)", plain(text))
    name, title = match.groups() if match else ("", plain(text))
    group = Group(block.headings[-1] if block.headings else "Tasks")
    return Item(name, title, "done" if is_done else "pending", details, files=markdown.paths_in(title), group=group)


IMPORTER = Importer("openspec", lambda path: bool(_changes(path)), _read)
