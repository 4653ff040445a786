"""Comparing archive files by what they say, so that a formatter's change of layout is not taken for an edit."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from kyro.domain.digests import as_written, canonical, digest, sha256
from kyro.domain.model import Json

FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)


def same_content(name: str, one: bytes, other: bytes) -> bool:
    """Whether two versions of the file `name` differ only in layout."""
    if as_written(one) == as_written(other):
        return True
    if name.endswith(".md"):
        return markdown_digest(one) == markdown_digest(other)
    with suppress(ValueError, RecursionError):
        return name.endswith(".json") and is_json_of(one, json.loads(other, object_pairs_hook=_object))
    return False


def is_json_of(content: bytes, value: object) -> bool:
    try:
        return canonical(json.loads(content, object_pairs_hook=_object)) == canonical(value)
    except (ValueError, RecursionError):
        return False


def _object(pairs: list[tuple[str, object]]) -> Json:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key would hide one of its values")
    return record


def markdown_digest(content: bytes) -> str:
    """Return a digest of Markdown that ignores layout. It hashes the HTML, which CommonMark keeps stable."""
    from markdown_it import MarkdownIt

    text = _decoded(content)
    front_matter = FRONT_MATTER.match(text)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    definitions: Json = {}
    tokens = parser.parse(FRONT_MATTER.sub("", text), definitions)
    for token in tokens:
        token.hidden = False  # Otherwise a blank line between a list's items would change its HTML.
    html = parser.renderer.render(tokens, parser.options, definitions)
    # A link's definition leaves no trace in the HTML unless it is used.
    links = {label: [link["href"], link["title"]] for label, link in definitions.get("references", {}).items()}
    return digest([_yaml_values(front_matter[1]) if front_matter else [], html.split(), links])


def _yaml_values(text: str) -> list[str]:
    import yaml

    try:
        return [getattr(event, "value", type(event).__name__) for event in yaml.parse(text, yaml.SafeLoader)]
    except (yaml.YAMLError, RecursionError):
        return [text]


def _decoded(content: bytes) -> str:
    return as_written(content).decode(errors="surrogateescape")


def narrative_matches(content: bytes, digests: Json) -> bool:
    """Whether this is the narrative that a checkpoint's digests were made from."""
    of_bytes = digests.get("narrative")
    if of_bytes in (sha256(content), sha256(as_written(content))):
        return True
    if "narrativeContent" in digests:
        return bool(markdown_digest(content) == digests["narrativeContent"])
    # An older checkpoint has only the digest of the bytes, so the layout has to be put back first.
    originals = (text.encode(errors="surrogateescape") for text in _in_older_layouts(_decoded(content)))
    return any(sha256(original) == of_bytes and same_content(".md", original, content) for original in originals)


def _in_older_layouts(text: str) -> Iterator[str]:
    """Yield the text with Prettier's changes undone: as an earlier Kyro wrote it, then as the TypeScript one did."""
    yield re.sub(r"(?m)^\|.*\|$", _unpadded_row, text)
    text = re.sub(r"(?m)^(\*\*Evidence\*\*:\n)\n", r"\1", text)
    text = re.sub(r"(?<=\n\n---\n)\n(?=###)", "", text)
    yield FRONT_MATTER.sub(lambda found: re.sub(r'(?m)(?<=: )"(.*)"$', _single_quoted, found[0]), text)


def _unpadded_row(row: re.Match[str]) -> str:
    cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", row[0])[1:-1]]
    return "|" + "".join("---|" if set(cell) == {"-"} else f" {cell} |" for cell in cells)


def _single_quoted(value: re.Match[str]) -> str:
    return "'" + value[1].replace("'", "''") + "'"
