"""GitHub Copilot CLI, headless. It takes piped input as its prompt."""

import json
from pathlib import Path

from kyro.domain.model import Json
from kyro.hosts.runners import copilot_permit, headless
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner

# By default, all of the temporary folder is open to it, and other tasks' worktrees are there.
# A stream prints an event for every few tokens, which would bring a long task to Kyro's limit on output.
HEADLESS = ("--output-format=json", "--stream=off", "--no-ask-user", "--disallow-temp-dir")
# No setting can allow a tool that is not there. GPT models know grep as rg.
READER = ("--available-tools=view,grep,rg,glob", "--disable-builtin-mcps")
# Without trust, which lasts for this session only, the repository's hooks would not run in a new worktree.
IMPLEMENTER = ("--allow-tool=write", "--trust-folder")
USAGE_FILE = "usage.json"


def _command_line(job: Job) -> list[str]:
    words = [*headless.invocation("copilot", job), *HEADLESS, f"--usage-output-file={job.scratch / USAGE_FILE}"]
    if not job.may_edit:
        return [*words, *READER]
    return [*words, *IMPLEMENTER, f"--plugin-dir={copilot_permit.write_plugin(job.scratch)}"]


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    errors = _data(events, "session.error")
    if printed.exit_code and errors:
        text = errors[-1].get("message", "")
        trouble = headless.api_trouble(errors[-1].get("statusCode"), text)
    else:
        said = [message["content"] for message in _data(events, "assistant.message") if message.get("content")]
        text = said[-1] if said else ""
        trouble = headless.start_trouble(printed, events)
    return Reply(text, trouble, _denied(events), *_tokens(job.scratch / USAGE_FILE))


def _data(events: list[Json], kind: str) -> list[Json]:
    return [event["data"] for event in events if event["type"] == kind]


def _denied(events: list[Json]) -> list[str]:
    ended = _data(events, "tool.execution_complete")
    denied = {call["toolCallId"] for call in ended if call.get("error", {}).get("code") == "denied"}
    calls = [call for call in _data(events, "tool.execution_start") if call["toolCallId"] in denied]
    return [headless.call_text(call["toolName"], call.get("arguments")) for call in calls]


def _tokens(file: Path) -> tuple[int | None, int | None]:
    """Input, which already includes what was cached, and output. A client that was killed leaves no file."""
    try:
        used = [model["usage"] for model in json.loads(file.read_bytes())["modelMetrics"].values()]
        return sum(usage["inputTokens"] for usage in used), sum(usage["outputTokens"] for usage in used)
    except (OSError, ValueError, KeyError):
        return None, None


RUNNER = Runner("copilot", _command_line, _read)
