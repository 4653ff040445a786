"""A plain requirements document. What it states is taken; what takes judgement becomes a question."""

import re
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.plan.questions import markers_in
from kyro.domain.text import listing, shorten, unique
from kyro.importers import markdown, steps
from kyro.importers.backlog import Backlog, Importer, Need
from kyro.importers.files import only, read_text, require_few_enough
from kyro.importers.markdown import COLON, Block, plain
from kyro.importers.sections import Sections, meaning
from kyro.importers.source import Source, left_out, unread_files
from kyro.importers.wording import category_named, priority_implied, priority_named

SUFFIXES = (".md", ".markdown", ".txt", ".text", "")
ID = re.compile(
    r"\[?((?:[A-Z]{1,6}[-_]){0,2}[A-Z]{1,6}[-_]?\d+(?:\.\d+)*)(?:\]:?|[:.)\uff1a]| [-\u2013\u2014]| (?=[(\[]))\s*(.+)"
)
KNOWN_ID = re.compile(r"((?:N?FR|REQ|CON|R)[-_]?\d+(?:\.\d+)*)(?:[:.]?\s+|\uff1a\s*)(?:[-|] )?(.+)", re.IGNORECASE)
LABEL = re.compile(r"[(\[](?:priority: ?)?([\w -]{2,20})[)\]]:?|\bpriority: ?([\w-]+(?: have)?)\.?", re.IGNORECASE)
STORY = re.compile(
    rf"(?i)(?:[^:]{{1,40}}{COLON} ?)?as (an?|the) .{{1,200}}\b(I|we)( want| need| can| would like|'d like)\b"
)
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
    backlog.questions += _questions(backlog, [block for block in doubtful if not _says_nothing(plain(block.text))])
    backlog.notes += [*(unread_files(path, [file.name]) if path.is_dir() else []), *left_out([source])]
    return backlog


def read_statements(whole: Source, backlog: Backlog) -> Source:
    """Take what the text states. Return it with one block for each statement, to tell which were left out."""
    sections = Sections(whole.blocks)
    source = Source(whole.name, list(_joined(whole.blocks)))
    source.use(*filter(whole.is_used, whole.blocks))
    is_in_need = False
    for block in source.blocks:
        if block.kind == "heading":
            continue
        count = len(backlog.needs)
        is_nested = block.kind == "item" and block.depth > 1
        if _take(block, sections.of(block), backlog, is_in_need and is_nested):
            source.use(block)
        is_in_need = len(backlog.needs) > count or (is_in_need and source.is_used(block))
    require_few_enough(len(backlog.needs))
    prose = [b for b in source.unused() if b.kind == "paragraph" and sections.of(b) in ("", "background")]
    backlog.objective = "".join(source.take(prose[:1]))
    return source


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


def _joined(found: list[Block]) -> Iterator[Block]:
    """One block a statement: a paragraph splits into its lines or sentences, and an id's heading takes its text."""
    heading: Block | None = None
    for block in found:
        if heading and block.kind == "paragraph":
            yield heading._replace(text=f"{heading.text}: {block.text}", end=block.end)
        elif heading:
            yield heading
        if block.kind == "paragraph" and not heading:
            yield from _statements(block)
        has_id = block.kind == "heading" and _identified(block.text)[0]
        if block.kind != "paragraph" and not has_id:
            yield block
        heading = block._replace(kind="item") if has_id else None
    if heading:
        yield heading


def _statements(paragraph: Block) -> Iterator[Block]:
    parts: list[tuple[int, list[str]]] = []
    for number, line in enumerate(map(plain, paragraph.text.split("\n")), paragraph.line):
        if (
            not parts
            or _identified(line)[0]
            or (line[:1].isupper() and priority_implied(line) and priority_implied(parts[-1][1][-1]))
        ):
            parts.append((number, []))
        parts[-1][1].append(line)
    for number, lines in parts:
        text = " ".join(lines)
        is_whole = _identified(text)[0] or not priority_implied(text)
        sentences = [text] if is_whole else re.split(r"(?<=[.!?]) (?=[A-Z])", text)
        yield from (
            paragraph._replace(text=sentence, line=number, end=number + len(lines) - 1) for sentence in sentences
        )


def _identified(text: str) -> tuple[str, str]:
    match = KNOWN_ID.fullmatch(text) or ID.fullmatch(text)
    return (match[1].upper(), match[2]) if match else ("", text)


def _take(block: Block, section: str, backlog: Backlog, is_below_need: bool) -> bool:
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
    elif backlog.needs and section != "background" and _adds_to_last(block, text, backlog.needs, is_below_need):
        pass
    elif need := _need(block, text, section):
        backlog.needs.append(need)
    elif section == "examples":
        backlog.success_criteria.append(text)
    else:
        backlog.questions += markers_in(text)
        return False
    return True


def _adds_to_last(block: Block, text: str, needs: list[Need], is_below_need: bool) -> bool:
    last = needs[-1]
    label, _, value = text.partition(":")
    if re.match(r"(?i)(given|when)\b", text) and not priority_implied(text) and (example := steps.example(block.text)):
        needs[-1] = last._replace(examples=[*last.examples, example])
    elif label.lower() == "priority" and (priority := priority_named(value.strip(" ."))):
        needs[-1] = last._replace(priority=priority)
    elif label.lower() in ("category", "type") and (category := category_named(value.strip())):
        needs[-1] = last._replace(category=category)
    elif label.lower() == "rationale":
        needs[-1] = last._replace(rationale=value.strip())
    elif is_below_need and not _identified(text)[0] and not priority_implied(text):
        needs[-1] = last._replace(statement=f"{last.statement}\n- {text}")
    else:
        return False
    return True


def _need(block: Block, text: str, section: str) -> Need | None:
    cells = {column: plain(cell) for column, cell in block.cells.items()}
    stated = next((cells[column] for column in STATEMENT_COLUMNS if cells.get(column)), "")
    name, statement = (cells.get("id", ""), stated) if stated else _identified(text)
    priority, category = priority_named(cells.get("priority", "")), cells.get("category") or cells.get("type", "")
    for match in list(LABEL.finditer(statement))[:4]:
        label = match[1] or match[2]
        if priority_named(label) or label.lower() in ("functional", "non-functional", "constraint"):
            priority, category = priority or priority_named(label), category or category_named(label)
            statement = plain(statement.replace(match[0], "", 1))
    if section == "background" and not KNOWN_ID.match(f"{name} {statement}"):
        return None
    is_listed = block.kind != "paragraph" and (section == "needs" or bool(priority))
    is_worded = priority_implied(statement) or STORY.match(statement)
    if not statement or not (name or is_listed or is_worded):
        return None
    headings = block.headings[::-1]
    priority = priority or next(filter(None, map(priority_named, headings)), "") or priority_implied(statement)
    return Need(name, statement, priority, category_named(category, name, *headings))


def _questions(backlog: Backlog, unread: list[Block]) -> Iterator[str]:
    def quoted(needs: list[Need]) -> str:
        return listing(need.id or f'"{shorten(need.statement, 40)}"' for need in needs)

    name = backlog.path.name
    if not backlog.needs:
        yield f"{name} states no requirement in so many words. What does it require?"
    elif unread:
        lines = unique(str(block.line) for block in unread)
        yield f"Do these lines of {name} hold more requirements: {listing(lines)}?"
    for need in backlog.needs:
        if re.search(r"\b(TBD|TBC|TODO)\b|\?$", need.statement):
            yield f"What is still to be decided in: {shorten(need.statement, 200)}"
    if unranked := [need for need in backlog.needs if not need.priority]:
        yield f"Is each of these a must, a should or a could: {quoted(unranked)}?"
    if not backlog.success_criteria:
        yield f"{name} gives no success criteria. How will we know that the work has succeeded?"


IMPORTER = Importer("document", lambda path: bool(documents(path)), read_document)
