"""A plain requirements document. What it states is taken; what takes judgement becomes a question."""

import re
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.plan.questions import markers_in
from kyro.domain.text import listing, shorten, unique
from kyro.importers import markdown, steps
from kyro.importers.backlog import ASK_PRIORITIES, Backlog, Importer, Need
from kyro.importers.files import only, read_text, require_few_enough
from kyro.importers.markdown import Block, plain
from kyro.importers.sections import TODAY, Sections, meaning
from kyro.importers.source import Source, left_out, unread_files
from kyro.importers.statements import (
    KNOWN_ID,
    LABEL,
    NAME,
    STORY,
    Place,
    identified,
    places,
    statement_blocks,
    with_subject,
)
from kyro.importers.wording import category_named, priority_implied, priority_named

SUFFIXES = (".md", ".markdown", ".txt", ".text", "")
UNDECIDED = r"\b(TBD|TBC|TODO)\b|\?$"
STATEMENT_COLUMNS = ("requirement", "statement", "description", "user story", "feature")


def documents(path: Path) -> list[Path]:
    """In a folder, only a telling name counts. `requirements.txt` there is pip's."""
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.name.lower() in ("requirements.md", "prd.md"))
    return [path] if path.is_file() and path.suffix.lower() in SUFFIXES else []


def read_document(path: Path) -> Backlog:
    file = only("requirements documents", documents(path) or [path])
    text = read_text(file)
    if not text.strip():
        raise invalid(f"{file.name} is empty", "write the requirements into it, one a line")
    source = Source(file.name, markdown.blocks(_as_markdown(text), file.name))
    backlog = Backlog(file.stem, file, source.take_title() or file.stem, is_renumbered=True)
    sections = Sections(source.blocks)
    source = read_statements(source, backlog)
    doubtful = [b for b in source.unused() if b.kind != "heading" and sections.of(b) not in ("background", "aside")]
    backlog.questions += _questions(backlog, [block for block in doubtful if _may_require(plain(block.text))])
    backlog.notes += [*(unread_files(path, [file.name]) if path.is_dir() else []), *left_out([source])]
    return backlog


def read_statements(whole: Source, backlog: Backlog) -> Source:
    """Take what the text states. Return it with one block for each statement, to tell which were left out."""
    sections = Sections(whole.blocks)
    source = Source(whole.name, list(statement_blocks(whole.blocks)))
    source.use(*filter(whole.is_used, whole.blocks))
    listed = places(source.blocks)
    # For the line of each list item, the requirement that it states or is a detail of.
    owners: dict[int, int] = {}
    for block in source.blocks:
        if block.kind == "heading":
            continue
        count, place = len(backlog.needs), listed.get(block.line, Place())
        owner = owners.get(place.parent.line) if place.parent else None
        if _take(block, sections.of(block), backlog, place, owner):
            source.use(block)
        if len(backlog.needs) > count:
            owners[block.line] = count
        elif owner is not None:
            owners[block.line] = owner
    for block in reversed(source.blocks):
        parent = listed.get(block.line, Place()).parent
        if parent and listed[parent.line].is_subject and source.is_used(block):
            source.use(parent)
    require_few_enough(len(backlog.needs))
    backlog.objective = "".join(source.take(sections.objective(source.unused())))
    return source


def _may_require(text: str) -> bool:
    return not (_says_nothing(text) or TODAY.match(text))


def _says_nothing(text: str) -> bool:
    return text.lower().strip(".") in ("none", "n/a") or text.endswith((":", "\uff1a"))


def _as_markdown(text: str) -> str:
    """Plain text's headings and lists, written as Markdown's. Each line keeps its number."""
    lines = []
    for line in text.split("\n"):
        bare = markdown.one_line(line).rstrip(":")
        is_label = line[:1].isalpha() and len(bare) < 50 and len(bare.split()) <= 3 and not bare.endswith(".")
        if is_label and ":" not in bare and meaning(bare):
            line = f"###### {bare}"
        lines.append(re.sub(r"^(\s*)[\u2022\u25e6\u25aa]\s*", r"\1- ", line))
    return "\n".join(lines)


def _take(block: Block, section: str, backlog: Backlog, place: Place, owner: int | None) -> bool:
    """Put the block where it belongs. False if it belongs nowhere."""
    if section == "aside":
        return False
    text = plain(markdown.unboxed(block))
    lists = {
        "non_goals": backlog.non_goals,
        "questions": backlog.questions,
        "success_criteria": backlog.success_criteria,
    }
    if section in lists:
        if _says_nothing(text):
            return False
        lists[section].append(text)
    elif place.is_subject:
        return False
    elif backlog.needs and section != "background" and _adds_to_need(block, text, backlog.needs, owner):
        pass
    elif need := _need(block, text, section, place):
        backlog.needs.append(need)
    elif section == "examples":
        backlog.success_criteria.append(text)
    else:
        backlog.questions += markers_in(text)
        return False
    return True


def _adds_to_need(block: Block, text: str, needs: list[Need], owner: int | None) -> bool:
    """A detail belongs to the requirement that it is nested in, or else to the one before it."""
    position = -1 if owner is None else owner
    need = needs[position]
    label, _, value = text.partition(":")
    if re.match(r"(?i)(given|when)\b", text) and not priority_implied(text) and (example := steps.example(block.text)):
        needs[position] = need._replace(examples=[*need.examples, example])
    elif label.lower() == "priority" and (priority := priority_named(value.strip(" ."))):
        needs[position] = need._replace(priority=priority)
    elif label.lower() in ("category", "type") and (category := category_named(value.strip())):
        needs[position] = need._replace(category=category)
    elif label.lower() == "rationale":
        needs[position] = need._replace(rationale=value.strip())
    elif owner is not None and not identified(text)[0] and not priority_implied(text):
        needs[position] = need._replace(statement=f"{need.statement}\n- {text}")
        needs[-1] = needs[-1]._replace(as_written=f"{needs[-1].as_written}\n- {text}")
    else:
        return False
    return True


def _without_labels(statement: str) -> tuple[str, str, str]:
    """Return the statement, and the priority and category that its labels gave."""
    priority = category = ""
    for match in list(LABEL.finditer(statement))[:4]:
        label = match[1] or match[2]
        if priority_named(label) or label.lower() in ("functional", "non-functional", "constraint"):
            priority, category = priority or priority_named(label), category or category_named(label)
            statement = plain(statement.replace(match[0], "", 1))
    return statement, priority, category


def _need(block: Block, text: str, section: str, place: Place) -> Need | None:
    cells = {column: plain(cell) for column, cell in block.cells.items()}
    stated = next((cells[column] for column in STATEMENT_COLUMNS if cells.get(column)), "")
    name, written = (cells.get("id", ""), stated) if stated else identified(text)
    statement, priority, category = _without_labels(NAME.sub("", written))
    priority = priority_named(cells.get("priority", "")) or priority
    category = cells.get("category") or cells.get("type") or category
    if section == "background" and not KNOWN_ID.match(f"{name} {statement}"):
        return None
    is_listed = block.kind != "paragraph" and (section == "needs" or bool(priority))
    is_worded = priority_implied(statement) or STORY.match(statement)
    if not statement or not (name or is_listed or is_worded):
        return None
    headings = block.headings[::-1]
    priority = priority or next(filter(None, map(priority_named, headings)), "") or priority_implied(statement)
    category = category_named(category, name, *headings)
    return Need(name, with_subject(statement, place), priority, category, as_written=_without_labels(written)[0])


def _questions(backlog: Backlog, unread: list[Block]) -> Iterator[str]:
    name = backlog.path.name
    if not backlog.needs:
        yield f"{name} states no requirement in so many words. What does it require?"
    elif unread:
        lines = unique(str(block.line) for block in unread)
        yield f"Do these lines of {name} hold more requirements: {listing(lines)}?"
    for need in backlog.needs:
        if re.search(UNDECIDED, need.statement):
            yield f"What is still to be decided in: {shorten(_undecided(need), 200)}"
    yield ASK_PRIORITIES
    if not backlog.success_criteria:
        yield f"{name} gives no success criteria. How will we know that the work has succeeded?"


def _undecided(need: Need) -> str:
    """Quote the line as it is written, as earlier imports did, so that the question is not asked twice."""
    return need.as_written if re.search(UNDECIDED, need.as_written) else need.statement


IMPORTER = Importer("document", lambda path: bool(documents(path)), read_document)
