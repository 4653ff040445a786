"""Codex."""

from kyro.hosts.codex_config import HOOKS, SETTINGS, STATE_ROOT, WRITABLE_ROOTS
from kyro.hosts.codex_doctor import diagnose
from kyro.hosts.host import Entry, Hooks, Host, Permissions, Prompt
from kyro.hosts.plugin_hooks import plugin_hooks

MATCHERS = {"PreToolUse": "^(Bash|apply_patch|mcp__kyro__.*)$", "PostToolUse": "^apply_patch$"}
EVENTS = {
    event: [group | {"matcher": MATCHERS[event]} if event in MATCHERS else group for group in groups]
    for event, groups in plugin_hooks("codex").items()
}


def _agent(agent: Prompt) -> tuple[str, str]:
    import tomlkit

    fields = {key: agent.head[key] for key in ("name", "description")}
    text = tomlkit.dumps(fields | {"developer_instructions": tomlkit.string(agent.body, multiline=True)})
    return f".codex/agents/kyro-{agent.name}.toml", text


HOST = Host(
    "codex",
    "Codex",
    start="$kyro-forge",
    signs=(".codex",),
    variable="CODEX_THREAD_ID",
    needs=("standard",),
    agent=_agent,
    hooks=Hooks(HOOKS, EVENTS),
    entries=(Entry(SETTINGS, ("mcp_servers", "kyro"), {"command": "kyro", "args": ["mcp", "serve"]}, is_mcp=True),),
    # Not a permission profile: one that a project selects replaces the user's own, even one that only reads.
    permissions=Permissions(SETTINGS, WRITABLE_ROOTS, lambda verbs: [STATE_ROOT]),
    diagnose=diagnose,
)
