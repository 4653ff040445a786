"""Find the test commands of a .NET solution or, without one, of each test project."""

import re
from collections.abc import Iterator
from pathlib import Path

from kyro.proof.recognise.files import NOT_OURS, Files, text
from kyro.proof.recognise.found import Found, quoted_path, reached

SOLUTIONS, PROJECTS = r".*\.slnx?", r".*\.(cs|fs|vb)proj"
MANIFESTS = f"{SOLUTIONS}|{PROJECTS}"
IS_FOR_TESTS = r"(?i)Microsoft\.NET\.Test\.Sdk|<IsTestProject>\s*true|MSTest|xunit|[\"']NUnit|[\"']TUnit"
REFERENCE = r"""<ProjectReference\b[^>]*?\bInclude\s*=\s*["']([^"']+)"""
SHARED_SETTINGS = ("Directory.*.props", "Directory.*.targets", "global.json")


def commands(files: Files, folder: Path) -> Iterator[Found]:
    solutions = files.named(SOLUTIONS, folder)
    if here := [path for path in solutions if path.parent == folder]:
        # The shortest name is usually the whole product, and the longer ones its parts.
        solution = min(here, key=lambda path: (len(path.stem), path.name))
        listed = files.inside(folder, re.findall(r'"([^"\n]+\.(?:cs|fs|vb)proj)"', text(solution)))
        outside = [project.parent for project in listed if not project.is_relative_to(folder)]
        yield Found("test", _command(files, solution, "--solution"), folder, [*outside, *_shared(files, folder)])
    elif not files.named(SOLUTIONS, files.root):
        for project in files.named(PROJECTS, folder):
            if re.search(IS_FOR_TESTS, text(project)) and not re.search(NOT_OURS, _outside_tests(files, project)):
                used = reached(project, lambda path: files.inside(path.parent, re.findall(REFERENCE, text(path))))
                needs = [*(path.parent for path in used), *_shared(files, project.parent)]
                yield Found("test", _command(files, project, "--project"), project.parent, needs)


def _outside_tests(files: Files, project: Path) -> str:
    """Return a project's path without `test` and `tests` folders, which in .NET hold the suite and not fixtures."""
    return re.sub(r"(?i)(^|/)tests?(?=/)", "", files.name(project))


def _command(files: Files, target: Path, flag: str) -> str:
    """Build the `dotnet test` command. It names the target if its folder has several, with a flag for newer runners."""
    if [path for path in files.named(MANIFESTS, target.parent) if path.parent == target.parent] == [target]:
        return "dotnet test"
    settings = (text(place / "global.json") for place in files.upwards(target.parent))
    is_newer = "Microsoft.Testing.Platform" in next(filter(None, settings), "")
    return f"dotnet test {f'{flag} ' if is_newer else ''}{quoted_path(target.name)}"


def _shared(files: Files, folder: Path) -> list[Path]:
    return [place / name for place in files.upwards(folder)[1:] for name in SHARED_SETTINGS if any(place.glob(name))]
