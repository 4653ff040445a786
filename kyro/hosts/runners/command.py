"""Any other agent, or a local model: a shell command that keeps the worker contract."""

import math
from typing import Any

from kyro.hosts.runners.answers import last_object
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner, trouble_in

# From sysexits.h, and the shell's own.
TROUBLE_BY_EXIT_CODE = {
    75: "a rate limit or another passing fault",
    77: "a denied permission",
    126: "a command that cannot be executed",
    127: "a command that was not found",
}


def _read(job: Job, printed: Printed) -> Reply:
    if printed.exit_code:
        last_words = "".join(printed.stderr.strip().splitlines()[-1:])
        return Reply(printed.stdout, TROUBLE_BY_EXIT_CODE.get(printed.exit_code) or trouble_in(last_words))
    usage = (last_object(printed.stdout) or {}).get("usage")
    figures = usage if isinstance(usage, dict) else {}
    return Reply(
        printed.stdout,
        input_tokens=_figure(figures.get("inputTokens")),
        output_tokens=_figure(figures.get("outputTokens")),
        cost_usd=_figure(figures.get("costUsd")),
    )


def _figure(given: Any) -> Any:
    return given if type(given) in (int, float) and 0 <= given < math.inf else None


RUNNER = Runner("command", lambda job: job.command or "", _read)
