"""Python's test files, taken apart so that Kyro can tell which tests a change touched."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from kyro.domain.digests import sha256
from kyro.proof.languages.language import Outline
from kyro.proof.languages.python import Function, parse_bare

# Names that a runner acts on although no test mentions them.
RUNNER_NAMES = r"pytest(mark|_\w+)|collect_ignore\w*|load_tests|(setup|teardown)_?(module|function)?|__test__"
ASSERTING_CALL = r"assert|raises|warns|deprecated_call|fail|expect|check|verify|snapshot|match"


def outline(source: bytes) -> Outline:
    tree = parse_bare(source)
    bindings: dict[str, list[ast.AST]] = defaultdict(list)
    loose = []
    for statement in tree.body:
        named = list(_bound(statement))
        for name, node in named:
            bindings[name].append(node)
        if _is_loose(statement, [name for name, _ in named]):
            loose.append(ast.dump(statement))
    file = _File(bindings)
    own = {name: nodes for name, nodes in bindings.items() if not isinstance(nodes[-1], ast.ClassDef)}
    for name, nodes in bindings.items():
        if isinstance(nodes[-1], ast.ClassDef):
            own |= _members(nodes[-1], name, file)
    without_assertion = {name for name, nodes in own.items() if not any(map(file.asserts, file.with_used(nodes)))}
    return Outline({name: file.digest(nodes) for name, nodes in own.items()}, loose, without_assertion)


class _File:
    """The file's top-level names. Each node is looked into once, however many tests use it."""

    def __init__(self, bindings: dict[str, list[ast.AST]]) -> None:
        self.bindings = bindings
        self._facts: dict[ast.AST, tuple[str, set[str], bool]] = {}

    def _look(self, node: ast.AST) -> tuple[str, set[str], bool]:
        if node not in self._facts:
            inside = list(ast.walk(node))
            # A fixture is used through a parameter, or by its name as text.
            names = {getattr(part, field, None) for part in inside for field in ("id", "arg")}
            names |= {part.value for part in inside if isinstance(part, ast.Constant) and isinstance(part.value, str)}
            used = {name for name in self.bindings.keys() & names if name}
            self._facts[node] = sha256(ast.dump(node).encode()), used, any(map(_is_assertion, inside))
        return self._facts[node]

    def asserts(self, node: ast.AST) -> bool:
        return self._look(node)[2]

    def with_used(self, nodes: list[ast.AST]) -> list[ast.AST]:
        found, seen = list(nodes), set[str]()
        for node in found:
            for name in sorted(self._look(node)[1] - seen):
                seen.add(name)
                found += self.bindings[name]
        return found

    def digest(self, nodes: list[ast.AST]) -> str:
        return sha256("".join(self._look(node)[0] for node in self.with_used(nodes)).encode())


def _members(group: ast.ClassDef, name: str, file: _File) -> dict[str, list[ast.AST]]:
    """Each test method with what its class shares among them, and under the class's own name that shared part."""
    tests = [node for node in group.body if isinstance(node, Function) and node.name.startswith("test")]
    inner = [node for node in group.body if isinstance(node, ast.ClassDef) and node.name.startswith("Test")]
    rest = [node for node in group.body if node not in tests and node not in inner]
    shared: list[ast.AST] = [ast.Pass(), *group.bases, *group.keywords, *group.decorator_list, *rest]
    found = {name: shared} | {f"{name}::{test.name}": [test, *shared] for test in tests}
    for nested in inner:
        found |= {key: [*nodes, *shared] for key, nodes in _members(nested, f"{name}::{nested.name}", file).items()}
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
