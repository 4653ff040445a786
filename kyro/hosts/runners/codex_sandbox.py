"""Settings that confine a Codex worker. Codex reads files through its shell, so the sandbox is the limit."""

from pathlib import Path

from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json
from kyro.hosts import codex_config
from kyro.hosts.codex_config import Layers, merged, table
from kyro.hosts.runners.runner import Job

EVERY_WORKER = {"approval_policy": "never", "agents": {"enabled": False}}
# These act outside the sandbox.
READER = {"web_search": "disabled", "features": {"apps": False, "plugins": False}}


def settings_for(job: Job, folder: Path) -> Json:
    """`--sandbox` would drop the files that the user's permission profile denies, so the worker gets a profile."""
    layers = codex_config.layers(folder)
    settings = merged(*layers.values())
    own = _users_profile(layers, settings)
    # A profile that extends nothing reads only what it lists.
    base = {"extends": ":read-only"} if own["extends"] else {}
    if job.may_edit:
        # Not all of the temporary folder, where other tasks' worktrees are.
        temporary = job.scratch.resolve() / "tmp"
        temporary.mkdir()
        writable = {":workspace_roots": {".": "write", STATE_FOLDER: "write"}, str(temporary): "write"}
        profile = {"filesystem": merged(table(own, "filesystem"), writable), "network": table(own, "network")}
        more = {"shell_environment_policy": {"set": dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))}}
    else:
        profile = {"filesystem": _only_reading(table(own, "filesystem"))}
        more = merged(READER, {"mcp_servers": _switched_off(table(settings, "mcp_servers"))})
    # Codex merges profiles of one name, so no settings file may know this one's.
    name = job.scratch.name
    return EVERY_WORKER | more | {"default_permissions": name, "permissions": {name: base | profile}}


def _users_profile(layers: Layers, settings: Json) -> Json:
    if (choice := codex_config.chosen_sandbox(layers)) and choice.is_profile:
        return codex_config.profile(settings, choice.value)
    has_network = table(settings, "sandbox_workspace_write").get("network_access") is True
    return {"extends": ":workspace", "network": {"enabled": has_network}}


def _only_reading(rules: Json) -> Json:
    return {
        path: _only_reading(access) if isinstance(access, dict) else "read" if access == "write" else access
        for path, access in rules.items()
    }


def _switched_off(servers: Json) -> Json:
    """A worktree may lack the file that declares a server, and Codex refuses one with neither command nor address."""
    return {name: {"enabled": False, "url" if "url" in table(servers, name) else "command": "none"} for name in servers}
