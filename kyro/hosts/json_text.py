"""Make one edit in the text of a JSON file, which may have comments, and leave every other byte as it is."""

import json
import re

import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node

from kyro.hosts.documents import Edit, Keys


def apply(text: bytes, edit: Edit) -> bytes:
    action, keys, key, value = edit
    # In brackets, JSON with comments and trailing commas is a JavaScript expression.
    source = b"(" + text + b"\n)"
    holder = _holder(source, keys)
    if action == "add":
        source = _add(source, holder, key, value)
    elif action == "delete":
        source = _delete(source, holder, _member(holder, key))
    else:
        old = _value(_member(holder, key))
        source = source[: old.start_byte] + json.dumps(value, ensure_ascii=False).encode() + source[old.end_byte :]
    return source[1:-2]


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _member(holder: Node, key: str | int) -> Node:
    members = _members(holder)
    if isinstance(key, int):
        return members[key]
    return next(pair for pair in members if json.loads(pair.children[0].text or b"") == key)


def _value(member: Node) -> Node:
    return _members(member)[-1] if member.type == "pair" else member


def _holder(source: bytes, keys: Keys) -> Node:
    node = tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language())).parse(source).root_node
    while node.type != "object":
        node = _members(node)[0]
    for key in keys:
        node = _value(_member(node, key))
    return node


def _comma_after(holder: Node, member: Node) -> Node | None:
    return next((child for child in holder.children if child.type == "," and child.start_byte >= member.end_byte), None)


def _indent(source: bytes, node: Node) -> bytes:
    line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    return line[: len(line) - len(line.lstrip(b" \t"))]


def _add(source: bytes, holder: Node, key: str | None, value: object) -> bytes:
    members, newline = _members(holder), _newline(source)
    last, end = members[-1] if members else None, holder.children[-2].end_byte
    label = b"" if key is None else json.dumps(key).encode() + b": "
    is_one_line = holder.start_point.row == holder.end_point.row
    if last and is_one_line:
        added = b" " + label + json.dumps(value, ensure_ascii=False).encode()
    else:
        step = found[1] if (found := re.search(rb'\n([ \t]+)"', source)) else b"  "
        indent = newline + (_indent(source, last) if last else _indent(source, holder) + step)
        added = (
            indent + label + json.dumps(value, indent=step.decode(), ensure_ascii=False).encode().replace(b"\n", indent)
        )
        added += newline + _indent(source, holder) if is_one_line else b""
    if last is None:
        return source[:end] + added + source[end:]
    if _comma_after(holder, last):
        # The file ends its lists with a comma, so the new member does too.
        return source[:end] + added + b"," + source[end:]
    return source[: last.end_byte] + b"," + source[last.end_byte : end] + added + source[end:]


def _delete(source: bytes, holder: Node, member: Node) -> bytes:
    comments = b"".join(comment + _newline(source) + _indent(source, member) for comment in _comments_in(member))
    if holder.named_child_count == 1 and not comments:
        return source[: holder.start_byte + 1] + source[holder.end_byte - 1 :]
    earlier = [child for child in holder.children if child.end_byte <= member.start_byte]
    comma = _comma_after(holder, member) or next((child for child in reversed(earlier) if child.type == ","), None)
    # The line break before the member goes with it, unless that break is all that ends a comment.
    rest_of_line = source[member.end_byte :].partition(b"\n")[0]
    is_needed = earlier[-1].type == "comment" and rest_of_line.strip(b", \t\r")
    start = member.start_byte if is_needed or comments else len(source[: member.start_byte].rstrip())
    spans = [(start, member.end_byte, comments), *([(comma.start_byte, comma.end_byte, b"")] if comma else [])]
    for first, last, text in sorted(spans, reverse=True):
        source = source[:first] + text + source[last:]
    return source


def _comments_in(node: Node) -> list[bytes]:
    if node.type == "comment":
        return [(node.text or b"").rstrip()]
    return [comment for child in node.children for comment in _comments_in(child)]


def _newline(source: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in source else b"\n"
