"""The outline of a test file for pytest or unittest."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from kyro.domain.digests import sha256
from kyro.proof.languages.outline import Outline, Piece, assemble

Function = ast.FunctionDef | ast.AsyncFunctionDef
# Names that a runner acts on although no test mentions them.
RUNNER_NAMES = r"pytest(mark|_\w+)|collect_ignore\w*|load_tests|(setup|teardown)_?(module|function)?|__test__"
ASSERTING_CALL = r"assert|raises|warns|deprecated_call|fail|expect|check|verify|snapshot|match"


def outline(tree: ast.Module) -> Outline:
    bindings: dict[str, list[Piece]] = defaultdict(list)
    classes: dict[str, list[Piece]] = {}
    loose = []
    for statement in tree.body:
        named = list(_bound(statement))
        for name, node in named:
            bindings[name].append(_piece(node))
        if isinstance(statement, ast.ClassDef):
            classes |= _members(statement, statement.name, [])
        if _is_loose(statement, [name for name, _ in named]):
            loose.append(ast.dump(statement))
    parts = {**bindings, **classes}
    return assemble(bindings, parts, loose, [name for name in parts if name.rpartition("::")[2].startswith("test")])


def _piece(node: ast.AST) -> Piece:
    inside = list(ast.walk(node))
    # A fixture is used through a parameter, or by its name as text.
    names = {getattr(part, field, "") or "" for part in inside for field in ("id", "arg")}
    names |= {part.value for part in inside if isinstance(part, ast.Constant) and isinstance(part.value, str)}
    return Piece(sha256(ast.dump(node).encode()), names, any(map(_is_assertion, inside)))


def _members(group: ast.ClassDef, name: str, outer: list[Piece]) -> dict[str, list[Piece]]:
    """Map each test method to its own code and its class's shared code, and the class's name to the shared code."""
    tests = [node for node in group.body if isinstance(node, Function) and node.name.startswith("test")]
    inner = [node for node in group.body if isinstance(node, ast.ClassDef) and node.name.startswith("Test")]
    rest = [node for node in group.body if node not in tests and node not in inner]
    shared = [*map(_piece, [*group.bases, *group.keywords, *group.decorator_list, *rest]), *outer]
    found = {name: shared} | {f"{name}::{test.name}": [_piece(test), *shared] for test in tests}
    for nested in inner:
        found |= _members(nested, f"{name}::{nested.name}", shared)
    return found


def _bound(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(statement, Function | ast.ClassDef):
        yield statement.name, statement
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        # One by one, so that importing a further name changes nothing for the tests that use the others.
        for alias in statement.names:
            origin = f"{getattr(statement, 'module', '')} {getattr(statement, 'level', 0)} {alias.name}"
            yield alias.asname or alias.name.partition(".")[0], ast.Constant(origin.encode())
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if all(isinstance(target, ast.Name) for target in targets):
            yield from ((target.id, statement) for target in targets if isinstance(target, ast.Name))


def _is_loose(statement: ast.stmt, names: list[str]) -> bool:
    if isinstance(statement, ast.If) and "__main__" in ast.dump(statement.test):
        return False
    decorators = "".join(map(ast.dump, getattr(statement, "decorator_list", [])))
    is_for_the_runner = any(name == "*" or re.fullmatch(RUNNER_NAMES, name, re.IGNORECASE) for name in names)
    return not names or is_for_the_runner or "autouse" in decorators


def _is_assertion(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        is_trivial = bool(node.args) and all(isinstance(given, ast.Constant) for given in node.args)
        return bool(re.search(ASSERTING_CALL, name, re.IGNORECASE)) and not (is_trivial and name.startswith("assert"))
    return isinstance(node, ast.Raise) or (isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant))
