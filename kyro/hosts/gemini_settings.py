"""Read Gemini CLI's own settings, and find those that keep it from using what Kyro installed. Nothing is written."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kyro.domain.digests import sha256
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.hosts.documents import read_document

SETTINGS = ".gemini/settings.json"
AGENTS = ".gemini/agents/kyro-"
TRUST_VARIABLE = "GEMINI_CLI_TRUST_WORKSPACE"
SWITCHES = {"hooksConfig.enabled": "hooks", "experimental.enableAgents": "subagents"}

# What is wrong, and what to do.
Fault = tuple[str, str]


def user_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def policy_paths() -> list[str]:
    """Return where the user keeps their own rules for tools."""
    paths = _list(_read(user_folder() / "settings.json"), "policyPaths")
    return paths or [str(user_folder() / "policies")]


def faults(root: Path) -> Iterator[Fault]:
    personal = user_folder() / "settings.json"
    # The project's file overrules the user's.
    files = {SETTINGS: read_document(root / SETTINGS, SETTINGS), str(personal): _read(personal)}
    yield from _switched_off(files)
    # A teammate who has never started the client has nothing to set up.
    if not user_folder().is_dir():
        return
    if not _is_trusted(root, files[str(personal)]):
        yield "it does not trust this folder, so it loads nothing of Kyro's", "start gemini here, and trust the folder"
    elif waiting := _unacknowledged(root):
        yield f"it has not enabled {listing(waiting, 3)}", "start gemini here, and choose Acknowledge and Enable"


def _switched_off(files: dict[str, Json]) -> Iterator[Fault]:
    for key, feature in SWITCHES.items():
        deciding = next((name for name in files if _setting(files[name], key) is not None), None)
        if deciding and not _setting(files[deciding], key):
            yield f"its {feature} are switched off", f"remove {key} from {deciding}"
    for name, settings in files.items():
        if any(hook.startswith("kyro hook ") for hook in _list(settings, "hooksConfig.disabled")):
            yield "a hook of Kyro's is switched off", f"remove it from hooksConfig.disabled in {name}"
        if _setting(files[SETTINGS], "mcpServers.kyro"):
            allowed = _list(settings, "mcp.allowed")
            if "kyro" in _list(settings, "mcp.excluded"):
                yield "Kyro's MCP server is excluded", f"remove kyro from mcp.excluded in {name}"
            elif allowed and "kyro" not in allowed:
                yield "Kyro's MCP server is not among those allowed", f"add kyro to mcp.allowed in {name}"


def _is_trusted(root: Path, personal: Json) -> bool:
    if (forced := os.environ.get(TRUST_VARIABLE)) in ("true", "false"):
        return forced == "true"
    if _setting(personal, "security.folderTrust.enabled") is False:
        return True
    rules = _read(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or user_folder() / "trustedFolders.json"))
    folders = {path: Path(path).parent if level == "TRUST_PARENT" else Path(path) for path, level in rules.items()}
    covering = [path for path in rules if root.resolve().is_relative_to(os.path.realpath(folders[path]))]
    return bool(covering) and rules[max(covering, key=len)] != "DO_NOT_TRUST"


def _unacknowledged(root: Path) -> list[str]:
    """The client loads a project's agent only once its user has agreed to that very text."""
    known = _read(user_folder() / "acknowledgments" / "agents.json").get(str(root))
    agreed = known if isinstance(known, dict) else {}
    agents = sorted(root.glob(f"{AGENTS}*.md"))
    return [file.stem for file in agents if agreed.get(file.stem) != sha256(file.read_bytes())]


def _read(file: Path) -> Json:
    return read_document(file, str(file))


def _setting(settings: Any, key: str) -> Any:
    for part in key.split("."):
        settings = settings.get(part) if isinstance(settings, dict) else None
    return settings


def _list(settings: Json, key: str) -> list[str]:
    found = _setting(settings, key)
    return list(map(str, found)) if isinstance(found, list) else []
