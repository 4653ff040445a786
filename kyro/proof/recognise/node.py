"""Find the test and lint commands for npm, pnpm, yarn and bun, in a package or in each package of a workspace."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.evidence import shell
from kyro.domain.model import Json
from kyro.proof.recognise import node_scripts
from kyro.proof.recognise.files import Files, has, strings, table, text
from kyro.proof.recognise.found import Found, reached

MANIFEST = "package.json"
MANIFESTS = r"package\.json|pnpm-workspace\.yaml"
LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    ".yarnrc.yml": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
SHARED_SETTINGS = (
    "npm-shrinkwrap.json",
    ".npmrc",
    "tsconfig*.json",
    "*.config.*",
    ".babelrc*",
    ".eslintrc*",
    ".mocharc*",
)
DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
MANAGERS = ("npm", "pnpm", "yarn", "bun")


def commands(files: Files, folder: Path) -> Iterator[Found]:
    members = _members(files, folder)
    manifests = {place: files.json(place / MANIFEST) for place in (folder, *members)}
    by_name = {str(manifests[member].get("name")): member for member in members}
    manager = _manager(files, folder)

    def uses(package: Path) -> Iterator[Path]:
        manifest = manifests.get(package) or files.json(package / MANIFEST)
        return _local_dependencies(files, package, manifest, by_name)

    def command(kind: str, package: Path) -> Found | None:
        found = _command(files, package, manifests[package], manager, kind)
        shared = _shared_files(folder, manager) if package != folder else []
        return found and found._replace(needs=[*reached(package, uses), *shared])

    own = command("test", folder)
    tests = [found for member in members if (found := command("test", member))]
    if own and not (tests and node_scripts.runs_the_packages(_scripts(manifests[folder]), "test")):
        yield own._replace(leaves_out=[found.folder for found in tests if found.folder not in own.needs])
    yield from tests
    if lint := command("lint", folder):
        yield lint
    else:
        yield from (found for member in members if (found := command("lint", member)))


def _members(files: Files, folder: Path) -> list[Path]:
    listed = files.json(folder / MANIFEST).get("workspaces")
    globs = strings(files.yaml(folder / "pnpm-workspace.yaml").get("packages"))
    return files.members(folder, globs or strings(listed) or strings(table(listed).get("packages")), MANIFEST)


def _manager(files: Files, folder: Path) -> str:
    for place in files.upwards(folder):
        declared = str(files.json(place / MANIFEST).get("packageManager")).partition("@")[0]
        locked = (manager for name, manager in LOCK_FILES.items() if has(place, name))
        if manager := declared if declared in MANAGERS else next(locked, None):
            return manager
    return "npm"


def _shared_files(folder: Path, manager: str) -> list[Path]:
    locks = [name for name, owner in LOCK_FILES.items() if owner == manager]
    return [folder / name for name in (MANIFEST, *locks, *(name for name in SHARED_SETTINGS if any(folder.glob(name))))]


def _local_dependencies(files: Files, package: Path, manifest: Json, by_name: dict[str, Path]) -> Iterator[Path]:
    for name, version in (entry for key in DEPENDENCIES for entry in table(manifest, key).items()):
        alias = re.match(r"(?:workspace|npm):(@?[^@]+)@", str(version))
        if linked := re.fullmatch(r"(?:file:|link:|portal:|workspace:(?=\.))(.+)", str(version)):
            yield from files.inside(package, [linked[1]])
        elif member := by_name.get(alias[1] if alias else name):
            yield member


def _scripts(manifest: Json) -> dict[str, str]:
    return {name: script for name, script in table(manifest, "scripts").items() if isinstance(script, str)}


def _command(files: Files, package: Path, manifest: Json, manager: str, kind: str) -> Found | None:
    scripts = _scripts(manifest)
    if not (chosen := node_scripts.choose(scripts, kind)):
        if kind in scripts and node_scripts.watches(scripts, kind):
            where = files.name(package / MANIFEST)
            files.warn(f"the {kind} script in {where} never ends; name a command that does, with `kyro check add`")
        return None
    name, flag = chosen
    run = "npm test" if (manager, name) == ("npm", "test") else f"{manager} run {name}"
    if flag:
        run += f" -- {flag}" if manager == "npm" else f" {flag}"
    return Found(kind, run, package, lacks=_absent_tool(files, package, scripts, name) if kind == "lint" else None)


def _absent_tool(files: Files, package: Path, scripts: dict[str, str], name: str) -> str | None:
    places = files.upwards(package)
    # Yarn's Plug'n'Play has no node_modules folder, and lists the packages in this file.
    plugged = "".join(text(place / ".pnp.cjs") for place in places).replace('"typescript"', '"tsc"')
    path = os.pathsep.join([*(str(place / "node_modules/.bin") for place in places), *os.get_exec_path()])
    for script in node_scripts.with_those_called(scripts, name):
        for tool in shell.programs_started(script):
            if not ("/" in tool or tool in MANAGERS or f'{tool}"' in plugged or shutil.which(tool, path=path)):
                return tool
    return None
