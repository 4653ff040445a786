"""OpenCode."""

import json
import os
from collections.abc import Iterator

from kyro.assets import ASSETS
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.model import Json
from kyro.hosts.documents import read_document
from kyro.hosts.host import Entry, Host, Prompt
from kyro.hosts.layouts import markdown
from kyro.store.workspace import Workspace

PLUGIN = ".opencode/plugins/kyro.js"
SETTINGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
# OpenCode writes this into any settings file that lacks it.
SCHEMA = {"$schema": "https://opencode.ai/config.json"}
# A tool call may run the project's checks, and OpenCode would give up on it after a minute.
SERVER = {"type": "local", "command": ["kyro", "mcp", "serve"], "timeout": 3_600_000}
TOOLS_BY_PERMISSION = {
    "edit": {"Edit", "Write"},
    "bash": {"Bash"},
    "task": {"Agent"},
    "webfetch": {"WebFetch"},
    "websearch": {"WebSearch"},
}
SKIPPING_THE_PLUGIN = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG")


def _command(command: Prompt) -> tuple[str, str]:
    head = {"description": json.dumps(command.head["description"])}
    return f".opencode/commands/kyro-{command.name}.md", markdown(head, command.body.replace("/kyro:", "/kyro-"))


def _agent(agent: Prompt) -> tuple[str, str]:
    """An agent's permissions overrule the user's, so these only deny."""
    tools = {tool.partition("(")[0] for tool in agent.head["tools"].split(", ")}
    denied = {permission: "deny" for permission, names in TOOLS_BY_PERMISSION.items() if not names & tools}
    head = {
        "description": json.dumps(agent.head["description"]),
        # A subagent cannot start another.
        "mode": "all" if "Agent" in tools else "subagent",
        "permission": json.dumps(denied),
    }
    return f".opencode/agents/kyro-{agent.name}.md", markdown(head, agent.body.replace("/kyro:", "/kyro-"))


def _diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    for variable in SKIPPING_THE_PLUGIN:
        if os.environ.get(variable, "").lower() in ("1", "true"):
            yield Diagnosis("WARN", "opencode", f"with {variable} it does not load Kyro's hooks", f"unset {variable}")
    for name in SETTINGS:
        if settings := read_document(workspace.root / name, name):
            yield from (Diagnosis("WARN", "opencode", *fault) for fault in _faults(settings, name))


def _faults(settings: Json, name: str) -> Iterator[tuple[str, str]]:
    if not settings.get("$schema"):
        yield (
            f"it will add $schema to {name} when it starts, and that would count as a task's change",
            f'add "$schema": "{SCHEMA["$schema"]}" to {name}, and commit it',
        )
    match settings:
        case {"mcp": {"kyro": {"enabled": False}}}:
            yield "Kyro's MCP server is switched off", f"remove mcp.kyro.enabled from {name}"


HOST = Host(
    "opencode",
    "OpenCode",
    start="/kyro-forge",
    signs=(".opencode", *SETTINGS[:2]),
    variable="OPENCODE",
    needs=("standard",),
    command=_command,
    agent=_agent,
    files={PLUGIN: (ASSETS / "hooks" / "opencode" / "kyro.js").read_text(encoding="utf-8")},
    entries=(Entry(SETTINGS[0], ("mcp", "kyro"), SERVER, is_mcp=True, other_files=SETTINGS[1:], new_file=SCHEMA),),
    diagnose=_diagnose,
)
