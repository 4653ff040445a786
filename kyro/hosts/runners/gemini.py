"""Gemini CLI, headless."""

import json
import re
from pathlib import Path

from kyro.domain.model import Json
from kyro.hosts import gemini_settings
from kyro.hosts.runners import headless
from kyro.hosts.runners.runner import CHECK_COMMAND, Job, Printed, Reply, Runner

# The mode replaces a more generous one in the user's settings. In it, whatever no rule allows is denied.
HEADLESS = ("--output-format=stream-json", "--approval-mode=default")
# Untrusted, it does not start, and --skip-trust comes too late for the repository's hooks. This is for one session.
VARIABLES = {gemini_settings.TRUST_VARIABLE: "true"}
# In a prompt, `@word` attaches any file whose name holds that word. So the brief is the session's earlier message.
PROMPT = "Do what the brief above asks."

# Kyro's denials outrank the user's rules, and the user's rules outrank what Kyro allows.
DENY, ALLOW = {"decision": "deny", "priority": 999}, {"decision": "allow", "priority": 0}
EDITS = ["write_file", "replace"]
# Headless, to leave plan mode is to be allowed every tool.
EVERY_WORKER = [DENY | {"toolName": ["enter_plan_mode", "exit_plan_mode", "invoke_agent"]}]
READER = [
    DENY | {"toolName": [*EDITS, "run_shell_command", "web_fetch", "google_web_search", "activate_skill"]},
    DENY | {"toolName": ["discovered_tool_*", "read_mcp_resource", "list_mcp_resources"]},
    DENY | {"toolName": "*", "mcpName": "*"},
]
# The pattern is matched against the command as JSON, so the quote is its end. A nested repeat would be refused.
CHECK = {"toolName": "run_shell_command", "commandRegex": rf'{CHECK_COMMAND}[\w. -]*(2>&1)?"'}
IMPLEMENTER = [ALLOW | {"toolName": EDITS}, ALLOW | CHECK | {"allowRedirection": True}]

NO_LOGIN = 41
DENIED = ("policy_violation", "path_not_in_workspace")


def _command_line(job: Job) -> list[str]:
    # This flag replaces the user's own policies, so they are named again.
    policies = [f"--policy={path}" for path in (_write_policy(job), *gemini_settings.policy_paths())]
    return [*headless.invocation("gemini", job), *HEADLESS, *policies, f"--session-file={_write_session(job)}"]


def _write_policy(job: Job) -> Path:
    import tomlkit

    file = job.scratch / "policy.toml"
    file.write_text(tomlkit.dumps({"rule": EVERY_WORKER + (IMPLEMENTER if job.may_edit else READER)}), encoding="utf-8")
    return file


def _write_session(job: Job) -> Path:
    """The client replaces the session's id and the project's hash, but wants them to be there."""
    file = job.scratch / "session.json"
    message = {"id": "brief", "type": "user", "content": [{"text": job.brief}]}
    file.write_text(json.dumps({"sessionId": "kyro", "projectHash": "kyro", "messages": [message]}), encoding="utf-8")
    return file


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    result = next((event for event in reversed(events) if event["type"] == "result"), None)
    if result is None:
        return Reply("", _start_trouble(printed, events))
    text, trouble = _last_words(events), None
    if error := result.get("error"):
        text = error.get("message", "")
        trouble = _trouble(error.get("type"), text, printed.exit_code)
    stats = result.get("stats", {})
    # Its count of output leaves out the model's thinking, which is billed as output too.
    output = stats["total_tokens"] - stats["input_tokens"] if stats else None
    return Reply(text, trouble, _denied(events), stats.get("input_tokens"), output)


def _start_trouble(printed: Printed, events: list[Json]) -> str | None:
    if printed.exit_code == NO_LOGIN:
        return "a missing login"
    has_begun = any(event["type"] == "tool_use" or event.get("role") == "assistant" for event in events)
    return None if has_begun else headless.start_trouble(printed, events)


def _trouble(kind: str | None, message: str, exit_code: int) -> str | None:
    if kind == "FatalTurnLimitedError":
        return None
    if exit_code == NO_LOGIN or re.search(r"API key (not valid|expired)", message):
        return "a missing login"
    # The exit status is the HTTP status, of which POSIX keeps one byte.
    status = next((known for known in headless.TROUBLE_BY_STATUS if exit_code in (known, known % 256)), None)
    return headless.api_trouble(status, message)


def _last_words(events: list[Json]) -> str:
    """The answer arrives in pieces, after the last tool call."""
    start = max((place for place, event in enumerate(events) if event["type"] == "tool_result"), default=0)
    return "".join(event.get("content", "") for event in events[start:] if event.get("role") == "assistant")


def _denied(events: list[Json]) -> list[str]:
    ended = [event for event in events if event["type"] == "tool_result"]
    denied = {event["tool_id"] for event in ended if event.get("error", {}).get("type") in DENIED}
    calls = [event for event in events if event["type"] == "tool_use" and event["tool_id"] in denied]
    return [headless.call_text(call["tool_name"], call.get("parameters")) for call in calls]


RUNNER = Runner("gemini", _command_line, _read, lambda job: VARIABLES, PROMPT)
