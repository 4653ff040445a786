"""Cursor, as cursor.com/docs/hooks describes it. Nobody has run Kyro in it."""

from collections.abc import Iterator

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.model import Json
from kyro.hosts.documents import read_document
from kyro.hosts.host import Entry, Hooks, Host
from kyro.store.workspace import Workspace

HOOKS = ".cursor/hooks.json"
SERVER = {"type": "stdio", "command": "kyro", "args": ["mcp", "serve"]}


def _hook(event: str, tools: str = "", seconds: int = 15) -> list[Json]:
    matcher = {"matcher": f"^({tools})$"} if tools else {}
    return [{"command": f"kyro hook {event} --from cursor; exit 0", **matcher, "timeout": seconds}]


# There is no subagentStop, since no tool call says which agent made it.
EVENTS = {
    "sessionStart": _hook("SessionStart"),
    "preToolUse": _hook("PreToolUse", "Shell|Write|Delete"),
    # Only this event names the server that a tool belongs to.
    "beforeMCPExecution": _hook("PreToolUse"),
    "postToolUse": _hook("PostToolUse", "Shell|Write"),
    "preCompact": _hook("PreCompact"),
    "stop": _hook("Stop", seconds=30),
}


def _diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    version = read_document(workspace.root / HOOKS, HOOKS).get("version", 1)
    if type(version) is not int or version < 1:
        yield Diagnosis("WARN", "cursor", f"Cursor does not know the version in {HOOKS}", 'set "version": 1 there')


HOST = Host(
    "cursor",
    "Cursor",
    start="/kyro-forge",
    signs=(".cursor",),
    needs=("standard",),
    hooks=Hooks(HOOKS, EVENTS, required={"version": 1}),
    entries=(Entry(".cursor/mcp.json", ("mcpServers", "kyro"), SERVER, is_mcp=True),),
    diagnose=_diagnose,
)
