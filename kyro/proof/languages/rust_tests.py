"""Rust's tests, which sit inside the source files: in test modules and in documentation comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from kyro.proof.languages.outline import Outline, Piece, assemble
from kyro.proof.languages.syntax import Splice, body, field, piece, spliced, text, tokens

MARKS_A_TEST = r"#\[(\w+::)*(test|rstest|test_case)\b"
ONLY_IN_TESTS = r"#\[cfg\((all\()?test\b"
ASSERTION = r"\b(assert\w*|panic|unreachable|unwrap\w*|expect\w*|should_panic)\b| \? "
DOCTEST = " (doctest)"


class Item(NamedTuple):
    """A definition. `before` has the attributes and comments that stand before it."""

    node: Node
    before: list[Node]

    @property
    def nodes(self) -> list[Node]:
        return [*self.before, self.node]

    @property
    def name(self) -> str:
        return field(self.node, "name") or " as ".join(filter(None, (field(self.node, n) for n in ("type", "trait"))))

    @property
    def is_a_test(self) -> bool:
        return bool(re.search(MARKS_A_TEST, "".join(tokens(*self.before))))

    @property
    def is_for_tests(self) -> bool:
        return self.is_a_test or bool(re.search(ONLY_IN_TESTS, "".join(tokens(*self.before))))

    @property
    def documentation(self) -> list[Node]:
        return [node for node in self.before if text(node).startswith(("///", "/**"))]

    @property
    def examples(self) -> str:
        """Its documentation, if that holds code which runs as a test."""
        whole = "\n".join(text(node).strip() for node in self.documentation)
        return whole if "```" in whole else ""

    def replaced_by(self, new: str) -> Splice:
        return Splice(self.nodes[0].start_byte, self.node.end_byte, new)


def items(holder: Node) -> Iterator[Item]:
    before: list[Node] = []
    for node in holder.named_children:
        if text(node).startswith(("//!", "/*!")):
            continue
        if node.type == "attribute_item" or "comment" in node.type:
            before.append(node)
        else:
            yield Item(node, before)
            before = []


def outline(root: Node) -> Outline:
    """Build the outline of a Rust file's tests. Without `#[cfg(test)]`, as under tests/, all its code is test code."""
    top = list(items(root))
    is_source = any(item.is_for_tests and not item.is_a_test for item in top)
    bindings: dict[str, list[Piece]] = defaultdict(list)
    tests: dict[str, list[Piece]] = {}
    shared = [piece(ASSERTION, item.node) for item in top if item.node.type == "inner_attribute_item"]
    waiting = [(item, "", shared) for item in top if item.is_for_tests or not is_source]
    for item, prefix, outer in waiting:
        if item.is_a_test:
            tests[prefix + item.name] = [piece(ASSERTION, *item.nodes), *outer]
        elif item.node.type == "mod_item" and field(item.node, "body"):
            around = [*outer, piece(ASSERTION, *item.before)]
            waiting += [(inner, f"{prefix}{item.name}::", around) for inner in items(body(item.node))]
        elif item.name:
            bindings[item.name].append(piece(ASSERTION, *item.nodes))
    doctests = {name: item.examples for name, item in _documented(root) if item.examples}
    parts = {name + DOCTEST: [Piece(found, asserts=True)] for name, found in doctests.items()}
    patterns = {name + DOCTEST: rf"(.*::)?{re.escape(name + DOCTEST)}" for name in doctests}
    return assemble(bindings, {**bindings, **tests, **parts}, patterns=patterns)


def with_tests_of(source: bytes, root: Node, other: Node) -> bytes:
    """Return the source with the other version's tests and doctests. Its own tests stay if they include those."""
    theirs = dict(_documented(other))
    splices = []
    for name, item in _documented(root):
        if name in theirs and theirs[name].examples and item.examples != theirs[name].examples:
            start = item.nodes[0].start_byte
            splices += [Splice(start, start, f"{theirs[name].examples}\n")]
            splices += [Splice(node.start_byte, node.end_byte, "") for node in item.documentation]
    if not _test_code(other) <= _test_code(root):
        splices += [item.replaced_by("") for item in items(root) if item.is_for_tests]
        added = (text(node) for item in items(other) if item.is_for_tests for node in item.nodes)
        splices.append(Splice(len(source), len(source), "\n".join(["", *added, ""])))
    return spliced(source, splices)


def _test_code(holder: Node, within: tuple[str, ...] = ()) -> set[tuple[str, ...]]:
    found = set()
    for item in items(holder):
        if (within or item.is_for_tests) and item.node.type == "mod_item" and field(item.node, "body"):
            found |= _test_code(body(item.node), (*within, *tokens(*item.before), item.name))
        elif within or item.is_for_tests:
            found.add((*within, *tokens(*item.nodes)))
    return found


def _documented(holder: Node, prefix: str = "") -> Iterator[tuple[str, Item]]:
    for item in items(holder):
        if item.is_for_tests:
            continue
        if item.node.type != "impl_item" and item.name:
            yield prefix + item.name, item
        if item.node.type in ("impl_item", "mod_item", "trait_item") and field(item.node, "body"):
            yield from _documented(body(item.node), f"{prefix}{item.name.partition(' as ')[0]}::")
