"""The outline of a test file for vitest, jest or `node --test`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from kyro.proof.languages.outline import Outline, Piece, assemble
from kyro.proof.languages.syntax import body, field, members, outermost, piece, text, tokens

FUNCTIONS = (
    *("function_declaration", "generator_function_declaration", "function_expression", "generator_function"),
    *("arrow_function", "method_definition"),
)
# `test`, `it.skip`, `describe.each(table)` and the like, but not hooks such as `test.beforeEach`.
DECLARES = r"[xf]?(it|test|describe|suite)(\.(?!before|after|extend)\w+|\(.*\)|`.*`)*"
GROUPS = r"[xf]?(test\.)?(describe|suite)\b"
ASSERTION = r"\b(expect\w*|assert\w*|should|\w*[eE]qual|ok|throws|rejects|(get|find)(All)?By\w+) [.(<]|\bthrow\b"
# What a runner or a template string fills in: %s, $name and ${expression}.
PLACEHOLDER = r"%[a-zA-Z#$]|\$\{.*?\}|\$[\w.#]+|\\."
NAMES = ("identifier", "shorthand_property_identifier_pattern")


def outline(root: Node) -> Outline:
    file = _File()
    file.read(root, [], [])
    return assemble(file.bindings, file.tests, tests=file.tests.keys(), patterns=file.patterns)


class _File:
    """Collects one test file's tests and definitions. A hook or a mock counts as part of the tests beside it."""

    def __init__(self) -> None:
        self.bindings: dict[str, list[Piece]] = defaultdict(list)
        self.tests: dict[str, list[Piece]] = defaultdict(list)
        self.patterns: dict[str, str] = {}

    def read(self, block: Node, titles: list[Node], shared: list[Piece]) -> None:
        calls: list[tuple[Node, list[Piece]]] = []
        shared = list(shared)
        for statement in members(block):
            inside = list(outermost(statement, _declares_a_test))
            if inside:
                # A loop around a test is part of it.
                around = [] if inside[0].parent == statement else [piece(ASSERTION, statement)]
                calls += [(call, around) for call in inside]
            elif bound := list(_bound(statement)):
                for name, part in bound:
                    self.bindings[name].append(part)
            else:
                shared.append(piece(ASSERTION, statement))
        for call, around in calls:
            self._read_call(call, titles, shared + around)

    def _read_call(self, call: Node, titles: list[Node], shared: list[Piece]) -> None:
        given = members(call.child_by_field_name("arguments"))
        titles, blocks = [*titles, given[0]], [body(node) for node in given if node.type in FUNCTIONS]
        if blocks and re.match(GROUPS, field(call, "function")):
            head = piece(ASSERTION, call.children[0], *(node for node in given if node.type not in FUNCTIONS))
            self.read(blocks[0], titles, [*shared, head])
            return
        name, pattern = "::".join(text(title).strip("'\"`") for title in titles), "::".join(map(_pattern, titles))
        self.tests[name] += [piece(ASSERTION, call), *shared]
        if pattern != "::".join(map(re.escape, name.split("::"))):
            self.patterns[name] = pattern


def _declares_a_test(node: Node) -> bool:
    if node.type != "call_expression" or not members(node.child_by_field_name("arguments")):
        return False
    return bool(re.fullmatch(DECLARES, field(node, "function"), re.DOTALL))


def _pattern(title: Node) -> str:
    if title.type not in ("string", "template_string"):
        return ".*"
    # Only the ends are compared, since a pattern with many gaps can take very long to fail.
    parts = [re.escape(part) for part in re.split(PLACEHOLDER, text(title)[1:-1])]
    return f"{parts[0]}.*{parts[-1]}" if parts[1:] else parts[0]


def _bound(statement: Node) -> Iterator[tuple[str, Piece]]:
    """Yield the names that a statement defines. Imports come one by one, so adding one does not affect the others."""
    if statement.type == "import_statement":
        for name in outermost(statement, lambda node: node.type in NAMES):
            yield text(name), Piece(f"{text(name.parent)} {field(statement, 'source')}")
    elif statement.type in ("lexical_declaration", "variable_declaration"):
        for declarator in members(statement):
            value = piece(ASSERTION, *members(declarator)[1:])
            yield from ((name, value) for name in tokens(members(declarator)[0]) if name.isidentifier() or "$" in name)
    elif statement.type.endswith("_declaration"):
        yield field(statement, "name"), piece(ASSERTION, statement)
