"""Work out which files to write or remove to set a workspace up for a set of hosts, such as Claude Code."""

import os
from collections.abc import Collection
from typing import NamedTuple

from kyro.domain.digests import sha256
from kyro.domain.errors import invalid
from kyro.domain.evidence.places import INSTALLED, STATE_FOLDER
from kyro.domain.model import Json
from kyro.hosts import settings
from kyro.hosts.overlays import load_overlays
from kyro.hosts.prompts import agent_names, prompt_files
from kyro.store import jsonfile
from kyro.store.load import parse_checked
from kyro.store.workspace import Workspace, read_if_any

MANIFEST = f"{STATE_FOLDER}/hosts.json"
HOSTS = ("claude", "copilot", "standard")
READS_THE_STANDARD_FILES = ("codex", "opencode", "cursor")
SIGNS = {
    "claude": (".claude", "CLAUDE.md"),
    "copilot": (".github/copilot-instructions.md", ".github/agents", ".github/prompts", ".github/instructions"),
    "standard": ("AGENTS.md", ".codex", ".cursor", ".opencode", "opencode.json"),
}
RUNNING_INSIDE = {"claude": "CLAUDECODE", "copilot": "COPILOT_CLI"}


class Installation(NamedTuple):
    """The files to write (None removes one), and those left alone because the user edited them, by workspace path."""

    changes: dict[str, bytes | None]
    edited: list[str]


def detect(workspace: Workspace) -> list[str]:
    inside = {host for host, variable in RUNNING_INSIDE.items() if os.environ.get(variable)}
    return [host for host in HOSTS if host in inside or any((workspace.root / sign).exists() for sign in SIGNS[host])]


def installed_hosts(workspace: Workspace) -> list[str]:
    return list(_manifest(workspace)["hosts"])


def has_mcp(workspace: Workspace) -> bool:
    return bool(_manifest(workspace).get("mcp"))


def _manifest(workspace: Workspace) -> Json:
    data = read_if_any(workspace.root / MANIFEST)
    return {"hosts": [], "files": {}, "permissions": []} | (
        {} if data is None else parse_checked(data, MANIFEST, "hosts")
    )


def _digest(content: bytes) -> str:
    return sha256(content.replace(b"\r\n", b"\n"))[:16]


def plan_installation(
    workspace: Workspace,
    hosts: Collection[str],
    pre_approved: list[str],
    *,
    mcp: bool | None = None,
    force: bool = False,
) -> Installation:
    """Work out the file changes for these hosts. If `mcp` is None, the MCP server's registration is left as it is."""
    manifest = _manifest(workspace)
    mcp = has_mcp(workspace) if mcp is None else mcp
    texts = prompt_files(hosts, load_overlays(workspace, agent_names()) if hosts else {})
    if "copilot" in hosts:
        texts[settings.COPILOT_HOOKS] = settings.copilot_hooks()
    wanted = {name: text.encode() for name, text in texts.items()}
    # Anyone can commit to the manifest, so it is not trusted to name what may be removed.
    recorded = {
        name: digest for name, digest in manifest["files"].items() if name.startswith(INSTALLED) and ".." not in name
    }

    changes: dict[str, bytes | None] = {}
    edited = []
    for name in sorted(wanted.keys() | recorded.keys()):
        present, content = read_if_any(workspace.root / name), wanted.get(name)
        if present == content or (present and content and _digest(present) == _digest(content)):
            continue
        if present is None or force or _digest(present) == recorded.get(name):
            changes[name] = content
        else:
            edited.append(name)

    granted = _plan_shared_files(workspace, hosts, pre_approved, manifest, changes)
    digests = {name: recorded.get(name) if name in edited else _digest(wanted[name]) for name in sorted(wanted)}
    updated: Json = {"hosts": [host for host in HOSTS if host in hosts], "files": digests, "permissions": granted}
    if mcp or manifest.get("mcp"):
        updated["mcp"] = mcp
        current = _read_object(workspace, settings.MCP_SERVERS)
        if (merged := settings.mcp_servers(current, wanted=mcp, force=force)) != current:
            changes[settings.MCP_SERVERS] = jsonfile.encode(merged) if merged else None
    if manifest | updated != manifest:
        changes[MANIFEST] = jsonfile.encode(manifest | updated) if hosts or mcp else None
    return Installation(changes, edited)


def _plan_shared_files(
    workspace: Workspace,
    hosts: Collection[str],
    pre_approved: list[str],
    manifest: Json,
    changes: dict[str, bytes | None],
) -> list[str]:
    """Add the edits of AGENTS.md and Claude's settings to `changes`. Return the permissions that Kyro has granted."""
    concerned = {*hosts, *manifest["hosts"]}
    if "standard" in concerned:
        text = read_if_any(workspace.root / "AGENTS.md") or b""
        if (updated := settings.agents_file(text, wanted="standard" in hosts)) != text:
            changes["AGENTS.md"] = updated or None
    if "claude" not in concerned:
        return []
    current = _read_object(workspace, settings.CLAUDE_SETTINGS)
    merged, granted = settings.claude_settings(current, manifest["permissions"], pre_approved, wanted="claude" in hosts)
    if merged != current:
        changes[settings.CLAUDE_SETTINGS] = jsonfile.encode(merged) if merged else None
    return granted


def _read_object(workspace: Workspace, name: str) -> Json:
    remedy = "correct it, then try again"
    current = jsonfile.parse((read_if_any(workspace.root / name) or b"").strip() or b"{}", name, remedy)
    if not isinstance(current, dict):
        raise invalid(f"{name} must hold one JSON object", remedy)
    return current


def outdated_files(workspace: Workspace, pre_approved: list[str]) -> list[str]:
    """List the files that `kyro sync` would change."""
    return list(plan_installation(workspace, installed_hosts(workspace), pre_approved).changes)
