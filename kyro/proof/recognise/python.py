"""Find the pytest, unittest, Django, ruff and flake8 commands of a project, or of each member of a uv workspace."""

import re
from collections.abc import Iterator
from pathlib import Path

from kyro.proof.recognise import python_environments as environments
from kyro.proof.recognise.files import Files, has, strings, table, text
from kyro.proof.recognise.found import Found, quoted_path, reached

PYPROJECT = "pyproject.toml"
SIGNS = (PYPROJECT, "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt")
MANIFESTS = "|".join(map(re.escape, (*SIGNS, "manage.py")))
TEST_FILES = r"(tests?|test_.*|.*_test)\.py"
LINTERS = {"ruff": ("ruff check .", "ruff.toml", ".ruff.toml"), "flake8": ("flake8", ".flake8")}


def commands(files: Files, folder: Path) -> Iterator[Found]:
    if not has(folder, *SIGNS) and not _is_django(folder) and not _plain_tests(folder):
        return
    members = _members(files, folder)
    # The folder of a manage.py often lies below the one that lists what it needs.
    home = next((place for place in files.upwards(folder) if has(place, *SIGNS)), folder)
    inner = {*files.projects(MANIFESTS, folder), *members}
    tests = files.named(TEST_FILES, folder)
    own = [path for path in (*tests, *_plain_tests(folder)) if inner.isdisjoint(path.parents)]
    by_name = {_name(files, place): place for place in (folder, *members)}

    def found(package: Path, run: str) -> Found:
        needs = reached(package, lambda place: _local_dependencies(files, place, by_name))
        shared = [home / name for name in (*SIGNS, "conftest.py", "uv.lock", "poetry.lock") if has(home, name)]
        return Found("test", run, package, [*needs, *(shared if package != home else [])])

    if members and own:
        # Left to itself, pytest would collect the members' tests too.
        ignored = [member.relative_to(folder).as_posix() for member in members]
        root = found(folder, _test(files, folder, home, members, ignored))
        yield root._replace(leaves_out=[member for member in members if member not in root.needs])
    elif not members and (own or _is_django(folder) or (folder == files.root and not tests)):
        yield found(folder, _test(files, folder, home, members, []))
    for member in members:
        if files.named(TEST_FILES, member):
            yield found(member, _test(files, member, home, members, []))
    if folder == home:
        yield from _lint(files, folder)


def _members(files: Files, folder: Path) -> list[Path]:
    workspace = table(files.toml(folder / PYPROJECT), "tool", "uv", "workspace")
    globs = [*strings(workspace.get("members")), *(f"!{glob}" for glob in strings(workspace.get("exclude")))]
    return files.members(folder, globs, PYPROJECT)


def _name(files: Files, folder: Path) -> str:
    return environments.package_name(str(table(files.toml(folder / PYPROJECT), "project").get("name", "")))


def _local_dependencies(files: Files, folder: Path, by_name: dict[str, Path]) -> list[Path]:
    manifest = files.toml(folder / PYPROJECT)
    sources = [*table(manifest, "tool", "uv", "sources").values(), *environments.poetry_packages(manifest).values()]
    places = files.inside(folder, (table(source).get("path") for source in sources))
    places += [by_name[name] for names in environments.offered(manifest).values() for name in names if name in by_name]
    return places


def _is_django(folder: Path) -> bool:
    return "django" in text(folder / "manage.py").lower()


def _plain_tests(folder: Path) -> list[Path]:
    return sorted(file for pattern in ("tests/test*.py", "test/test*.py", "test_*.py") for file in folder.glob(pattern))


def _settings(*folders: Path) -> str:
    patterns = (*SIGNS, "requirements?*.txt", "requirements/*.txt")
    return "\n".join(text(path) for folder in set(folders) for pattern in patterns for path in folder.glob(pattern))


def _test(files: Files, folder: Path, home: Path, members: list[Path], ignored: list[str]) -> str:
    settings, tests = _settings(folder, home), _plain_tests(folder)
    tool = None
    if _is_django(folder) and not re.search(r"pytest[-_]django|\[(tool[.:])?pytest[^[]*DJANGO_SETTINGS", settings):
        # A test database that an interrupted run left behind would otherwise bring up a question.
        arguments = "manage.py test --noinput"
    elif (
        tests
        and "pytest" not in settings
        and not has(folder, "conftest.py", "tests/conftest.py", "pytest.ini")
        and all("TestCase" in text(path) for path in tests)
    ):
        arguments = f"-m unittest discover -s {tests[0].parent.relative_to(folder)}"
    else:
        tool = "pytest"
        arguments = " ".join(["-m pytest -q", *(f"--ignore={quoted_path(name)}" for name in ignored)])
    return f"{environments.for_tests(files, folder, home, tool, in_workspace=bool(members))} {arguments}"


def _lint(files: Files, folder: Path) -> Iterator[Found]:
    settings = _settings(folder)
    for tool, (command, *own_settings) in LINTERS.items():
        if re.search(rf"\b{tool}\b", settings) or has(folder, *own_settings):
            start = environments.for_linter(files, folder, tool)
            yield Found("lint", f"{start or ''}{command}", folder, lacks=tool if start is None else None)
            return
