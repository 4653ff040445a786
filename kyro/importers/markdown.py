"""A Markdown file as a flat list of blocks, each knowing the headings above it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from kyro.domain.errors import invalid
from kyro.importers.backlog import Example
from kyro.importers.files import MAX_DEPTH

BOX = re.compile(r"\[\s*([^\]\s]?)\s*\](?!\()\s*(.*)", re.DOTALL)
STEP = re.compile(r"\*\*(given|when|then):?\*\*:?", re.IGNORECASE)
BARE_STEP = re.compile(r"\b(given|when|then)\b:?", re.IGNORECASE)
UNSTATED = "(not stated)"


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "row"]
    text: str
    line: int
    # The headings that it stands under, outermost first. A heading stands under itself.
    headings: tuple[str, ...]
    # A heading's level, or the number of lists around anything else.
    depth: int
    # A table row's cells, by their column's name in lower case.
    cells: dict[str, str] = {}  # noqa: RUF012

    def is_under(self, pattern: str) -> bool:
        return any(re.search(pattern, heading, re.IGNORECASE) for heading in self.headings)


@cache
def _parser() -> MarkdownIt:
    # Text keeps its inline marks, and what people indent in these files is not code.
    options = {"maxNesting": 4 * MAX_DEPTH}
    return MarkdownIt("commonmark", options).enable("table").disable(["inline", "code"]).use(front_matter_plugin)


def blocks(text: str, name: str) -> list[Block]:
    # Word processors put no-break spaces after list and heading marks.
    tokens = _parser().parse(text.replace("\u00a0", " "))
    if any(token.level > 2 * MAX_DEPTH + 1 for token in tokens):
        raise invalid(f"{name} is nested more than {MAX_DEPTH} deep", "flatten its lists and quotes")
    return list(_blocks(tokens))


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    above: dict[int, str] = {}
    columns: list[str] = []
    cells: list[str] = []
    depth = line = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        content = tokens[index + 1].content if index + 1 < len(tokens) else ""
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "heading_open":
            level = int(token.tag[1])
            above = {outer: title for outer, title in above.items() if outer < level} | {level: plain(content)}
            yield Block("heading", above[level], line, tuple(above.values()), level)
        elif token.type == "paragraph_open":
            is_item = tokens[index - 1].type == "list_item_open"
            yield Block("item" if is_item else "paragraph", content, line, tuple(above.values()), depth)
        elif token.type == "table_open":
            columns = []
        elif token.type == "th_open":
            columns.append(plain(content).lower())
        elif token.type == "td_open":
            cells.append(content)
        elif token.type == "tr_close" and cells:
            row = dict(zip(columns, cells, strict=False))
            yield Block("row", " | ".join(cells), line, tuple(above.values()), depth, row)
            cells = []


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(text: str) -> str:
    """One line, without bold marks. A glob such as `**/*.py` keeps its stars."""
    return re.sub(r"\*\*(?=[^\s/*])([^*]{1,300})\*\*", r"\1", one_line(text))


def title_of(found: Iterable[Block], label: str = "") -> str:
    """The top heading, without the label that a template puts before it."""
    title = next((block.text for block in found if block.kind == "heading" and block.depth == 1), "")
    return re.sub(rf"(?i)^({label}):\s*", "", title)


def texts_under(found: Iterable[Block], pattern: str, kind: str) -> list[str]:
    return [plain(block.text) for block in found if block.kind == kind and block.is_under(pattern)]


def checkbox(block: Block) -> tuple[bool, str] | None:
    """Whether the item is ticked, and its text. None if it has no box."""
    match = BOX.fullmatch(block.text) if block.kind == "item" else None
    return (match[1].lower() == "x", one_line(match[2])) if match else None


def unboxed(block: Block) -> str:
    box = checkbox(block)
    return box[1] if box else one_line(block.text)


def with_details(found: Iterable[Block], is_task: Callable[[Block], object]) -> Iterator[tuple[Block, str]]:
    """Each task's list item, with the text that is indented below it."""
    tasks: list[tuple[Block, list[str]]] = []
    is_inside = False
    for block in found:
        if is_task(block):
            tasks.append((block, []))
            is_inside = True
        elif is_inside and block.kind != "heading" and block.depth + (block.kind != "item") > tasks[-1][0].depth:
            tasks[-1][1].append(plain(block.text))
        else:
            is_inside = False
    return ((block, "\n".join(lines)) for block, lines in tasks)


def example(text: str, name: str = UNSTATED) -> Example | None:
    """Given, when and then. `name` stands in for a missing "given"."""
    _, *parts = (STEP if STEP.search(text) else BARE_STEP).split(one_line(text))
    steps: dict[str, list[str]] = {"given": [], "when": [], "then": []}
    for word, clause in zip(parts[::2], parts[1::2], strict=True):
        steps[word.lower()].append(plain(clause).strip(" ,;").replace(" AND ", " and "))
    given, when, then = ("; ".join(filter(None, clauses)) for clauses in steps.values())
    return Example(given or name, when or UNSTATED, then) if then else None


def paths_in(text: str) -> list[str]:
    """The words that name a file by its folder and extension."""
    words = (word.rstrip(".:") for word in re.split(r"[\s`,;()\"']+", text))
    return [word for word in words if "/" in word and re.fullmatch(r"[\w.@/-]+\.[A-Za-z]\w{0,9}", word[:300])]
