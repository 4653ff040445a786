"""Find the test and lint commands of a Go module, or of each module that go.work uses."""

import re
from collections.abc import Iterator
from pathlib import Path

from kyro.proof.recognise.files import Files, has, text
from kyro.proof.recognise.found import Found, reached

MANIFESTS = r"go\.(mod|work)"
WORD = r'"([^"\n]*)"|`([^`\n]*)`|//.*|([()]|[^\s()]+)'


def commands(files: Files, folder: Path) -> Iterator[Found]:
    used = files.inside(folder, (words[0] for words in _directives(folder / "go.work", "use")))
    modules = [module for module in dict.fromkeys(used or [folder]) if has(module, "go.mod")]
    by_name = {words[0]: module for module in modules for words in _directives(module / "go.mod", "module")}
    shared = [folder / "go.work", folder / "go.work.sum"] if used else []
    for module in modules:
        needs = [*reached(module, lambda place: _uses(files, place, by_name)), *shared]
        inner = [other for other in modules if module in other.parents and other not in needs]
        yield Found("test", "go test ./...", module, needs, inner)
        yield Found("lint", "go vet ./...", module, needs, inner)


def _uses(files: Files, module: Path, by_name: dict[str, Path]) -> list[Path]:
    replaced = (words[-1] for words in _directives(module / "go.mod", "replace") if words[-1].startswith("."))
    found = files.inside(module, replaced)
    if len(by_name) > 1:
        # In a workspace, one module may import another without requiring it in go.mod.
        inner = {other for other in by_name.values() if module in other.parents}
        sources = (path for path in files.named(r".*\.go", module) if inner.isdisjoint(path.parents))
        mentioned = {name for path in sources for name in re.findall(r'"([\w./~-]+)"', text(path))}
        mentioned |= {words[0] for words in _directives(module / "go.mod", "require")}
        for name in mentioned:
            owners = [owner for owner in by_name if f"{name}/".startswith(f"{owner}/")]
            found += [by_name[max(owners, key=len)]] if owners else []
    return found


def _directives(path: Path, verb: str) -> Iterator[list[str]]:
    """Yield the arguments of each `verb` directive in go.mod or go.work, whether on one line or in a block."""
    block = None
    for line in text(path).splitlines():
        words = [word for groups in re.findall(WORD, line) if (word := "".join(groups))]
        if words[1:2] == ["("]:
            block, words = words[0], words[2:]
        given = [word for word in ([block, *words] if block else words) if word != ")"]
        if given[1:] and given[0] == verb:
            yield given[1:]
        if ")" in words:
            block = None
