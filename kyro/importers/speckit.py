"""Spec Kit: one feature's `spec.md` and `tasks.md`."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from kyro.domain.plan.questions import markers_in
from kyro.domain.text import shorten
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Importer, Item, Need
from kyro.importers.files import only, read_text
from kyro.importers.markdown import Block, plain
from kyro.importers.wording import category_named, priority_implied, priority_named

SIGNS = {"spec.md": r"(?im)^#+ +Feature Specification", "tasks.md": r"(?m)^[ \t]*[-*+] +\[.?\] +\**T\d+"}
TASK = re.compile(r"(T\d+[a-z]?(?:\.\d+)*)\b:?\s*((?:\[(?:P|US\d+(?:[,/ ]+US\d+)*)\]\s*)*)(.*)", re.IGNORECASE)
STORY = re.compile(r"User Story (\d+)\W*(.*)", re.IGNORECASE)
NUMBERED = re.compile(r"((?:N?FR|SC)-\d+[a-z]?)\b[:.]?\s*(.+)", re.IGNORECASE)
STORY_SECTION = r"^(User Story \d|Primary User Story|Acceptance Scenarios)"


def _features(path: Path) -> list[Path]:
    if path.is_file():
        return [path.parent] if path.name in SIGNS and _is_feature(path.parent) else []
    if _is_feature(path):
        return [path]
    return sorted(filter(_is_feature, path.glob("*/" if path.name == "specs" else "specs/*/")))


def _is_feature(folder: Path) -> bool:
    return any(re.search(sign, read_text(folder / name)) for name, sign in SIGNS.items() if (folder / name).is_file())


def _read(path: Path) -> Backlog:
    folder = only("Spec Kit features", _features(path))
    spec, tasks = (
        markdown.blocks(read_text(folder / name), name) if (folder / name).is_file() else [] for name in SIGNS
    )
    title = markdown.title_of(spec or tasks, "Feature Specification|Tasks") or folder.name
    backlog = Backlog(folder.name, folder, title, is_renumbered=True)
    backlog.needs += _stories(spec, backlog.notes)
    for block in spec:
        _take_statement(block, backlog)
    backlog.non_goals = markdown.texts_under(spec, "out of scope|non-goals", "item")
    backlog.items += _tasks(tasks, backlog.notes)
    return backlog


def _take_statement(block: Block, backlog: Backlog) -> None:
    text = plain(block.text)
    if match := NUMBERED.fullmatch(text):
        name, statement = match[1].upper(), match[2]
        if name.startswith("SC"):
            backlog.success_criteria.append(f"{name}: {statement}")
        else:
            backlog.needs.append(Need(name, statement, priority_implied(statement), category_named(name)))
    elif match := re.search(r"\bInput: (?:User description: )?(.+)", text):
        backlog.objective = backlog.objective or match[1].strip('"')
    elif not markdown.checkbox(block):
        backlog.questions += markers_in(text)


def _story_of(block: Block) -> str:
    """The heading of the story that the block is part of. An older spec has one story, with no number."""
    numbered = next(filter(STORY.match, block.headings), "")
    return numbered or ("User Story 1" if block.is_under(STORY_SECTION) else "")


def _stories(spec: list[Block], notes: list[str]) -> Iterator[Need]:
    for heading, section in groupby(spec, _story_of):
        if not (match := STORY.match(heading)):
            continue
        body = list(section)
        title, _, rank = match[2].partition("(Priority:")
        prose = [plain(block.text) for block in body if block.kind == "paragraph"]
        reasons = [text.partition(":")[2].strip() for text in prose if text.lower().startswith("why this priority")]
        examples = {block.line: markdown.example(block.text) for block in body if block.kind == "item"}
        notes += [f"spec.md line {line} is no scenario; skipped" for line, found in examples.items() if not found]
        statement = ": ".join(filter(None, [title.strip(), *prose[:1]])) or heading
        priority = priority_named(rank.partition(")")[0])
        yield Need(
            f"US{match[1]}", statement, priority, "functional", " ".join(reasons), [*filter(None, examples.values())]
        )


def _phase_of(block: Block) -> str:
    phases = [heading for heading in block.headings if re.search(r"(?i)\bphase\b", heading)]
    return next(iter(phases or block.headings[1:]), "Tasks")


def _tasks(found: list[Block], notes: list[str]) -> Iterator[Item]:
    for phase, section in groupby(found, _phase_of):
        body = list(section)
        aims = (re.match(r"(?:Purpose|Goal): (.+)", plain(block.text)) for block in body)
        group = Group(phase, next((aim[1] for aim in aims if aim), ""))
        for block, details in markdown.with_details(body, markdown.checkbox):
            is_done, text = markdown.checkbox(block) or (False, "")
            if match := TASK.fullmatch(plain(text)):
                yield _task(match, is_done, details, group)
            elif not block.text.startswith("[P]"):
                notes.append(f"tasks.md line {block.line} has no task id; skipped: {shorten(text, 60)}")


def _task(match: re.Match[str], is_done: bool, details: str, group: Group) -> Item:
    name, marks, text = match[1].upper(), match[2].upper(), match[3]
    return Item(
        name,
        text,
        "done" if is_done else "pending",
        description=details,
        files=markdown.paths_in(text),
        depends_on=list(_dependencies(f"{text}; {details}")),
        group=group,
        delivers=re.findall(r"US\d+", marks),
        parallel="[P]" in marks,
    )


def _dependencies(text: str) -> Iterator[str]:
    for clause in re.findall(r"(?i)\bdepends on\b([^);]*)", text):
        for first, last in re.findall(r"\bT(\d{1,4})\b(?: ?[-\u2013] ?T(\d{1,4})\b)?", clause):
            yield from (f"T{number:0{len(first)}}" for number in range(int(first), int(last or first) + 1))


IMPORTER = Importer("speckit", lambda path: bool(_features(path)), _read)
