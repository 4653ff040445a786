"""Code shared by the languages that tree-sitter parses. A part of a file that does not parse is left as it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from kyro.domain.digests import sha256
from kyro.proof.languages.language import Language
from kyro.proof.languages.outline import Outline, Piece

# An assertion about constants, such as `expect(true)` or `assert_eq!(1, 1)`, as `piece` spells it.
TRIVIAL_ASSERTION = r"\b(expect|assert\w*) (\. \w+ |! )?\( (true|\d+)( , (true|\d+))? \)"


class Splice(NamedTuple):
    """Put `text` in place of these bytes of the source."""

    start: int
    end: int
    text: str


class Grammar(NamedTuple):
    load: Callable[[], object]
    # The outermost functions that have a body, with their names.
    definitions: Callable[[Node], Iterable[tuple[str, Node]]]
    # How to make a function return at once, or None if it cannot.
    early_return: Callable[[Node], Splice | None]
    outline: Callable[[Node], Outline]
    # The nodes at the top of a file that are not tests.
    code: Callable[[Node], Iterable[Node]] = lambda root: [root]

    def parse(self, source: bytes) -> Node:
        return tree_sitter.Parser(tree_sitter.Language(self.load())).parse(source).root_node

    def functions(self, source: bytes) -> dict[str, str]:
        root = self.parse(source)
        found = defaultdict(str, {"": " ".join(tokens(*self.code(root)))})
        for name, node in self.definitions(root):
            found[name] += " ".join(
                tokens(*(part for part in node.children if part != node.child_by_field_name("name")))
            )
        return dict(found)

    def emptied(self, source: bytes, names: Collection[str]) -> bytes:
        """Put a `return` at the start of these functions. The body stays, so no import becomes unused."""
        wanted = (node for name, node in self.definitions(self.parse(source)) if name in names)
        return spliced(source, filter(None, map(self.early_return, wanted)))

    def never_emptied(self, source: bytes) -> list[str]:
        return [name for name, node in self.definitions(self.parse(source)) if not self.early_return(node)]

    def with_bodies_of(self, source: bytes, other: bytes, names: Collection[str]) -> bytes:
        bodies = {name: text(body(node)) for name, node in self.definitions(self.parse(other)) if name in names}
        own = ((name, body(node)) for name, node in self.definitions(self.parse(source)) if name in bodies)
        return spliced(source, (Splice(node.start_byte, node.end_byte, bodies[name]) for name, node in own))

    def language(self, *, is_compiled: bool = False) -> Language:
        return Language(
            lambda source: self.outline(self.parse(source)),
            self.functions,
            self.emptied,
            self.with_bodies_of,
            never_emptied=self.never_emptied,
            is_compiled=is_compiled,
        )


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def body(node: Node) -> Node:
    return node.child_by_field_name("body") or node


def members(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def outermost(top: Node, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
    """Yield the wanted nodes in source order, without looking inside one that is found."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if is_wanted(node):
            yield node
        else:
            waiting += reversed(node.children)


def ancestors(node: Node) -> list[Node]:
    """Return the nodes that contain this one, outermost first."""
    found = []
    while node.parent:
        node = node.parent
        found.append(node)
    return found[::-1]


def tokens(*nodes: Node) -> list[str]:
    leaves = (leaf for node in nodes for leaf in outermost(node, lambda at: "comment" in at.type or not at.child_count))
    return [text(leaf) for leaf in leaves if "comment" not in leaf.type]


def piece(assertion: str, *nodes: Node) -> Piece:
    """Make a `Piece` of these nodes. `assertion` is a pattern for assertions, with one space between tokens."""
    words = tokens(*nodes)
    line = " ".join(words)
    asserts = re.search(assertion, re.sub(TRIVIAL_ASSERTION, "", line))
    return Piece(sha256(line.encode(errors="replace")), set(words), bool(asserts))


def at_start_of(block: Node, statement: str) -> Splice:
    return Splice(block.start_byte + 1, block.start_byte + 1, f" {statement} ")


def spliced(source: bytes, splices: Iterable[Splice]) -> bytes:
    parts, position = [], 0
    for start, end, new in sorted(splices):
        parts += [source[position:start], new.encode(errors="surrogateescape")]
        position = end
    return b"".join([*parts, source[position:]])
