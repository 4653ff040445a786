"""JavaScript and TypeScript: their functions, and how to make one return at once."""

from collections.abc import Iterator
from functools import partial

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from kyro.proof.languages.javascript_tests import FUNCTIONS, outline
from kyro.proof.languages.syntax import Grammar, Splice, ancestors, at_start_of, body, field, members, outermost, text

# TypeScript does not know that this is true, so it still checks the rest of the body as it did.
ALWAYS = "[].length === 0"


def _definitions(root: Node) -> Iterator[tuple[str, Node]]:
    for node in outermost(root, lambda node: node.is_named and node.type in FUNCTIONS and not _wraps_a_module(node)):
        yield ".".join(filter(None, map(_label, [*ancestors(node), node]))) or "default", node


def _wraps_a_module(function: Node) -> bool:
    """Return whether the function is called where it is defined, as in `(function () { ... })()`."""
    holder = function.parent.parent if function.parent and function.parent.type == "parenthesized_expression" else None
    return holder is not None and holder.type == "call_expression"


def _label(node: Node) -> str:
    """Return this node's part of a function's name. A callback is named by its call, as in `app.get("/cart")`."""
    if node.type == "call_expression":
        callee, given = node.child_by_field_name("function"), members(node.child_by_field_name("arguments"))
        first = text(given[0]) if given and given[0].type == "string" else ""
        name = field(node, "function")
        return f"{name}({first})" if callee and "(" not in name else ""
    return next(filter(None, (field(node, name) for name in ("name", "key", "property", "left"))), "")


def _early_return(nothing: str, function: Node) -> Splice:
    block = body(function)
    if block.type != "statement_block":
        return Splice(block.start_byte, block.end_byte, f"{ALWAYS} ? {nothing} : ({text(block)})")
    if field(function, "name") != "constructor" and all(child.type != "set" for child in function.children):
        return at_start_of(block, f"if ({ALWAYS}) return {nothing};")
    # A constructor that returns before it has called `super` throws.
    calls = [statement for statement in members(block) if text(statement).startswith("super(")]
    leave = f"; if ({ALWAYS}) return;"
    return Splice(calls[0].end_byte, calls[0].end_byte, leave) if calls else at_start_of(block, leave)


_typed_return = partial(_early_return, "undefined as never")
JAVASCRIPT = Grammar(
    tree_sitter_javascript.language, _definitions, partial(_early_return, "undefined"), outline
).language()
TYPESCRIPT = Grammar(tree_sitter_typescript.language_typescript, _definitions, _typed_return, outline).language()
TSX = Grammar(tree_sitter_typescript.language_tsx, _definitions, _typed_return, outline).language()
