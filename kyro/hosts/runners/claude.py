"""Claude Code, headless."""

import json

from kyro.domain.model import Json
from kyro.hosts.runners import headless
from kyro.hosts.runners.runner import CHECK_COMMAND, Job, Printed, Reply, Runner

# dontAsk denies whatever no rule allows, and replaces a more generous mode in the user's settings.
HEADLESS = ("--print", "--output-format=stream-json", "--verbose", "--permission-mode=dontAsk")
# No setting can allow a tool that is not there.
READER = ("--tools=Read,Grep,Glob", "--strict-mcp-config")
IMPLEMENTER = (
    "--tools=Read,Grep,Glob,Edit,Write,NotebookEdit,Bash,PowerShell,WebFetch,WebSearch",
    "--allowedTools",
    "Edit(./**)",
    f"Bash({CHECK_COMMAND} *)",
    f"PowerShell({CHECK_COMMAND} *)",
)
# Otherwise `@path` in a brief, which quotes documents and diffs, sends that file to the model, wherever it is.
SETTINGS = {"env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}}
INPUT_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _command_line(job: Job) -> list[str]:
    settings = job.scratch / "settings.json"
    settings.write_text(json.dumps(SETTINGS), encoding="utf-8")
    permissions = IMPLEMENTER if job.may_edit else READER
    return [*headless.invocation("claude", job), *HEADLESS, f"--settings={settings}", *permissions]


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    result = next((event for event in reversed(events) if event["type"] == "result"), None)
    if result is None:
        return Reply("", headless.start_trouble(printed, events))
    text = result.get("result") or "\n".join(result.get("errors", []))
    api_failed = result.get("terminal_reason") == "api_error"
    return Reply(
        text,
        headless.api_trouble(result.get("api_error_status"), text) if api_failed else None,
        [headless.call_text(call["tool_name"], call["tool_input"]) for call in result.get("permission_denials", [])],
        input_tokens=_tokens(result, *INPUT_TOKENS),
        output_tokens=_tokens(result, "outputTokens"),
        cost_usd=result.get("total_cost_usd"),
    )


def _tokens(result: Json, *kinds: str) -> int | None:
    if "modelUsage" not in result:
        return None
    return sum(usage.get(kind, 0) for usage in result["modelUsage"].values() for kind in kinds)


RUNNER = Runner("claude", _command_line, _read)
