"""Gemini CLI."""

import json
import re
from collections.abc import Iterator

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.model import Json
from kyro.hosts import gemini_settings
from kyro.hosts.gemini_settings import AGENTS, SETTINGS
from kyro.hosts.host import Entry, Hooks, Host, Prompt
from kyro.hosts.layouts import markdown
from kyro.store.workspace import Workspace

TOOLS = {
    "Read": ["read_file", "list_directory"],
    "Grep": ["grep_search"],
    "Glob": ["glob"],
    "Bash": ["run_shell_command"],
    "Edit": ["replace"],
    "Write": ["write_file"],
    "WebFetch": ["web_fetch"],
    "WebSearch": ["google_web_search"],
}
# A subagent's defaults, 30 turns and 10 minutes, would cut many a task short.
AGENT_LIMITS = {"max_turns": "200", "timeout_mins": "60"}


def _command(command: Prompt) -> tuple[str, str]:
    import tomlkit

    prompt = tomlkit.string(command.body.replace("$ARGUMENTS", "{{args}}"), multiline=True)
    text = tomlkit.dumps({"description": command.head["description"], "prompt": prompt})
    return f".gemini/commands/kyro/{command.name}.toml", text


def _agent(agent: Prompt) -> tuple[str, str]:
    tools = dict.fromkeys(tool for name in agent.head["tools"].split(", ") for tool in _tools(name))
    head = {"name": agent.head["name"], "description": agent.head["description"], "tools": json.dumps(list(tools))}
    return f"{AGENTS}{agent.name}.md", markdown(head | AGENT_LIMITS, agent.body)


def _tools(name: str) -> list[str]:
    """One name that the client does not know stops the agent from loading, so any other is left out."""
    if served := re.fullmatch(r"mcp__([\w.-]+?)(?:__([\w.-]+|\*))?", name):
        return [f"mcp_{served[1]}_{served[2] or '*'}"]
    is_own = any(name in own for own in TOOLS.values()) or re.fullmatch(r"mcp_[a-z0-9.-]+_([\w.-]+|\*)", name)
    return [name] if is_own else TOOLS.get(name, [])


def _hook(event: str, matcher: str | None = None, seconds: int = 15) -> Json:
    hook = {"type": "command", "command": f"kyro hook {event} --from gemini; exit 0", "timeout": seconds * 1000}
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}


HOOKS = {
    # Headless, what a SessionStart hook says is put before the prompt, which then is no slash command any more.
    # So a start is noted as a compaction is, and the greeting comes with the next prompt.
    "SessionStart": [_hook("PreCompact")],
    # The trigger "auto" comes before every request to the model, whether or not anything is compressed.
    "PreCompress": [_hook("PreCompact", "manual")],
    "BeforeAgent": [_hook("UserPromptSubmit")],
    "BeforeTool": [_hook("PreToolUse", "^(run_shell_command|write_file|replace|mcp_kyro_.*)$")],
    "AfterTool": [_hook("PostToolUse", "^(write_file|replace)$"), _hook("SubagentStop", "^invoke_agent$")],
    "AfterAgent": [_hook("Stop", seconds=30)],
}


def _diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    for fault, remedy in gemini_settings.faults(workspace.root):
        yield Diagnosis("WARN", "gemini", fault, remedy)


# It has no permissions: a rule for `kyro next` in `tools.allowed` would deny every other shell command.
HOST = Host(
    "gemini",
    "Gemini CLI",
    start="/kyro:forge",
    signs=(".gemini", "GEMINI.md"),
    variable="GEMINI_CLI",
    needs=("standard",),
    command=_command,
    agent=_agent,
    instructions="GEMINI.md",
    hooks=Hooks(SETTINGS, HOOKS),
    entries=(Entry(SETTINGS, ("mcpServers", "kyro"), {"command": "kyro", "args": ["mcp", "serve"]}, is_mcp=True),),
    diagnose=_diagnose,
)
