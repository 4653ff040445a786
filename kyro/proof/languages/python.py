"""Python's functions: telling which changed, and replacing their bodies."""

import ast
import tokenize
import warnings
from collections.abc import Collection, Iterator
from importlib.util import decode_source
from io import BytesIO

from kyro.proof.languages.language import Language, Unreadable
from kyro.proof.languages.python_tests import Function, outline

Documented = Function | ast.ClassDef | ast.Module


def parse(source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error)) from None


def parse_bare(source: bytes) -> ast.Module:
    """Parse source without docstrings and the annotations of functions, neither of which changes what it does."""
    tree = parse(source)
    for node in ast.walk(tree):
        if isinstance(node, Documented) and _docstring(node):
            del node.body[0]
        if isinstance(node, Function):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return tree


def functions(source: bytes) -> dict[str, str]:
    tree = parse_bare(source)
    found = {"": ast.dump(tree)}
    for name, node in _definitions(tree):
        if isinstance(node, Function):
            node.name = ""
            # A property's setter has its getter's name.
            found[name] = found.get(name, "") + ast.dump(node)
    return found


def emptied(source: bytes, names: Collection[str]) -> bytes:
    """Put `return` at the start of these functions. The body stays, for generators and tests that read the source."""
    return _starting_with(source, dict.fromkeys(names, "return"))


def with_bodies_of(source: bytes, other: bytes, names: Collection[str]) -> bytes:
    bodies = {
        name: "\n".join(map(ast.unparse, node.body))
        for name, node in _definitions(parse(other))
        if name in names and isinstance(node, Function)
    }
    tree = parse(source)
    for name, node in _definitions(tree):
        if name in bodies and isinstance(node, Function):
            node.body = ast.parse(bodies[name]).body
    return ast.unparse(tree).encode()


def with_tests_of(source: bytes, other: bytes) -> bytes:
    tree, theirs = parse(source), parse(other)
    examples = {name: _docstring(node) for name, node in [("", theirs), *_definitions(theirs)]}
    before = ast.dump(tree)
    for name, node in [("", tree), *_definitions(tree)]:
        own, wanted = _docstring(node), examples.get(name)
        if name in examples and ">>>" in f"{own}{wanted}":
            node.body[: own is not None] = [ast.Expr(ast.Constant(wanted or ""))]
    return source if ast.dump(tree) == before else ast.unparse(tree).encode()


def with_optional_imports(source: bytes) -> bytes:
    tree, statements = parse(source), []
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "__future__":
            for alias in list(node.names):
                node.names = [alias]
                statements.append(f"try: {ast.unparse(node)}\nexcept ImportError: pass")
        else:
            statements.append(ast.unparse(node))
    return "\n".join(statements).encode()


def _docstring(node: Documented) -> str | None:
    return ast.get_docstring(node, clean=False)


def _definitions(holder: ast.AST, prefix: str = "") -> Iterator[tuple[str, Documented]]:
    """Yield each function, class and method with its dotted name. A function inside another is part of that one."""
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, Function | ast.ClassDef):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, Function | ast.expr):
            yield from _definitions(node, prefix)


def _starting_with(source: bytes, statements: dict[str, str]) -> bytes:
    tree, encoding = parse(source), tokenize.detect_encoding(BytesIO(source).readline)[0]
    # The tree counts columns in bytes of UTF-8.
    lines = decode_source(source).encode().split(b"\n")
    wanted = [(node, statements[name].encode()) for name, node in _definitions(tree) if name in statements]
    for node, statement in reversed(wanted):
        body = node.body[_docstring(node) is not None :]
        if body and isinstance(node, Function):
            row = min([body[0].lineno, *(item.lineno for item in getattr(body[0], "decorator_list", []))]) - 1
            before, after = lines[row][: body[0].col_offset], lines[row][body[0].col_offset :]
            lines[row] = before + statement + (b"; " if before.strip() else b"\n" + before) + after
    return b"\n".join(lines).decode().encode(encoding)


PYTHON = Language(
    lambda source: outline(parse_bare(source)),
    functions,
    emptied,
    with_bodies_of,
    with_tests_of,
    with_optional_imports=with_optional_imports,
)
