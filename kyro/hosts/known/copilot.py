"""GitHub Copilot, in its CLI and in VS Code."""

import json

from kyro.hosts.host import Host
from kyro.hosts.layouts import claude_agent, command_as_skill
from kyro.hosts.plugin_hooks import plugin_hooks

HOOKS = ".github/hooks/kyro.json"


def _hooks_file() -> str:
    """Copilot has each hook directly under its event."""
    events = {
        event: [
            {key: group[key] for key in group if key != "hooks"} | hook for group in groups for hook in group["hooks"]
        ]
        for event, groups in plugin_hooks("github").items()
    }
    # Claude Code starts a session after a compaction, and Copilot does not.
    events["PreCompact"] = [{"type": "command", "command": "kyro hook PreCompact --from github; exit 0", "timeout": 15}]
    return json.dumps({"version": 1, "hooks": events}, indent=2) + "\n"


HOST = Host(
    "copilot",
    "Copilot",
    start="the skill kyro-forge",
    signs=(".github/copilot-instructions.md", ".github/agents", ".github/prompts", ".github/instructions"),
    variable="COPILOT_CLI",
    command=command_as_skill,
    agent=claude_agent,
    files={HOOKS: _hooks_file()},
)
