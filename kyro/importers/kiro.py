"""Kiro: one spec's `requirements.md` and `tasks.md`, in any language."""

import re
from collections import Counter
from pathlib import Path

from kyro.importers import steps
from kyro.importers.backlog import Backlog, Importer, Need
from kyro.importers.document import read_statements
from kyro.importers.files import child, only, read_text
from kyro.importers.identity import Ids
from kyro.importers.kiro_tasks import read_tasks
from kyro.importers.markdown import COLON, DASH, Block, plain
from kyro.importers.nesting import Part, details, parts, with_list
from kyro.importers.sections import Sections
from kyro.importers.source import Source, left_out, read_source, unread_files
from kyro.importers.wording import NON_GOALS, category_named, priority_implied

FILES = ("requirements.md", "tasks.md", "design.md")
PREFIXES = {"functional": "FR-", "non-functional": "NFR-", "constraint": "CON-"}
NUMBERED_BOX = r"(?m)^[ \t]*[-*+] +\[.?\]\\?\*? +\**\d+\."
HEADING = re.compile(rf"(\D{{0,30}}?)[ -]?(\d{{1,4}}(?:\.\d{{1,4}})?)(?!\d)(?:\s|{COLON}|{DASH}|\.)*(.*)")
LABEL = re.compile(rf"^\*\*[^*]{{1,40}}?(?:{COLON}\*\*|\*\*{COLON})")


def _specs(path: Path) -> list[Path]:
    if path.is_file():
        return [path.parent] if path.name.lower() in FILES and _is_spec(path.parent) else []
    if _is_spec(path):
        return [path]
    below = {"specs": "*/", ".kiro": "specs/*/"}.get(path.name, ".kiro/specs/*/")
    return sorted(filter(_is_spec, path.glob(below)))


def _is_spec(folder: Path) -> bool:
    """Outside `.kiro/specs/`, it takes both files, with numbered tasks."""
    requirements, tasks = (child(folder, name) for name in FILES[:2])
    if folder.parts[-3:-1] == (".kiro", "specs"):
        return requirements.is_file() or tasks.is_file()
    return requirements.is_file() and tasks.is_file() and bool(re.search(NUMBERED_BOX, read_text(tasks)))


def _read(path: Path) -> Backlog:
    folder = only("Kiro specs", _specs(path))
    spec, tasks = (read_source(folder, name) for name in FILES[:2])
    backlog = Backlog(folder.name, folder, folder.name.replace("-", " ").capitalize(), is_renumbered=True)
    cited = _read_requirements(spec, backlog)
    if backlog.needs:
        _read_other_requirements(spec, backlog)
        backlog.non_goals = spec.take(spec.under(NON_GOALS, "item"))
        backlog.objective = "".join(spec.take(Sections(spec.blocks).objective(spec.unused())))
    else:
        spec = read_statements(spec, backlog)
    read_tasks(tasks, backlog, cited)
    backlog.notes += [*unread_files(folder, [spec.name, tasks.name]), *left_out([spec, tasks])]
    return backlog


def _heading(block: Block) -> re.Match[str] | None:
    return HEADING.fullmatch(block.text) if block.kind == "heading" and block.depth > 1 else None


def _read_requirements(spec: Source, backlog: Backlog) -> dict[str, str]:
    """Return what tasks may cite, such as "2" and "2.3", with the requirement or scenario that each means."""
    numbered = [(match, part) for part in parts(spec.blocks, _heading) if (match := _heading(part.head))]
    found = [(match, part) for match, part in numbered if _is_requirement(match[1], part)]
    labels = Counter(match[1].lower() for match, _ in found)
    usual = max(labels, key=labels.__getitem__, default="")
    cited = {}
    for match, part in found:
        label, number, title = match.groups()
        is_usual = label.lower() == usual
        name = f"R{number}" if is_usual else f"{label.strip()}-{number}"
        criteria = _criteria(part.body)
        key = number if is_usual else name.upper()
        cited[key] = name
        written = [criterion.head.number for criterion in criteria]
        # Markdown lets every item be written "1.", and then its place is its number.
        is_counted = all(written) and len(set(written)) == len(written)
        numbers = written if is_counted else [str(place) for place in range(1, len(written) + 1)]
        cited |= {f"{key}.{own}": f"{name}-S{own}" for own in numbers}
        backlog.needs.append(_requirement(spec, name, title, part, criteria)._replace(numbers=numbers))
    return cited


def _read_other_requirements(spec: Source, backlog: Backlog) -> None:
    """Read a section such as "Non-Functional Requirements" as a plain document is read."""
    sections = Sections(spec.blocks)
    blocks = [b for b in spec.unused() if category_named(*b.headings[-2:]) and sections.of(b) in ("", "needs")]
    found = Backlog(backlog.name, backlog.path, backlog.title)
    read = read_statements(Source(spec.name, blocks), found)
    unread = {block.line for block in read.unused()}
    if found.objective:
        unread |= {block.line for block in read.blocks if plain(block.text) == found.objective}
    spec.use(*(block for block in blocks if unread.isdisjoint(range(block.line, block.end + 1))))
    taken = [need.id for need in (*backlog.needs, *found.needs)]
    ids = {category: Ids(prefix, taken) for category, prefix in PREFIXES.items()}
    for need in found.needs:
        name = need.id or ids[need.category or "functional"].new()
        backlog.needs.append(need._replace(id=name, priority=need.priority or "must"))
    backlog.questions += found.questions


def _is_requirement(label: str, part: Part) -> bool:
    """Under a heading in another language, it takes numbered criteria or a labelled story."""
    is_laid_out = any(block.number or (block.kind == "paragraph" and LABEL.match(block.text)) for block in part.body)
    is_worded = any(block.kind == "item" and "shall" in block.text.lower() for block in part.body)
    return label.lower() == "requirement" or is_worded or (is_laid_out and bool(label))


def _criteria(body: list[Block]) -> list[Part]:
    items = parts(body, lambda block: block.kind == "item" and block.depth == 1)
    return [item for item in items if item.head.number] or items


def _requirement(spec: Source, name: str, title: str, part: Part, criteria: list[Part]) -> Need:
    told = [block for block in part.body if block.kind == "paragraph" and not block.depth]
    stories = [(block, text) for block in told if (text := plain(LABEL.sub("", block.text)))]
    spec.use(*(block for block, _ in stories), *([part.head] if title else []))
    examples = []
    for head, body, _ in criteria:
        spec.use(head, *body)
        example = steps.criterion(head.text)
        examples.append(example._replace(then=with_list(example.then, body)))
    statement = ": ".join(filter(None, [title, " ".join(text for _, text in stories)])) or part.head.text
    priority = priority_implied(details([criterion.head for criterion in criteria])) or "must"
    return Need(name, statement, priority, category_named(name, *part.head.headings[::-1]), examples=examples)


IMPORTER = Importer("kiro", lambda path: bool(_specs(path)), _read)
