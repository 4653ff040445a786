"""Count conventions in Python source, such as naming, imports and error handling."""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterator

from kyro.patterns.files import Source
from kyro.patterns.votes import CLASS_NAMES, FUNCTION_NAMES, Topic, Vote, case_of, naming

CONSTANT_NAMES = naming("constant", "module-level strings and numbers")
RETURN_TYPES = Topic("return-types", "typing", "write functions {} a return annotation", "functions")
OWN_IMPORTS = Topic("own-imports", "imports", "import the project's own modules by {} path", "imports")
IMPORT_PLACE = Topic("import-place", "imports", "import {}", "imports")
CATCHING = Topic("catching", "errors", "catch {}", "handlers")
RAISING = Topic("raising", "errors", "raise {} exception classes", "raises of a class")
CHAINING = Topic("chaining", "errors", "raise from a handler {} `from`", "raises in handlers")
TEST_SHAPE = Topic("test-shape", "testing", "write tests as {}", "tests")
ASSERTIONS = Topic("assertions", "testing", "check results with {}", "assertions")

Function = ast.FunctionDef | ast.AsyncFunctionDef
Enclosing = ast.Module | ast.ClassDef | Function | ast.ExceptHandler


def own_packages(sources: list[Source]) -> set[str]:
    packages = {source.path.parent for source in sources if source.path.name == "__init__.py"}
    outermost = {package.name for package in packages if packages.isdisjoint(package.parents)}
    return outermost - sys.stdlib_module_names


def python_votes(source: Source, content: bytes, packages: set[str]) -> list[Vote] | None:
    """Return a vote for each style choice in a Python file, or None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if source.is_test:
        return [vote for node, within in _statements(module) for vote in _in_tests(node, within)]
    return [vote for node, within in _statements(module) for vote in _in_code(node, within, packages)]


def _statements(module: ast.Module) -> Iterator[tuple[ast.AST, Enclosing]]:
    """Each statement with what encloses it. Leaving expressions out makes this far quicker than `ast.walk`."""
    waiting: list[tuple[ast.AST, Enclosing]] = [(module, module)]
    while waiting:
        node, within = waiting.pop()
        yield node, within
        inner = node if isinstance(node, ast.ClassDef | Function | ast.ExceptHandler) else within
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            waiting += [(child, inner) for child in getattr(node, block, ())]


def _in_code(node: ast.AST, within: Enclosing, packages: set[str]) -> Iterator[Vote]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield Vote(RETURN_TYPES, "with" if node.returns else "without")
            yield Vote(FUNCTION_NAMES, _chosen_case(node.name))
        case ast.ClassDef():
            yield Vote(CLASS_NAMES, case_of(node.name))
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str() | int() | float()))
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.Constant(value=str() | int() | float()))
        ) if isinstance(within, ast.Module):
            yield Vote(CONSTANT_NAMES, _chosen_case(name))
        case ast.Import() | ast.ImportFrom():
            yield from _importing(node, within, packages)
        case ast.ExceptHandler():
            yield Vote(CATCHING, "broadly" if _is_broad(node.type) else "specific exceptions, not `Exception`")
        case ast.Raise(exc=ast.Call(func=raised) | (ast.expr() as raised)):
            name = _last_name(raised)
            if name[:1].isupper():
                yield Vote(RAISING, "built-in" if hasattr(builtins, name) else "project or library")
            if isinstance(within, ast.ExceptHandler) and name != within.name:
                yield Vote(CHAINING, "with" if node.cause else "without")


def _chosen_case(name: str) -> str:
    """Return a name's case style, or "" for one like `__init__`, whose spelling Python fixes."""
    return "" if name.startswith("__") and name.endswith("__") else case_of(name)


def _importing(node: ast.Import | ast.ImportFrom, within: Enclosing, packages: set[str]) -> Iterator[Vote]:
    if not isinstance(within, ast.ExceptHandler | ast.ClassDef):
        yield Vote(IMPORT_PLACE, "at module level" if isinstance(within, ast.Module) else "inside functions")
    module = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
    if isinstance(node, ast.ImportFrom) and node.level:
        yield Vote(OWN_IMPORTS, "relative")
    elif module.split(".")[0] in packages:
        yield Vote(OWN_IMPORTS, "absolute")


def _is_broad(caught: ast.expr | None) -> bool:
    if isinstance(caught, ast.Tuple):
        return any(map(_is_broad, caught.elts))
    return caught is None or _last_name(caught) in ("Exception", "BaseException")


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _in_tests(node: ast.AST, within: Enclosing) -> Iterator[Vote]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if name.startswith("test"):
            if not isinstance(within, Function):
                yield Vote(TEST_SHAPE, "methods of classes" if isinstance(within, ast.ClassDef) else "plain functions")
        case ast.Assert():
            yield Vote(ASSERTIONS, "plain `assert`")
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("self"), name))) if name.startswith("assert"):
            yield Vote(ASSERTIONS, "`self.assert*` methods")
