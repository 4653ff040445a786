"""Claude Code."""

from collections.abc import Iterator

from kyro.domain.diagnosis import Diagnosis
from kyro.hosts.documents import read_document
from kyro.hosts.host import Hooks, Host, Permissions, Prompt
from kyro.hosts.layouts import claude_agent, markdown
from kyro.hosts.plugin_hooks import plugin_hooks
from kyro.store.workspace import Workspace

SETTINGS = ".claude/settings.json"
PERSONAL_SETTINGS = ".claude/settings.local.json"


def _command(command: Prompt) -> tuple[str, str]:
    return f".claude/commands/kyro/{command.name}.md", markdown(command.head, command.body)


def _rules(verbs: list[str]) -> list[str]:
    return [*(f"Bash(kyro {verb} *)" for verb in verbs), "Bash(kyro plan --example)"]


def _diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    # The personal file overrules the shared one.
    for name in (PERSONAL_SETTINGS, SETTINGS):
        if (is_off := read_document(workspace.root / name, name).get("disableAllHooks")) is not None:
            if is_off:
                yield Diagnosis("WARN", "claude", "its hooks are switched off", f"remove disableAllHooks from {name}")
            return


HOST = Host(
    "claude",
    "Claude Code",
    start="/kyro:forge",
    signs=(".claude", "CLAUDE.md"),
    variable="CLAUDECODE",
    command=_command,
    agent=claude_agent,
    hooks=Hooks(SETTINGS, plugin_hooks("settings")),
    permissions=Permissions(SETTINGS, ("permissions", "allow"), _rules),
    diagnose=_diagnose,
)
