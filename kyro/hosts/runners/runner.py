"""What a runner is. It names a command line and reads its output; Kyro runs the process, under its limits."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# The one command that an implementer may run. It runs the task's checks and records nothing.
CHECK_COMMAND = "kyro checkpoint task-complete"
SIGNS_OF_TROUBLE = {
    "a rate limit": r"rate.?limit|usage limit|too many requests|quota exceeded|overloaded",
    "a missing login": r"not logged in|please (run )?/?log ?in|invalid (x-)?api.key|no authentication"
    r"|authentication.(fail|error|requir)",
    "a spent balance": r"credit balance",
}


class Job(NamedTuple):
    """One worker's step. Its brief arrives on standard input, and `scratch` is an empty folder for its own files."""

    role: str
    may_edit: bool
    model: str | None
    command: str | None
    scratch: Path
    # The JSON Schema of the answer, for a host that can hold its model to one.
    schema: Mapping[str, object] | None = None
    # What is left of the run's limit on cost, in dollars.
    budget_usd: float | None = None
    brief: str = ""


class Printed(NamedTuple):
    """How the process ended. Of long output, these hold the end."""

    exit_code: int
    stdout: str
    stderr: str


class Reply(NamedTuple):
    """`trouble` is a fault of the host and not of the work, such as a rate limit. Usage that is unknown is None."""

    text: str
    trouble: str | None = None
    denied: Sequence[str] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    # The host stopped the worker, because it had spent the job's budget.
    is_over_budget: bool = False


class Runner(NamedTuple):
    """A list from `command_line` is run as it is, and text by the shell."""

    name: str
    command_line: Callable[[Job], list[str] | str]
    read: Callable[[Job, Printed], Reply]
    # What to add to the worker's environment.
    variables: Callable[[Job], Mapping[str, str]] = lambda job: {}
    # Goes to standard input in place of the brief, for a runner that passes `job.brief` in another way.
    prompt: str | None = None


def trouble_in(error_text: str) -> str | None:
    """Give this only what a failed host said of itself. A worker may well be writing a rate limiter."""
    return next((kind for kind, sign in SIGNS_OF_TROUBLE.items() if re.search(sign, error_text, re.IGNORECASE)), None)
