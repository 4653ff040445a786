"""The checks to propose: each project in the repository, its commands, and the paths that they apply to."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence.checks import command_problem
from kyro.domain.model import Check
from kyro.domain.text import repeated, slug, unique
from kyro.proof.recognise import dotnet, go, java, node, python, rust
from kyro.proof.recognise.files import Files
from kyro.proof.recognise.found import Found, quoted, quoted_path

ECOSYSTEMS = {
    "python": (python.MANIFESTS, python.commands),
    "node": (node.MANIFESTS, node.commands),
    "rust": (rust.MANIFESTS, rust.commands),
    "go": (go.MANIFESTS, go.commands),
    "maven": (java.MAVEN_MANIFESTS, java.maven_commands),
    "gradle": (java.GRADLE_MANIFESTS, java.gradle_commands),
    "dotnet": (dotnet.MANIFESTS, dotnet.commands),
}
OCCASIONS = {"test": ["task", "close"], "lint": ["task", "commit"]}


class Proposals(NamedTuple):
    checks: list[Check]
    warnings: list[str]

    @property
    def tests(self) -> list[Check]:
        return [check for check in self.checks if check["id"].endswith("test")]


def propose(root: Path) -> Proposals:
    files = Files(root)
    found = [(ecosystem, one) for ecosystem in ECOSYSTEMS for one in _found(files, ecosystem)]
    checks = []
    for check_id, (_, one) in zip(_ids(files, found), found, strict=True):
        check = _check(files, check_id, one)
        if one.lacks:
            files.warn(f"{check_id} is left out, as {one.lacks} is not installed. Once it is: {add_command(check)}")
        elif not command_problem(check["run"]):
            checks.append(check)
    return Proposals(checks, files.warnings)


def add_command(check: Check) -> str:
    run = quoted(check["run"]) if re.search(r'["$`\\!]', check["run"]) else f'"{check["run"]}"'
    paths = "".join(f" --path {quoted(path)}" for path in check.get("paths", []))
    return f"kyro check add {check['id']} --run {run} --on {','.join(check['on'])}{paths}"


def _found(files: Files, ecosystem: str) -> Iterator[Found]:
    """Yield an ecosystem's commands from the top folder down, skipping folders that an outer project's tests cover."""
    manifests, commands = ECOSYSTEMS[ecosystem]
    covered: dict[str, set[Path]] = {kind: set() for kind in OCCASIONS}
    for folder in [files.root, *files.projects(manifests, files.root)]:
        # `./...` stops at the edge of a Go module.
        covering = [folder] if ecosystem == "go" else files.upwards(folder)
        kinds = [kind for kind, folders in covered.items() if folders.isdisjoint(covering)]
        for one in commands(files, folder) if "test" in kinds else ():
            if one.kind in kinds:
                covered[one.kind] |= {folder, one.folder}
                yield one


def _ids(files: Files, found: list[tuple[str, Found]]) -> list[str]:
    """Make each check's id: `test` or `lint`, after as much of its folder and ecosystem as makes it unique."""
    alike = repeated(slug(folder.name) for folder in {one.folder for _, one in found} - {files.root})
    ids: list[str] = []
    for ecosystem, one in found:
        parts = []
        if one.folder != files.root:
            name = files.name(one.folder) if slug(one.folder.name) in alike else one.folder.name
            parts.append(slug(name, fallback="package"))
        if any(other.folder == one.folder and its != ecosystem for its, other in found):
            parts.append(ecosystem)
        choices = ("-".join([*parts, *([str(n)] if n > 1 else []), one.kind]) for n in range(1, len(found) + 2))
        ids.append(next(choice for choice in choices if choice not in ids))
    return ids


def _check(files: Files, check_id: str, found: Found) -> Check:
    is_root = found.folder == files.root
    run = found.run if is_root else f"cd {quoted_path(files.name(found.folder))} && {found.run}"
    check: Check = {"id": check_id, "run": run, "on": list(OCCASIONS[found.kind])}
    places = [found.folder, *found.needs]
    paths = ["*"] if files.root in places else unique(_pattern(files, path) for path in places)
    paths += [f"!{_pattern(files, folder)}/**" for folder in found.leaves_out]
    if paths != ["*"]:
        check["paths"] = paths
    return check


def _pattern(files: Files, path: Path) -> str:
    return "/" + re.sub(r"[\[\]?\\]| $", r"\\\g<0>", files.name(path))
