"""Apply an edit to a different version of the file from the one that it was made to."""

from difflib import SequenceMatcher
from itertools import pairwise

from kyro.proof.contents import Contents
from kyro.proof.edits import Edit, Version

# The start and end of the slice of lines that is replaced, and the lines that take its place.
Hunk = tuple[int, int, tuple[bytes, ...]]


class Clash(Exception):
    """The edit touches lines that are different in the other version, or one of the versions cannot be read."""


def replay(contents: Contents, path: str, edit: Edit, onto: Version | None) -> Version | None:
    before, after = edit
    if onto in edit:
        return after
    if before == after:
        return onto
    if before and onto and not after:
        # What others added to the file stays.
        after = contents.add(b"", before)
    if not (before and after and onto):
        raise Clash
    mode = onto.mode if before.mode == after.mode else after.mode
    if before.blob in (after.blob, onto.blob):
        return Version(mode, after.blob if before.blob == onto.blob else onto.blob)
    base, ours, theirs = (_lines(contents.read(path, side)) for side in (before, onto, after))
    return contents.add(b"".join(_merged(base, ours, theirs)), onto._replace(mode=mode))


def _lines(content: bytes | None) -> list[bytes]:
    if content is None or b"\0" in content:
        raise Clash
    return content.splitlines(keepends=True)


def _merged(base: list[bytes], ours: list[bytes], theirs: list[bytes]) -> list[bytes]:
    """Merge two edited versions by line, or raise `Clash`. Unlike git, this accepts edits to neighbouring lines."""
    hunks = sorted(_hunks(base, ours) | _hunks(base, theirs))
    if any(second[0] < first[1] or first[:2] == second[:2] for first, second in pairwise(hunks)):
        raise Clash
    merged = list(base)
    for start, end, lines in reversed(hunks):
        merged[start:end] = lines
    return merged


def _hunks(base: list[bytes], edited: list[bytes]) -> set[Hunk]:
    steps = SequenceMatcher(None, base, edited).get_opcodes()
    return {(start, end, tuple(edited[first:last])) for kind, start, end, first, last in steps if kind != "equal"}
