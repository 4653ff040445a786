"""Read the host's event, and answer it."""

import json
import os
import sys

from kyro.hooks import watching
from kyro.hooks.tool_call import Fields, ToolCall
from kyro.store.agent_log import workspace_at

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "SubagentStop")
# Any other source speaks as Claude Code does.
DIALECTS = ("codex", "opencode", "gemini", "cursor")
USAGE = f"usage: kyro hook {'|'.join(EVENTS)} [--from settings|github|plugin|{'|'.join(DIALECTS)}] < event.json"
MAX_HITS = 10


def run(words: list[str]) -> int:
    """Handle one hook event and return the exit status. It is never 2, which means a denial, and bad input gives 0."""
    spelled = words[0].replace("-", "").lower() if words else ""
    event = next((name for name in EVENTS if name.lower() == spelled), None)
    if event is None:
        print(USAGE, file=sys.stdout if spelled in ("h", "help") else sys.stderr)
        return 0 if spelled in ("h", "help") else 1
    try:
        payload = json.loads(sys.stdin.buffer.read().strip() or b"{}")
        source = words[-1]
        # Cursor also loads Claude Code's hooks, and gives them its own payload.
        host = source if source in DIALECTS else "cursor" if payload.get("cursor_version") else "claude"
        dialect = __import__(f"kyro.hooks.dialects.{host}", fromlist=["read"])
        if _is_duplicate(source, host):
            return 0
        call = ToolCall(dialect.read(event, payload))
        reply = _reply(event, call, dialect.CAN_ASK) or {}
        if event == dialect.REMINDS_AT and watching.was_compacted(call) and (greeting := _at_start(call)):
            reply["additionalContext"] = f"{greeting}\n{reply.get('additionalContext', '')}".strip()
        if reply and (answer := dialect.write(event, reply)):
            print(json.dumps(answer))
    except Exception as error:
        print(f"kyro hook {event} gave no opinion: {error!r}", file=sys.stderr)
    return 0


def _is_duplicate(source: str, host: str) -> bool:
    """Return whether a more specific copy of this hook will answer. A host may load it from three places."""
    project = os.environ.get("CLAUDE_PROJECT_DIR", ".")
    if host == "cursor" and source != host and _has_hooks(f"{project}/.cursor/hooks.json"):
        return True
    in_copilot = "COPILOT_CLI" in os.environ
    if source in ("settings", "plugin") and in_copilot and _has_hooks(f"{project}/.github/hooks/kyro.json"):
        return True
    return source == "plugin" and _has_hooks(f"{project}/.claude/settings.json")


def _has_hooks(path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return b"kyro hook " in stream.read()
    except OSError:
        return False


def _reply(event: str, call: ToolCall, can_ask: bool) -> Fields | None:
    if event == "PreToolUse":
        return _before_call(call, can_ask)
    if event == "UserPromptSubmit":
        # It only carries the greeting, for a host that reminds there.
        return None
    if event == "PreCompact":
        watching.note_compaction(call)
        return None
    if event.endswith("Stop"):
        # Copilot sends a subagent both events, and heeds only the answer to SubagentStop.
        return None if event == "Stop" and call.agent_id else _at_stop(call)
    context = _at_start(call) if event == "SessionStart" else _after_edit(call)
    return {"additionalContext": context} if context else None


def _before_call(call: ToolCall, can_ask: bool) -> Fields:
    from kyro.hooks.guard import decide, without_asking

    reply: Fields = {}
    decision = decide(call)
    if decision and not can_ask:
        decision = without_asking(decision, call)
    if decision:
        reply = {"permissionDecision": decision[0], "permissionDecisionReason": decision[1]}
    if not decision or decision[0] == "ask":
        watching.note_call(call)
    if located := call.located_input():
        reply["updatedInput"] = located
    return reply


def _at_start(call: ToolCall) -> str | None:
    if workspace_at(call.cwd) is None:
        return None
    from kyro.hooks.session_start import greeting

    return greeting(call)


def _at_stop(call: ToolCall) -> Fields | None:
    watching.note_stop(call)
    if call.was_sent_back or not (deeds := watching.sprint_work(call)):
        return None
    from kyro.hooks.stop import reason_to_go_on

    reason = reason_to_go_on(call, deeds)
    return {"decision": "block", "reason": reason} if reason else None


def _after_edit(call: ToolCall) -> str | None:
    from kyro.scanning.scan import scan

    hits = [hit for path, lines in call.new_lines().items() for hit in scan(path, lines)]
    if not hits:
        return None
    lines = [f"{hit.path}, line {hit.line} of the new text: {hit.description}" for hit in hits[:MAX_HITS]]
    advice = "Remove it. If it is meant to stay, add the comment `kyro: allow` to its line."
    return "\n".join(["Kyro found in this edit:", *lines, advice])
