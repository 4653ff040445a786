"""Work out which files to write or remove to set a workspace up for a set of hosts, such as Claude Code."""

import os
from collections.abc import Collection
from typing import NamedTuple

from kyro.domain.digests import sha256
from kyro.domain.evidence.places import INSTALLED, STATE_FOLDER
from kyro.domain.model import Json
from kyro.hosts import documents, settings
from kyro.hosts.host import Entry, Host
from kyro.hosts.known import HOSTS
from kyro.hosts.overlays import load_overlays
from kyro.hosts.prompts import agent_names, prompt_files
from kyro.store import jsonfile
from kyro.store.load import parse_checked
from kyro.store.workspace import Workspace, read_if_any

MANIFEST = f"{STATE_FOLDER}/hosts.json"
# Claude Code and Copilot read this file, and it is the form that other MCP clients know.
MCP_SERVER = Entry(
    ".mcp.json", ("mcpServers", "kyro"), {"type": "stdio", "command": "kyro", "args": ["mcp", "serve"]}, True
)


class Installation(NamedTuple):
    """The files to write (None removes one), and those left alone because the user edited them, by workspace path."""

    changes: dict[str, bytes | None]
    edited: list[str]


def detect(workspace: Workspace) -> list[str]:
    def is_used(host: Host) -> bool:
        is_inside = host.variable and os.environ.get(host.variable)
        return bool(is_inside or any((workspace.root / sign).exists() for sign in host.signs))

    return [name for name, host in HOSTS.items() if is_used(host)]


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
    texts |= {path: text for name in hosts for path, text in HOSTS[name].files.items()}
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

    changes |= _plan_instructions(workspace, hosts, manifest)
    granted, edits = _plan_settings(workspace, hosts, pre_approved, manifest, mcp=mcp, force=force)
    changes |= edits
    digests = {name: recorded.get(name) if name in edited else _digest(wanted[name]) for name in sorted(wanted)}
    updated: Json = {"hosts": [host for host in HOSTS if host in hosts], "files": digests, "permissions": granted}
    if mcp or manifest.get("mcp"):
        updated["mcp"] = mcp
    if manifest | updated != manifest:
        changes[MANIFEST] = jsonfile.encode(manifest | updated) if hosts or mcp else None
    return Installation(changes, edited)


def _plan_instructions(workspace: Workspace, hosts: Collection[str], manifest: Json) -> dict[str, bytes | None]:
    wanted, changes = {HOSTS[name].instructions for name in hosts}, {}
    for file in filter(None, wanted | {HOSTS[name].instructions for name in manifest["hosts"]}):
        text = read_if_any(workspace.root / file) or b""
        if (updated := settings.with_instructions(text, wanted=file in wanted)) != text:
            changes[file] = updated or None
    return dict(sorted(changes.items()))


def _plan_settings(
    workspace: Workspace, hosts: Collection[str], pre_approved: list[str], manifest: Json, *, mcp: bool, force: bool
) -> tuple[list[str], dict[str, bytes | None]]:
    """Return the permissions that Kyro grants, and the new content of each settings file that changes."""
    texts: dict[str, bytes] = {}
    contents: dict[str, Json] = {}
    as_created: dict[str, bytes] = {}

    def settings_in(file: str) -> Json:
        if file not in texts:
            texts[file] = read_if_any(workspace.root / file) or b""
            contents[file] = documents.parse(texts[file], file)
        return contents[file]

    def placed(entry: Entry) -> Entry:
        names = (entry.file, *entry.other_files)
        present = [entry._replace(file=name) for name in names if (workspace.root / name).exists()]
        holding = [found for found in present if settings.has_entry(settings_in(found.file), found)]
        return [*holding, *present, entry][0]

    granted, has_or_had_mcp = [], mcp or manifest.get("mcp")
    for host in (HOSTS[name] for name in HOSTS if name in hosts or name in manifest["hosts"]):
        is_wanted = host.name in hosts
        if host.hooks:
            settings.set_hooks(settings_in(host.hooks.file), host.hooks, wanted=is_wanted)
        if place := host.permissions:
            rules = place.rules(pre_approved) if is_wanted else []
            granted += settings.set_permissions(settings_in(place.file), place, manifest["permissions"], rules)
        for entry in (placed(entry) for entry in host.entries if has_or_had_mcp or not entry.is_mcp):
            wanted = is_wanted and (mcp or not entry.is_mcp)
            if wanted and not settings_in(entry.file) and not texts[entry.file]:
                contents[entry.file] |= entry.new_file
            as_created[entry.file] = jsonfile.encode(dict(entry.new_file))
            settings.set_entry(settings_in(entry.file), entry, wanted=wanted, force=force and entry.is_mcp)
    if has_or_had_mcp:
        settings.set_entry(settings_in(MCP_SERVER.file), MCP_SERVER, wanted=mcp, force=force)
    edited = (file for file in texts if contents[file] != documents.parse(texts[file], file))
    written = {file: documents.rewritten(texts[file], file, contents[file]) for file in edited}
    return granted, {file: None if text == as_created.get(file) else text for file, text in written.items()}


def outdated_files(workspace: Workspace, pre_approved: list[str]) -> list[str]:
    """List the files that `kyro sync` would change."""
    return list(plan_installation(workspace, installed_hosts(workspace), pre_approved).changes)
