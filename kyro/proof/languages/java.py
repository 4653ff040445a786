"""Java: its methods, how to make one return at once, and the outline of a test class."""

import re
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from kyro.proof.languages.outline import Outline, Piece, assemble
from kyro.proof.languages.syntax import (
    Grammar,
    Splice,
    ancestors,
    at_start_of,
    body,
    field,
    members,
    outermost,
    piece,
    tokens,
)

METHODS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
ZERO_VALUES = {"void_type": "", "boolean_type": "false", "integral_type": "0", "floating_point_type": "0"}
MARKS_A_TEST = r"Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate"
ASSERTION = r"\b(assert\w*|fail|verify\w*|then|expected|throw)\b"


def _definitions(root: Node) -> Iterator[tuple[str, Node]]:
    for node in outermost(root, lambda node: node.type in METHODS):
        if node.child_by_field_name("body"):
            name = ".".join(filter(None, (field(holder, "name") for holder in [*ancestors(node), node])))
            types = (field(given, "type") for given in members(node.child_by_field_name("parameters")))
            yield f"{name}({', '.join(types)})", node


def _early_return(method: Node) -> Splice | None:
    """Return the edit that makes a method return at once, or None for a constructor, which must set final fields."""
    result = method.child_by_field_name("type")
    return result and at_start_of(body(method), f"if (true) return {ZERO_VALUES.get(result.type, 'null')};")


def _outline(root: Node) -> Outline:
    bindings: dict[str, list[Piece]] = defaultdict(list)
    tests: dict[str, list[Piece]] = defaultdict(list)
    waiting: list[tuple[Node, str, list[Piece]]] = [(node, "", []) for node in members(root) if field(node, "body")]
    for group, prefix, outer in waiting:
        shared = [*outer, piece(ASSERTION, *(node for node in group.children if node != body(group)))]
        own = []
        for node in members(body(group)):
            marks, name = _annotations(node), field(node, "name")
            if any(re.fullmatch(MARKS_A_TEST, mark) for mark in marks) or name.startswith("test"):
                own.append(node)
            elif "Nested" in marks:
                waiting.append((node, f"{prefix}{name}::", shared))
            elif name and not marks and node.type != "constructor_declaration":
                bindings[name].append(piece(ASSERTION, node))
            else:
                shared.append(piece(ASSERTION, node))
        for node in own:
            # `@MethodSource("cases")` names its method as text, and with no name means one of the test's own name.
            tests[prefix + field(node, "name")] += [piece(ASSERTION, node), *shared]
    return assemble(bindings, {**bindings, **tests}, tests=tests.keys())


def _annotations(node: Node) -> list[str]:
    marks = (mark for child in members(node) if child.type == "modifiers" for mark in members(child))
    return [tokens(name)[-1] for mark in marks if (name := mark.child_by_field_name("name"))]


JAVA = Grammar(tree_sitter_java.language, _definitions, _early_return, _outline).language(is_compiled=True)
