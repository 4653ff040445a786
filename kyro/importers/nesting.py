"""Find the text that belongs to a task or a requirement: what is indented below it, or stands under its heading."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kyro.importers.markdown import Block, plain


class Part(NamedTuple):
    head: Block
    # What lies within it, apart from other parts.
    body: list[Block]
    parent: "Part | None"


def parts(blocks: Iterable[Block], is_head: Callable[[Block], object]) -> list[Part]:
    found: list[Part] = []
    around: list[Part] = []
    for block in blocks:
        while around and not _is_within(block, around[-1].head):
            around.pop()
        if is_head(block):
            found.append(Part(block, [], around[-1] if around else None))
            around.append(found[-1])
        elif around:
            around[-1].body.append(block)
    return found


def _is_within(block: Block, head: Block) -> bool:
    if head.kind == "heading":
        return block.kind != "heading" or block.depth > head.depth
    if head.kind == "paragraph":
        return block.kind == "item" and block.depth > head.depth
    return block.kind != "heading" and block.depth + (block.kind != "item") > head.depth


def details(body: Sequence[Block], mark: str = "") -> str:
    """Write the blocks one a line. `mark` goes before the outermost list items, and deeper ones are indented."""
    outermost = min((block.depth for block in body if block.kind == "item"), default=0)

    def line(block: Block) -> str:
        if block.kind != "item":
            return block.text if block.kind == "raw" else plain(block.text)
        levels = block.depth - outermost
        return ("  " * levels + "- " if levels else mark) + plain(block.text)

    return "\n".join(map(line, body))


def with_list(text: str, body: Sequence[Block]) -> str:
    return f"{text}\n{details(body, '- ')}".strip()
