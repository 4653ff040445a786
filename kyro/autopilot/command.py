"""run: its declaration. `kyro --help` loads this module, so the rest of the package loads only in the verb."""

import math
from typing import Any

from kyro.app.declaration import command
from kyro.app.options import number, switch, value, values
from kyro.app.session import Answer, Session
from kyro.views.run import run_text


def dollars(text: str) -> float:
    try:
        amount = float(text.strip().removeprefix("$"))
    except ValueError:
        amount = math.nan
    if not 0 < amount < math.inf:
        raise ValueError(f"must be an amount above 0, such as 2.50, not {text!r}")
    return amount


@command(
    "run",
    value("--from", "start a scope from this requirements document", "document", "FILE"),
    values("--runner", "claude, copilot, codex, opencode, gemini, command or a plugin's", "runners", "[ROLE=]NAME"),
    values("--model", "the model that the runner asks for", "models", "[ROLE=]MODEL"),
    values("--command", "for the command runner: a shell command", "commands", "[ROLE=]COMMAND"),
    values("--approve", "gates to grant ahead", "approve", "analysis,plan,close"),
    switch("--qa", "have the test engineer audit the sprint before it closes"),
    number("--jobs", "tasks at once, each in a git worktree (default: 1, in place)"),
    value("--setup", "a shell command that prepares each worktree", metavar="COMMAND"),
    number("--worker-timeout", "time limit for one worker (default: 1800)", metavar="SECONDS"),
    number("--max-steps", "stop after this many workers (default: 200)"),
    value("--max-cost", "start no worker once this much is spent", metavar="USD", convert=dollars),
    view=run_text,
    example="kyro run --runner claude --from requirements.md --approve analysis,plan",
    writes=True,
    runs_commands=True,
)
def run(session: Session, **options: Any) -> Answer:
    """Work through the sprint unattended, with a fresh agent for each step, and commit each task that passes."""
    from kyro.autopilot.start import start_run

    return start_run(session, **options)
