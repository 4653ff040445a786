"""Codex, headless. It gets no schema: it takes only one in which every key is required."""

import json
import re
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.hosts.runners import codex_sandbox, headless
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner

HEADLESS = ("exec", "--json", "--ephemeral")
# A command that one of the user's rules allows runs outside the sandbox.
READER = ("--ignore-rules",)
REFUSED_BY_SANDBOX = r"(?i)read-only file system|operation not permitted|permission denied|^bwrap: "


def _command_line(job: Job) -> list[str]:
    program, *model = headless.invocation("codex", job)
    settings = [f"--config={key}={_toml(value)}" for key, value in codex_sandbox.settings_for(job, Path.cwd()).items()]
    if headless.is_batch_file(program) and (odd := re.search(r"[&|<>^%!]", "".join(settings))):
        message = f"codex is a batch file, which would misread the {odd[0]} in a path or name of its sandbox's settings"
        raise invalid(message, "put codex.exe on PATH before it")
    return [program, *HEADLESS, *model, *settings, *(() if job.may_edit else READER), "-"]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    items = [event["item"] for event in events if event["type"] == "item.completed"]
    ending = next((event for event in reversed(events) if event["type"] in ("turn.completed", "turn.failed")), {})
    if "error" in ending:
        text = ending["error"].get("message", "")
        return Reply(text, _trouble(text))
    said = [item["text"] for item in items if item["type"] == "agent_message"]
    has_begun = any(item["type"] != "error" for item in items)
    # The input already includes what was cached.
    usage = ending.get("usage", {})
    return Reply(
        said[-1] if said else "",
        None if has_begun else headless.start_trouble(printed, events),
        _denied(items, printed.stderr),
        usage.get("input_tokens"),
        usage.get("output_tokens"),
    )


def _trouble(message: str) -> str | None:
    if message.startswith("Missing environment variable"):
        return "a missing login"
    status = re.search(r"\bstatus:? (\d{3})\b", message)
    return headless.api_trouble(int(status[1]) if status else None, message)


def _denied(items: list[Json], errors: str) -> list[str]:
    """Codex does not mark what its sandbox refused, and gives no event at all for a command that it refuses at once."""
    failed = [item for item in items if item["type"] == "command_execution" and item["status"] == "failed"]
    commands = [item for item in failed if re.search(REFUSED_BY_SANDBOX, item["aggregated_output"])]
    patches = [f"apply_patch({why})" for why in re.findall(r"error=patch rejected: ([^;\r\n]+)", errors)]
    return [*(headless.call_text("shell", item) for item in commands), *patches]


RUNNER = Runner("codex", _command_line, _read)
