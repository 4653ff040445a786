"""Where Codex keeps its settings, and what they come to in a folder."""

import os
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json
from kyro.hosts.documents import read_document
from kyro.proof import git

SYSTEM_FILE = Path("/etc/codex/config.toml")
SETTINGS = ".codex/config.toml"
HOOKS = ".codex/hooks.json"
CHOOSING = ("default_permissions", "sandbox_mode")
WRITABLE_ROOTS = ("sandbox_workspace_write", "writable_roots")
# Codex reads a path from the folder of the file that names it.
STATE_ROOT = f"../{STATE_FOLDER}"

Layers = dict[Path, Json]


class Choice(NamedTuple):
    file: Path
    key: str
    value: str

    @property
    def is_profile(self) -> bool:
        return self.key == "default_permissions"


def personal_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"


def layers(folder: Path) -> Layers:
    """Return the settings that Codex loads in this folder, by file. A later one overrules an earlier one."""
    files = [SYSTEM_FILE, personal_file()]
    if is_trusted(folder):
        files += [place / SETTINGS for place in reversed(_up_to_repository(folder))]
    return {file: read_document(file, str(file)) for file in files}


def is_trusted(folder: Path) -> bool:
    projects = table(read_document(personal_file(), str(personal_file())), "projects")
    levels = {Path(path): table(projects, path).get("trust_level") for path in projects}
    top = _up_to_repository(folder)[-1]
    return next(filter(None, map(levels.get, (folder, top, in_main_checkout(top)))), None) == "trusted"


def in_main_checkout(folder: Path) -> Path:
    """A linked worktree has the trust and the hooks of its main checkout."""
    top = _up_to_repository(folder)[-1]
    if (top / ".git").is_file() and (shared := git.line(top, "rev-parse", "--git-common-dir")):
        main = (top / shared).resolve()
        return main.parent / folder.relative_to(top) if main.name == ".git" else folder
    return folder


def _up_to_repository(folder: Path) -> list[Path]:
    places = [folder, *folder.parents]
    return places[: next((index for index, place in enumerate(places) if (place / ".git").exists()), 0) + 1]


def table(settings: Json, *keys: str) -> Json:
    """Return the table at these keys. Codex itself reports one of the wrong shape."""
    for key in keys:
        settings = found if isinstance(found := settings.get(key), dict) else {}
    return settings


def merged(*tables: Json) -> Json:
    whole: Json = {}
    for settings in tables:
        for key, value in settings.items():
            whole[key] = merged(table(whole, key), value) if isinstance(value, dict) else value
    return whole


def chosen_sandbox(found: Layers) -> Choice | None:
    """Return the setting that selects the sandbox, or None for Codex's default."""
    choices = (
        Choice(file, key, str(found[file][key])) for file in reversed(found) for key in CHOOSING if key in found[file]
    )
    return next(choices, None)


def profile(settings: Json, name: str) -> Json:
    """Return a permission profile with all that it inherits, so that `extends` can only name a built-in one."""
    chain: dict[str, Json] = {}
    while name and not name.startswith(":") and name not in chain:
        chain[name] = table(settings, "permissions", name)
        name = str(chain[name].get("extends", ""))
    return merged(*reversed(chain.values())) | {"extends": name if name.startswith(":") else None}
