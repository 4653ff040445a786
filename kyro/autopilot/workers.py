"""Starting one worker, holding it to its contract, and putting what it cost on record."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kyro.app.session import now
from kyro.autopilot import briefs
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.worker_limits import within_limits
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint import cost
from kyro.domain.text import listing, shorten
from kyro.hosts.runners.answers import last_object
from kyro.hosts.runners.runner import Job, Printed, Reply
from kyro.log import mask
from kyro.proof import checkout, process
from kyro.scanning.texts import without_secrets
from kyro.store import schemas, trace

MAX_OUTPUT_BYTES = 32 * 2**20
READ_BYTES = 4 * 2**20
AGAIN = "then run the same command again"


class WorkerFailed(Exception):
    pass


class Step(NamedTuple):
    """`parts` is the brief, by heading. `problems` finds what a schema cannot, in an answer that has its shape.

    `omissions` finds what a valid answer leaves out. They are asked for once and then only warned of, since a worker
    written for an earlier release cannot give them.
    """

    role: str
    schema: str
    parts: dict[str, str]
    root: Path
    sprint: int
    task_id: str | None = None
    problems: Callable[[Json], list[str]] = lambda answer: []
    example: Json | None = None
    omissions: Callable[[Json], list[str]] = lambda answer: []

    @property
    def answer_schema(self) -> Json:
        """Return the schema for a host. Models' APIs take only a plain object at the top, with no conditions."""
        whole = schemas.schema(self.schema)
        keys = list(self.example or whole["properties"])
        own = {"properties": {key: whole["properties"][key] for key in keys}, "required": whole.get("required", [])}
        return {"type": "object", **own, "$defs": whole.get("$defs", {})}


def ask(run: Run, step: Step) -> Json:
    """The worker's answer. A malformed one gets one retry."""
    example = step.example or schemas.schema(step.schema)["examples"][0]
    parts = step.parts
    for is_last_try in (False, True):
        reply = _work(run, step, briefs.compose(run.workspace, step.role, parts, example))
        answer = last_object(reply.text)
        problems = _problems(step, answer)
        if reply.denied and (problems or (answer or {}).get("status") == "blocked"):
            message = f"the host denied the {step.role} a permission: {shorten(listing(reply.denied), 400)}"
            raise Halt("host", message, f"allow it in the host's settings, {AGAIN}")
        if answer is not None and not problems:
            problems = step.omissions(answer)
            if is_last_try or not problems:
                for omission in problems:
                    run.warn(f"the {step.role} was asked twice, and {omission}")
                return _fit_to_store(run, step, answer)
        refused = "\n".join([*problems, "", "It was:", reply.text[-20_000:]])
        parts = step.parts | {"Your last answer was refused; any edits that you made are kept": refused}
    raise WorkerFailed(f"the {step.role} gave a malformed answer twice: {shorten('; '.join(problems), 600)}")


def _fit_to_store(run: Run, step: Step, answer: Json) -> Json:
    """A finding may quote the secret that it is about. A plan holds commands, so one with a secret is sent back."""
    masked: Json = answer if step.schema == "plan" else without_secrets(answer)
    if masked != answer:
        run.warn(f"the {step.role}'s answer held what looks like a secret, which was recorded as ***")
    return masked


def _problems(step: Step, answer: Json | None) -> list[str]:
    if answer is None:
        return ["it does not end with a JSON object"]
    answer.pop("usage", None)
    return schemas.tidy_input(step.schema, answer)[0] or step.problems(answer)


def _work(run: Run, step: Step, brief: str) -> Reply:
    assigned = run.options.assignment(step.role)
    budget = _take_a_step(run)
    with tempfile.TemporaryDirectory(prefix="kyro-worker-") as folder, _at_work(run, step):
        scratch = Path(folder)
        job = Job(step.role, step.role == "implementer", assigned.model, assigned.command, scratch)
        job = job._replace(schema=step.answer_schema, budget_usd=budget)
        with within_limits(run, step.root, step.role, may_edit=job.may_edit) as edited:
            outcome, printed = _run(run, step, assigned.runner.command_line(job), brief, scratch)
            reply = assigned.runner.read(job, printed)
            _record(run, step, reply, outcome.duration_ms)
    run.require_not_interrupted()
    if reply.is_over_budget:
        raise Halt("limit", f"the limit of ${run.options.max_cost:g} is reached", "run the same command again")
    # A host may give its reason in its reply, and only a warning on standard error.
    last_words = shorten(mask(f"{printed.stderr[-600:]}\n{reply.text[-300:]}".strip()), 1000)
    if reply.trouble and not outcome.stopped_because:
        message = f"the {assigned.runner.name} runner met {reply.trouble}, which is not the task's fault: {last_words}"
        raise Halt("host", message, f"wait for the host, or mend its login, permissions or command, {AGAIN}")
    if outcome.stopped_because:
        raise WorkerFailed(f"the {step.role} {outcome.stopped_because}")
    if outcome.failure:
        raise WorkerFailed(f"the {step.role} {outcome.failure}\n{last_words}".strip())
    if edited:
        raise WorkerFailed(f"the {step.role} edited {listing(edited)}, so its edits and its answer were discarded")
    return reply


def _take_a_step(run: Run) -> float | None:
    """Count one more worker against the limits, and return the dollars that are left."""
    run.require_not_stopping()
    options = run.options
    with run.tally_lock:
        spent = cost.total(run.worker_runs)["costUsd"] or 0
        if run.steps >= options.max_steps:
            raise Halt("limit", f"the limit of {options.max_steps} steps is reached", "run the same command again")
        if options.max_cost is not None and spent >= options.max_cost:
            message = f"the limit of ${options.max_cost:g} is reached: ${spent:g} is spent"
            raise Halt("limit", message, "run the same command again")
        run.steps += 1
    return None if options.max_cost is None else options.max_cost - spent


@contextmanager
def _at_work(run: Run, step: Step) -> Iterator[None]:
    label = f"{step.task_id}: {step.role}" if step.task_id else step.role
    run.say(f"{label} started")
    run.at_work[label] = time.monotonic()
    try:
        yield
    finally:
        del run.at_work[label]


def _run(run: Run, step: Step, command: list[str] | str, brief: str, scratch: Path) -> tuple[process.Outcome, Printed]:
    given, out, err = (scratch / name for name in ("brief", "stdout", "stderr"))
    given.write_bytes(brief.encode(errors="replace"))
    variables = {"KYRO_ROLE": step.role, "KYRO_TASK": step.task_id or "", "GIT_COMMITTER_NAME": checkout.WORKER_NAME}
    streams = process.Streams(given, err, os.environ | variables, MAX_OUTPUT_BYTES)
    try:
        outcome = process.run_logged(command, step.root, out, run.options.worker_seconds, streams)
    except (FileNotFoundError, PermissionError) as error:
        message = f"the {step.role} cannot be started: {error.filename}: {error.strerror}"
        raise Halt("host", message, f"install it and put it on PATH, {AGAIN}") from None
    return outcome, Printed(outcome.exit_code, process.ending(out, READ_BYTES), process.ending(err, READ_BYTES))


def _record(run: Run, step: Step, reply: Reply, duration_ms: int) -> None:
    assigned = run.options.assignment(step.role)
    event: Json = {"type": cost.EVENT, "actor": run.acting("run", step.role).actor, "role": step.role}
    event |= {"sprint": step.sprint, "taskId": step.task_id, "runner": assigned.runner.name, "model": assigned.model}
    event |= {"inputTokens": reply.input_tokens, "outputTokens": reply.output_tokens, "costUsd": reply.cost_usd}
    event |= {"durationMs": duration_ms}
    run.worker_runs.append(event)
    if reply.cost_usd is None and run.options.max_cost is not None:
        run.warn(f"the {assigned.runner.name} runner reported no price, so the limit on cost does not count it")
    with suppress(OSError, KyroError):
        trace.append(run.workspace, run.scope, now(), [{k: v for k, v in event.items() if v is not None}])
