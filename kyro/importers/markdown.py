"""A Markdown file as a flat list of blocks, each knowing the headings above it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from kyro.domain.errors import invalid
from kyro.importers.files import MAX_DEPTH

BOX = re.compile(r"\[\s*([^\]\s]?)\s*\](?!\()\s*(.*)", re.DOTALL)
CODE_OR_COMMENT = re.compile(r"`[^`\n]*`|<!--.*?(?:-->|\Z)", re.DOTALL)
# Each also as Chinese and Japanese write it.
COLON = r"[:\uff1a]"
DASH = r"[-\u2013\u2014\uff0d]"


class Block(NamedTuple):
    # Raw is code, HTML or front matter.
    kind: Literal["heading", "paragraph", "item", "row", "raw"]
    text: str
    line: int
    end: int
    # The headings that it stands under, outermost first. A heading stands under itself.
    headings: tuple[str, ...]
    # A heading's level, or the number of lists around anything else.
    depth: int
    # A table row's cells, by their column's name in lower case.
    cells: dict[str, str] = {}  # noqa: RUF012
    # The number that an item of a numbered list is written with.
    number: str = ""

    def is_under(self, pattern: str) -> bool:
        return any(re.search(pattern, heading, re.IGNORECASE) for heading in self.headings)


@cache
def _parser() -> MarkdownIt:
    # Text keeps its inline marks, and what people indent in these files is not code.
    options = {"maxNesting": 4 * MAX_DEPTH}
    return MarkdownIt("commonmark", options).enable("table").disable(["inline", "code"]).use(front_matter_plugin)


def blocks(text: str, name: str) -> list[Block]:
    # Word processors put no-break spaces after list and heading marks.
    text = re.sub("[\u00a0\u3000]", " ", text).replace("[NEEDS CLARIFICATION\uff1a", "[NEEDS CLARIFICATION:")
    tokens = _parser().parse(text)
    if any(token.level > 2 * MAX_DEPTH + 1 for token in tokens):
        raise invalid(f"{name} is nested more than {MAX_DEPTH} deep", "flatten its lists and quotes")
    return list(_blocks(tokens))


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    above: dict[int, str] = {}
    columns: list[str] = []
    cells: list[str] = []
    depth = line = end = 0
    for index, token in enumerate(tokens):
        line, end = (token.map[0] + 1, token.map[1]) if token.map else (line, end)
        content = tokens[index + 1].content if index + 1 < len(tokens) else ""
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "heading_open":
            level = int(token.tag[1])
            above = {outer: title for outer, title in above.items() if outer < level} | {level: plain(content)}
            yield Block("heading", above[level], line, end, tuple(above.values()), level)
        elif token.type == "paragraph_open":
            opener = tokens[index - 1]
            block = Block("paragraph", content, line, end, tuple(above.values()), depth)
            yield block._replace(kind="item", number=opener.info) if opener.type == "list_item_open" else block
        elif token.type in ("fence", "html_block", "front_matter"):
            fence = token.markup if token.type == "fence" else ""
            text = f"{fence}{token.info}\n{token.content}{fence}".strip()
            yield Block("raw", text, line, end, tuple(above.values()), depth)
        elif token.type == "table_open":
            columns = []
        elif token.type == "th_open":
            columns.append(plain(content).lower())
        elif token.type == "td_open":
            cells.append(content)
        elif token.type == "tr_close" and cells:
            row = dict(zip(columns, cells, strict=False))
            yield Block("row", " | ".join(cells), line, end, tuple(above.values()), depth, row)
            cells = []


def without_comments(found: list[Block]) -> list[Block]:
    """Remove HTML comments, except from code."""

    def kept(match: re.Match[str]) -> str:
        return "" if match[0].startswith("<") and match[0].endswith("-->") else match[0]

    def cleaned(block: Block) -> Block:
        is_code = block.kind == "raw" and block.text.startswith(("```", "~~~"))
        if is_code or block.kind == "heading" or "<!--" not in block.text:
            return block
        return block._replace(text=CODE_OR_COMMENT.sub(kept, block.text).strip())

    return [block for block in map(cleaned, found) if block.text]


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(text: str) -> str:
    """One line, without bold marks. A glob such as `**/*.py` keeps its stars."""
    return re.sub(r"\*\*(?=[^\s/*])([^*]{1,300})\*\*", r"\1", one_line(text))


def checkbox(block: Block) -> tuple[bool, str] | None:
    """Whether the item is ticked, and its text. None if it has no box."""
    match = BOX.fullmatch(block.text) if block.kind == "item" else None
    return (match[1].lower() == "x", one_line(match[2])) if match else None


def unboxed(block: Block) -> str:
    box = checkbox(block)
    return box[1] if box else one_line(block.text)


def is_ticked(block: Block) -> bool:
    box = checkbox(block)
    return box is not None and box[0]


def paths_in(text: str) -> list[str]:
    """The words that name a file by its folder and extension."""
    words = (word.rstrip(".:") for word in re.split(r"[\s`,;()\"'\u3001\u3002\uff08\uff09\uff0c\uff1a]+", text))
    return [word for word in words if "/" in word and re.fullmatch(r"[\w.@/-]+\.[A-Za-z]\w{0,9}", word[:300])]
