"""Kyro's part of files that the user also writes: Claude's settings, .mcp.json and AGENTS.md. And Copilot's hooks."""

import json
import re
from copy import deepcopy

from kyro.assets import ASSETS
from kyro.domain.errors import invalid
from kyro.domain.model import Json

CLAUDE_SETTINGS = ".claude/settings.json"
COPILOT_HOOKS = ".github/hooks/kyro.json"
MCP_SERVERS = ".mcp.json"
MCP_SERVER = {"type": "stdio", "command": "kyro", "args": ["mcp", "serve"]}

BLOCK = rb"<!-- kyro:begin -->(?s:.*?)<!-- kyro:end -->(?:\r?\n)?"
INSTRUCTIONS = b"""<!-- kyro:begin -->
## Sprints

This project keeps its sprints with Kyro. `kyro next` says what to do next. To plan or carry on work, follow
`.agents/skills/kyro-forge/SKILL.md`. Change the state in `.agents/kyro` only through `kyro` verbs.
Without hooks, run `kyro checkpoint startup` when you begin, and `kyro checkpoint pre-commit` before a commit.
<!-- kyro:end -->
"""


def _hooks(source: str) -> Json:
    text = (ASSETS / "hooks" / "hooks.json").read_text(encoding="utf-8")
    hooks: Json = json.loads(text.replace("--from plugin", f"--from {source}"))["hooks"]
    return hooks


def copilot_hooks() -> str:
    """Return the text of Copilot's hooks file, which has each hook directly under its event."""
    events = {
        event: [
            {key: group[key] for key in group if key != "hooks"} | hook for group in groups for hook in group["hooks"]
        ]
        for event, groups in _hooks("github").items()
    }
    return json.dumps({"version": 1, "hooks": events}, indent=2) + "\n"


def claude_settings(current: Json, granted: list[str], verbs: list[str], *, wanted: bool) -> tuple[Json, list[str]]:
    """Add or remove Kyro's hooks and permissions. Return the new settings, and the permissions that are now Kyro's.

    `granted` is what Kyro added before; a permission that the user already had stays theirs. `verbs` are those that the
    host may run without asking.
    """
    settings = deepcopy(current)
    permissions = [*(f"Bash(kyro {verb} *)" for verb in verbs), "Bash(kyro plan --example)"]
    try:
        hooks = settings.setdefault("hooks", {})
        for event, ours in _hooks("settings").items():
            groups = hooks.setdefault(event, [])
            if not wanted or ours[0] not in groups:
                hooks[event] = _without_kyro(groups) + (ours if wanted else [])
        allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
        theirs = [rule for rule in allowed if rule not in granted]
        granted = [rule for rule in permissions if wanted and rule not in theirs]
        kept = [rule for rule in allowed if rule in theirs or rule in granted]
        allowed[:] = kept + [rule for rule in granted if rule not in kept]
    except (AttributeError, TypeError, KeyError):
        message = f"`hooks` or `permissions` in {CLAUDE_SETTINGS} is not in the shape that Claude Code reads"
        raise invalid(message, "correct it, then try again") from None
    for section, keys in (("hooks", _hooks("settings")), ("permissions", ["allow"])):
        settings[section] = {key: value for key, value in settings[section].items() if value or key not in keys}
        if not settings[section]:
            del settings[section]
    return settings, granted


def _without_kyro(groups: list[Json]) -> list[Json]:
    kept = []
    for group in groups:
        hooks = [hook for hook in group.get("hooks", []) if not hook.get("command", "").startswith("kyro hook ")]
        if hooks == group.get("hooks", []):
            kept.append(group)
        elif hooks:
            kept.append(group | {"hooks": hooks})
    return kept


def mcp_servers(current: Json, *, wanted: bool, force: bool) -> Json:
    """Return .mcp.json with Kyro's server added or removed. Without `force`, a `kyro` entry of the user's is kept."""
    servers = current.get("mcpServers", {})
    if not isinstance(servers, dict):
        raise invalid(f"`mcpServers` in {MCP_SERVERS} must be an object", "correct it, then try again")
    if servers.get("kyro", MCP_SERVER) != MCP_SERVER and not force:
        return current
    if wanted:
        return current | {"mcpServers": servers | {"kyro": MCP_SERVER}}
    updated = current | {"mcpServers": {name: server for name, server in servers.items() if name != "kyro"}}
    return {} if updated == {"mcpServers": {}} else updated


def agents_file(current: bytes, *, wanted: bool) -> bytes:
    """AGENTS.md with Kyro's block put in or taken out, and every other byte as it was."""
    newline = b"\r\n" if b"\r\n" in current else b"\n"
    block = INSTRUCTIONS.replace(b"\n", newline)
    if not wanted:
        return re.sub(rb"(?:\r?\n)?" + BLOCK, b"", current)
    if re.search(BLOCK, current):
        return re.sub(BLOCK, lambda _: block, current, count=1)
    return current + newline + block if current else block
