"""A test file in parts that can be compared, so that Kyro can tell which tests a change touched."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kyro.domain.digests import sha256


class Piece(NamedTuple):
    """A statement or a definition: a digest that ignores comments and layout, and the names that it mentions."""

    digest: str
    names: Collection[str] = ()
    asserts: bool = False


Pieces = Mapping[str, Sequence[Piece]]


class Outline(NamedTuple):
    """A test file in parts. `parts` has a digest of each named definition and all that it uses from the file.

    `loose` is what can affect tests that do not mention it, such as hooks and statements at the top.
    """

    parts: dict[str, str]
    loose: list[str]
    without_assertion: Collection[str]
    # The parts that are tests. A file that has any is a test file, so tests inside a source file are not listed.
    tests: Collection[str]
    # For parts whose tests get their names as they run: what such a name looks like.
    patterns: Mapping[str, str]

    def part_of(self, test: str) -> str | None:
        """Return the part that defines a test. A subtest, a case or an inherited test belongs to the part around it."""
        name = test.partition("::")[2]
        ends = [found.start() for found in re.finditer(r"::|[/\[(]| #\d+$", name)]
        for start in (name[:end] for end in [len(name), *reversed(ends)]):
            fitting = (part for part, pattern in self.patterns.items() if re.fullmatch(pattern, start, re.DOTALL))
            if part := start if start in self.parts else next(fitting, None):
                return part
        return None

    def digest_of(self, test: str) -> str | None:
        return self.parts.get(self.part_of(test) or "")


def assemble(
    bindings: Pieces,
    parts: Pieces,
    loose: Sequence[str] = (),
    tests: Collection[str] = (),
    patterns: Mapping[str, str] | None = None,
) -> Outline:
    """Build an outline from a file's parts. `bindings` has the file's own definitions that a part can use, by name."""
    whole = {name: _with_used(pieces, bindings) for name, pieces in parts.items()}
    digests = {name: sha256("".join(piece.digest for piece in pieces).encode()) for name, pieces in whole.items()}
    without_assertion = {name for name, pieces in whole.items() if not any(piece.asserts for piece in pieces)}
    return Outline(digests, list(loose), without_assertion, tests, patterns or {})


def _with_used(pieces: Sequence[Piece], bindings: Pieces) -> list[Piece]:
    found, seen = list(pieces), set[str]()
    for piece in found:
        for name in sorted(name for name in piece.names if name in bindings and name not in seen):
            seen.add(name)
            found += bindings[name]
    return found
