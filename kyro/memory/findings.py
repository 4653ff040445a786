"""Read a Markdown file of findings as one searchable record for each section."""

from collections.abc import Iterator
from itertools import pairwise

from kyro.domain.errors import invalid
from kyro.memory.records import Record
from kyro.store.textfile import read_text
from kyro.store.workspace import Workspace

MAX_BYTES = 2**20


def finding_records(workspace: Workspace, scope: str, file_name: str) -> Iterator[Record]:
    path = workspace.scope_folder(scope) / "findings" / file_name
    name = workspace.relative(path)
    if not path.is_file() or not path.resolve().is_relative_to(workspace.root):
        raise invalid(f"{name} is not a file inside the workspace", "replace it with a real file")
    for line, title, body in _sections(read_text(path, name, MAX_BYTES)):
        yield Record("finding", path.stem, scope, f"{name}:{line}", title or path.stem, body)


def _sections(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, title and body of each section. A title includes the headings above it, for context."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    headings = [(0, 0, "h0", "")]
    for token, inline in pairwise(MarkdownIt().disable("inline").parse(text)):
        if token.type == "heading_open" and token.map:
            headings.append((token.map[0], token.map[1], token.tag, inline.content))
    ends = [heading[0] for heading in headings[1:]] + [len(lines)]
    above: dict[str, str] = {}
    for (start, body_start, level, title), end in zip(headings, ends, strict=True):
        above = {outer: words for outer, words in above.items() if outer < level} | {level: title}
        if body := "\n".join(lines[body_start:end]).strip():
            yield start + 1, ": ".join(filter(None, above.values())), body
