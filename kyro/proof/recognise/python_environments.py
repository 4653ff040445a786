"""How to start a project's Python so that it has the tool that a check needs: uv, Poetry, or a virtual environment."""

import os
import re
import shutil
import sys
from pathlib import Path

from kyro.domain.model import Json
from kyro.domain.text import unique
from kyro.proof.recognise.files import Files, has, strings, table, text
from kyro.proof.recognise.found import quoted

BY_DEFAULT = ""
FOR_TESTS = r"--(group|extra)=(tests?|testing)"

# The packages that each option of `uv run` brings.
Offered = dict[str, set[str]]


def for_tests(files: Files, folder: Path, home: Path, tool: str | None, *, in_workspace: bool) -> str:
    """Return the command that starts Python for the tests. `home` is the folder that defines the environment."""
    manifest = files.toml(home / "pyproject.toml")
    if not _uses_uv(home, manifest):
        return "poetry run python" if _uses_poetry(home, manifest) else _interpreter(files, folder)
    choices = offered(manifest)
    for option, names in offered(files.toml(folder / "pyproject.toml")).items():
        choices.setdefault(option, set()).update(names)
    options = [option for option in choices if re.fullmatch(FOR_TESTS, option)][:1]
    if tool:
        # A plugin such as pytest-cov brings pytest with it.
        bringing = [option for option, names in choices.items() if any(n.split("-")[0] == tool for n in names)]
        if bringing and not {BY_DEFAULT, *options}.intersection(bringing):
            options.append(bringing[0])
        elif not bringing and f'name = "{tool}"' not in text(home / "uv.lock"):
            options.append(f"--with={tool}")
    return _uv_run([*(["--all-packages"] if in_workspace else []), *options])


def for_linter(files: Files, folder: Path, tool: str) -> str | None:
    """Return the text that goes before a linter's name to run it, or None if the project does not have the linter."""
    manifest = files.toml(folder / "pyproject.toml")
    if _uses_uv(folder, manifest):
        if options := [option for option, names in offered(manifest).items() if tool in names]:
            return f"{_uv_run(options[:1])} -m "
    elif _uses_poetry(folder, manifest):
        if tool in {*map(package_name, poetry_packages(manifest)), *offered(manifest)[BY_DEFAULT]}:
            return "poetry run python -m "
    else:
        python = _interpreter(files, folder)
        place = _virtual_python(files, folder) or shutil.which(python)
        if place and has(Path(place).parent, tool, f"{tool}.exe", f"Scripts/{tool}.exe"):
            return f"{python} -m "
    return "" if shutil.which(tool) else None


def package_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def offered(manifest: Json) -> Offered:
    """Map each option of `uv run` to the packages that it installs: the defaults, then groups, then extras, by size."""
    uv, groups = table(manifest, "tool", "uv"), table(manifest, "dependency-groups")
    chosen = uv.get("default-groups", ["dev"])
    defaults = list(groups) if chosen == "all" else strings(chosen)
    always = [*strings(table(manifest, "project").get("dependencies")), *strings(uv.get("dev-dependencies"))]
    always += [requirement for name in defaults for requirement in _group(groups, name)]
    found = {BY_DEFAULT: set(map(package_name, always))}
    optional = {
        "group": {name: _group(groups, name) for name in groups if name not in defaults},
        "extra": {name: strings(given) for name, given in table(manifest, "project", "optional-dependencies").items()},
    }
    for flag, lists in optional.items():
        for name, requirements in sorted(lists.items(), key=lambda entry: len(entry[1])):
            found[f"--{flag}={name}"] = set(map(package_name, requirements))
    return found


def poetry_packages(manifest: Json) -> Json:
    """Return the packages that a plain `poetry install` installs."""
    poetry = table(manifest, "tool", "poetry")
    groups = [poetry, *(group for group in table(poetry, "group").values() if not table(group).get("optional"))]
    packages = {name: source for group in groups for name, source in table(group, "dependencies").items()}
    return packages | table(poetry, "dev-dependencies")


def _group(groups: Json, name: str) -> list[str]:
    names, requirements = [name], []
    for entries in (groups.get(one) for one in names):
        requirements += strings(entries)
        included = [table(entry).get("include-group") for entry in entries] if isinstance(entries, list) else []
        names += [other for other in unique(strings(included)) if other not in names]
    return requirements


def _uses_uv(folder: Path, manifest: Json) -> bool:
    return has(folder, "uv.lock") or bool(table(manifest, "tool", "uv", "workspace"))


def _uses_poetry(folder: Path, manifest: Json) -> bool:
    # Poetry is also a build backend for projects that are worked on in a plain virtual environment.
    return has(folder, "poetry.lock") or (bool(table(manifest, "tool", "poetry")) and not has(folder, ".venv"))


def _uv_run(options: list[str]) -> str:
    return " ".join(["uv run", *(quoted(option) for option in options if option), "python"])


def _virtual_python(files: Files, folder: Path) -> Path | None:
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    places = (place / name for place in files.upwards(folder) for name in (".venv", "venv"))
    return next((place / program for place in places if has(place, program)), None)


def _interpreter(files: Files, folder: Path) -> str:
    if python := _virtual_python(files, folder):
        return os.path.relpath(python, folder)
    return "python" if sys.platform == "win32" else "python3"
