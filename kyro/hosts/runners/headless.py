"""What the hosts' clients have in common: a program on PATH, events as JSON lines, and a model behind an API."""

import json
import re
import shutil
from contextlib import suppress

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.hosts.runners.runner import Job, Printed, trouble_in

TROUBLE_BY_STATUS = {401: "a missing login", 402: "a spent balance", 403: "a denied permission", 429: "a rate limit"}
# The one refusal that is the task's own fault: it has outgrown the model's context.
TOO_LARGE, OUTGROWN = 413, r"too (long|large)|context (length|window|limit)|token (count|limit)|maximum.{0,30}tokens"


def invocation(name: str, job: Job) -> list[str]:
    """On Windows the program may be npm's .cmd file, which only `which` finds, and whose arguments cmd.exe reads."""
    program = shutil.which(name) or name
    if not job.model:
        return [program]
    if is_batch_file(program) and re.search(r'[&|<>^%!"\r\n]', job.model):
        raise invalid(f"{name} is a batch file, which would misread the model name {job.model}", "give another --model")
    return [program, f"--model={job.model}"]


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def events_in(printed: Printed) -> list[Json]:
    """The first line may be cut, and a wrapper may print lines of its own."""
    events = []
    # Not splitlines, which also splits at characters that JSON leaves unescaped.
    for line in printed.stdout.split("\n"):
        with suppress(ValueError, RecursionError):
            events.append(json.loads(line))
    return [event for event in events if isinstance(event, dict) and isinstance(event.get("type"), str)]


def api_trouble(status: int | None, message: str) -> str | None:
    if known := TROUBLE_BY_STATUS.get(status or 0) or trouble_in(message):
        return known
    is_outgrown = status == TOO_LARGE or (status in (400, None) and re.search(OUTGROWN, message, re.IGNORECASE))
    return None if is_outgrown else "an error from its model's provider"


def start_trouble(printed: Printed, events: list[Json]) -> str | None:
    """A client that fails before its model has said anything has not touched the task."""
    if not printed.exit_code or any(event["type"].startswith("assistant") for event in events):
        return None
    return trouble_in(printed.stderr) or "a failure to start"


def call_text(tool: str, given: object) -> str:
    """A tool call as a person would name it in the host's settings."""
    fields = given if isinstance(given, dict) else {}
    subject = next((fields[key] for key in ("command", "file_path", "path", "url") if key in fields), None)
    return f"{tool}({subject})" if subject else tool
