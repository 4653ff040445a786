"""Keep track of what an importer takes from a source, so that the notes can name everything else."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from kyro.domain.model import Json
from kyro.domain.text import shorten, unique
from kyro.importers import markdown
from kyro.importers.files import child, read_text
from kyro.importers.markdown import Block, plain

# Backlog.md fences its sections with these, and they say nothing.
FENCE_COMMENT = re.compile(r"<!-- [\w:]+:(BEGIN|END) -->")


class Source:
    """The blocks of one Markdown text. A block counts as left out until the importer calls `use` for it."""

    def __init__(self, name: str, blocks: list[Block]) -> None:
        self.name = name
        self.blocks = [block for block in blocks if not FENCE_COMMENT.fullmatch(block.text)]
        self._used: set[tuple[int, str]] = set()
        self._used_headings: set[str] = set()
        self.read_for_links: list[Block] = []
        # The lines of headings whose section is imported, though headings of the same level stand inside it.
        self.section_lines: set[int] = set()

    def use(self, *blocks: Block) -> None:
        self._used.update((block.line, block.text) for block in blocks)

    def use_links(self, block: Block) -> None:
        """The block gave an order or a link. Its words are not kept, so the notes name it."""
        self.use(block)
        self.read_for_links.append(block)

    def use_heading(self, text: str) -> None:
        self._used_headings.add(text)

    def is_used(self, block: Block) -> bool:
        return (block.line, block.text) in self._used or (block.kind == "heading" and block.text in self._used_headings)

    def unused(self) -> list[Block]:
        return [block for block in self.blocks if not self.is_used(block)]

    def take(self, blocks: Sequence[Block]) -> list[str]:
        self.use(*blocks)
        return [plain(block.text) for block in blocks]

    def under(self, pattern: str, kind: str) -> list[Block]:
        return [block for block in self.unused() if block.kind == kind and block.is_under(pattern)]

    def take_title(self, label: str = "") -> str:
        """Return the top heading, without the label that a template puts before it."""
        top = [block for block in self.blocks if block.kind == "heading" and block.depth == 1]
        return re.sub(rf"(?i)^({label}){markdown.COLON}\s*", "", "".join(self.take(top[:1])))


def read_source(folder: Path, name: str) -> Source:
    """Read a file of the folder, whatever the letter case of its name. A missing file has no blocks."""
    file = child(folder, name)
    name = file.relative_to(folder).as_posix()
    return Source(name, markdown.without_comments(markdown.blocks(read_text(file), name)) if file.is_file() else [])


def left_out(sources: Iterable[Source]) -> list[str]:
    """Name every unused block: a note for each file, and one for the headings above used text."""
    notes, headings = [], []
    for source in sources:
        arranging = _headings_over_used_text(source)
        headings += [block.text for block in source.unused() if block.line in arranging]
        if stretches := list(_stretches(source, arranging)):
            notes.append(_note(f"not imported from {source.name}", stretches))
        if linking := sorted(source.read_for_links, key=lambda block: block.line):
            notes.append(_note(f"only order and links are taken from {source.name}", [[block] for block in linking]))
    if headings:
        notes.append(
            f"these headings were not kept, though text under them was imported: {'; '.join(unique(headings))}"
        )
    return notes


def _note(opening: str, stretches: list[list[Block]]) -> str:
    """The first line names whole sections, then other lines by number. Each block follows on a line of its own."""
    sections, lines = [], []
    for first, last in ((stretch[0], stretch[-1]) for stretch in stretches):
        if first.kind == "heading":
            sections.append(f'"{shorten(first.text, 40)}"')
        else:
            lines.append(str(first.line) if first.line == last.end else f"{first.line}-{last.end}")
    if lines:
        sections.append(f"line{'s' * (not lines[0].isdecimal() or len(lines) > 1)} {', '.join(lines)}")
    blocks = (f"{block.line}: {shorten(plain(block.text), 200)}" for stretch in stretches for block in stretch)
    return "\n".join([f"{opening}: {', '.join(sections)}", *blocks])


def _headings_over_used_text(source: Source) -> set[int]:
    above: list[Block] = []
    lines = set(source.section_lines)
    for block in source.blocks:
        if block.kind == "heading":
            above = [*(outer for outer in above if outer.depth < block.depth), block]
        if source.is_used(block):
            lines.update(heading.line for heading in above)
    return lines


def _stretches(source: Source, arranging: set[int]) -> Iterator[list[Block]]:
    """Yield the unused blocks that follow each other. Each main section starts a stretch of its own."""
    stretch: list[Block] = []
    for block in source.blocks:
        is_kept = source.is_used(block) or block.line in arranging
        if stretch and (is_kept or (block.kind == "heading" and block.depth <= 2)):
            yield stretch
            stretch = []
        if not is_kept:
            stretch.append(block)
    if stretch:
        yield stretch


def unread_files(folder: Path, names_read: Collection[str]) -> list[str]:
    """Name the Markdown files and folders that lie beside the files that were read."""
    read = {folder / name for name in names_read}
    entered = {folder, *(parent for file in read for parent in file.parents if parent.is_relative_to(folder))}
    beside = sorted({entry for parent in entered for entry in parent.glob("[!.]*")} - read - entered)
    names = [
        entry.relative_to(folder).as_posix() + "/" * entry.is_dir()
        for entry in beside
        if entry.is_dir() or entry.suffix.lower() == ".md"
    ]
    return [f"not read: {', '.join(names)}"] if names else []


def unread_fields(records: Iterable[Json], fields_read: Collection[str]) -> list[str]:
    """Name the fields of JSON or YAML records that hold something and that the importer does not read."""
    names = {key for record in records for key, value in record.items() if value and key not in fields_read}
    return [f"these fields are not imported: {', '.join(sorted(names))}"] if names else []
