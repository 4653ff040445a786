"""Go: its functions, how to make one return at once, and the outline of a test file."""

import re
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Node

from kyro.proof.languages.outline import Outline, Piece, assemble
from kyro.proof.languages.syntax import Grammar, Splice, at_start_of, body, field, members, outermost, piece, text

TEST = r"(Test|Example|Fuzz)(?![a-z]).*"
# A function that is handed `t` may assert.
ASSERTION = r"\. (Error|Fatal|Fail)\w* \(|\b(assert|require|panic)\b|\( t [,)]"
RUN_BY_GO = ("init", "TestMain")


def _definitions(root: Node) -> Iterator[tuple[str, Node]]:
    for node in members(root):
        if node.type in ("function_declaration", "method_declaration") and node.child_by_field_name("body"):
            yield ".".join([*_receiver(node), field(node, "name")]), node


def _receiver(function: Node) -> list[str]:
    given = members(function.child_by_field_name("receiver"))
    return [text(next(outermost(node, lambda part: part.type == "type_identifier"), None)) for node in given]


def _early_return(function: Node) -> Splice:
    result = function.child_by_field_name("result")
    types = [text(result)] if result else []
    if result and result.type == "parameter_list":
        # Named results already hold their zero values.
        types = [field(node, "type") for node in members(result) if not field(node, "name")]
    return at_start_of(body(function), f"if true {{ return {', '.join(f'*new({name})' for name in types)} }};")


def _outline(root: Node) -> Outline:
    bindings: dict[str, list[Piece]] = defaultdict(list)
    loose = re.findall(r"(?m)^//go:build [^\r\n]*", text(root))
    for node in members(root):
        found = piece(ASSERTION, node)
        if (name := field(node, "name")) in RUN_BY_GO:
            loose.append(found.digest)
        elif name.startswith("Example"):
            # Its comment holds the output that it must print.
            bindings[name].append(found._replace(digest=" ".join(text(node).split()), asserts=True))
        elif name:
            bindings[(_receiver(node) or [name])[0]].append(found)
        elif node.type != "import_declaration":
            for spec in outermost(node, lambda inner: inner.type.endswith("_spec")):
                bindings[field(spec, "name")].append(piece(ASSERTION, spec))
    return assemble(bindings, bindings, loose, [name for name in bindings if re.fullmatch(TEST, name)])


GO = Grammar(tree_sitter_go.language, _definitions, _early_return, _outline).language(is_compiled=True)
