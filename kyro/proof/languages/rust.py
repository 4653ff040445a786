"""Rust: its functions, and how to make one return at once."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from kyro.proof.languages import rust_tests
from kyro.proof.languages.syntax import Grammar, Splice, at_start_of, body, field, members, text

HAVE_A_DEFAULT = (
    r"[iu](8|16|32|64|128|size)|f32|f64|bool|char|String|PathBuf|Duration|Option|Vec|VecDeque|(Hash|BTree)(Map|Set)"
)
DEFAULT = "Default::default()"


def _definitions(root: Node, prefix: str = "") -> Iterator[tuple[str, Node]]:
    for item in rust_tests.items(root):
        if item.is_for_tests or not item.node.child_by_field_name("body"):
            continue
        if item.node.type == "function_item":
            yield prefix + item.name, item.node
        elif item.node.type in ("impl_item", "mod_item", "trait_item"):
            yield from _definitions(body(item.node), f"{prefix}{item.name}::")


def _early_return(function: Node) -> Splice | None:
    """Return the edit that makes a function return at once, or None for a `const fn` or a type with no known value."""
    value = _zero_value(function.child_by_field_name("return_type"))
    if value is None or any(node.type == "function_modifiers" and "const" in text(node) for node in members(function)):
        return None
    return at_start_of(body(function), f"if true {{ return {value}; }}")


def _zero_value(kind: Node | None) -> str | None:
    """Return Rust code for a default value of the type, or None if it may have none, as the project's own types may."""
    if kind is None or kind.type == "unit_type":
        return "()"
    if kind.type == "reference_type":
        return DEFAULT if re.fullmatch(r"str|\[[^;]*\]", field(kind, "type")) else None
    if kind.type == "tuple_type":
        values = [_zero_value(part) for part in members(kind)]
        return None if None in values else f"({''.join(f'{value},' for value in values)})"
    name = (field(kind, "type") if kind.type == "generic_type" else text(kind)).rpartition("::")[2]
    if name == "Result":
        value = _zero_value(next(iter(members(kind.child_by_field_name("type_arguments"))), None))
        return value and f"Ok({value})"
    return DEFAULT if re.fullmatch(HAVE_A_DEFAULT, name) else None


def _code(root: Node) -> list[Node]:
    return [node for item in rust_tests.items(root) if not item.is_for_tests for node in item.nodes]


def _with_tests_of(source: bytes, other: bytes) -> bytes:
    return rust_tests.with_tests_of(source, GRAMMAR.parse(source), GRAMMAR.parse(other))


GRAMMAR = Grammar(tree_sitter_rust.language, _definitions, _early_return, rust_tests.outline, _code)
RUST = GRAMMAR.language(is_compiled=True)._replace(with_tests_of=_with_tests_of)
