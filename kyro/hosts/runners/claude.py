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
SMALLEST_BUDGET = 0.0001
INPUT_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _command_line(job: Job) -> list[str]:
    settings = job.scratch / "settings.json"
    settings.write_text(json.dumps(SETTINGS), encoding="utf-8")
    permissions = IMPLEMENTER if job.may_edit else READER
    words = [*headless.invocation("claude", job), *HEADLESS, f"--settings={settings}"]
    # cmd.exe would misread a schema's quotes, so there the brief alone gives the answer's shape.
    if job.schema and not headless.is_batch_file(words[0]):
        words.append(f"--json-schema={json.dumps(job.schema, separators=(',', ':'))}")
    if job.budget_usd is not None:
        words.append(f"--max-budget-usd={max(job.budget_usd, SMALLEST_BUDGET):.4f}")
    return [*words, *permissions]


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    result = next((event for event in reversed(events) if event["type"] == "result"), None)
    if result is None:
        return Reply("", headless.start_trouble(printed, events))
    text = result.get("result") or "\n".join(result.get("errors", []))
    if isinstance(answer := result.get("structured_output"), dict):
        text = json.dumps(answer)
    api_failed = result.get("terminal_reason") == "api_error"
    return Reply(
        text,
        headless.api_trouble(result.get("api_error_status"), text) if api_failed else None,
        [headless.call_text(call["tool_name"], call["tool_input"]) for call in result.get("permission_denials", [])],
        input_tokens=_tokens(result, *INPUT_TOKENS),
        output_tokens=_tokens(result, "outputTokens"),
        cost_usd=result.get("total_cost_usd"),
        is_over_budget=result.get("subtype") == "error_max_budget_usd",
    )


def _tokens(result: Json, *kinds: str) -> int | None:
    if "modelUsage" not in result:
        return None
    return sum(usage.get(kind, 0) for usage in result["modelUsage"].values() for kind in kinds)


RUNNER = Runner("claude", _command_line, _read)
