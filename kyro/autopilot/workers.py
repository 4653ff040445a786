"""Starting one worker, holding it to its contract, and putting what it cost on record."""

import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.app.session import now
from kyro.autopilot import briefs, turns
from kyro.autopilot.repository.committing import WORKER_NAME
from kyro.autopilot.run import Halt, Run, WorkerFailed
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.worker_limits import within_limits
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint import cost
from kyro.domain.text import listing, shorten
from kyro.hosts.runners.answers import last_object
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner
from kyro.log import mask
from kyro.proof import main_tree, process
from kyro.proof.runners.python import PROBE
from kyro.scanning.texts import without_secrets
from kyro.store import schemas, trace, worker_logs

MAX_OUTPUT_BYTES = 32 * 2**20
READ_BYTES = 4 * 2**20
AGAIN = "then run the same command again"


class Step(NamedTuple):
    """`parts` is the brief, by heading. `problems` finds what a schema cannot, in an answer that has its shape.

    `omissions` finds what a valid answer leaves out. They are asked for once and then only warned of, since a worker
    written for an earlier release cannot give them.
    """

    role: str
    schema: str
    parts: dict[str, str]
    tree: TaskTree
    sprint: int
    problems: Callable[[Json], list[str]] = lambda answer: []
    example: Json | None = None
    omissions: Callable[[Json], list[str]] = lambda answer: []
    lens: str = ""
    # The schemas of further keys that the answer may have.
    more_keys: Mapping[str, Json] = {}

    @property
    def task_id(self) -> str | None:
        return self.tree.owner.task_id

    @property
    def doing(self) -> str:
        return f"{self.role} ({self.lens})" if self.lens else self.role

    @property
    def answer_schema(self) -> Json:
        """Return the schema for a host. Models' APIs take only a plain object at the top, with no conditions."""
        whole = schemas.schema(self.schema)
        known = whole["properties"] | dict(self.more_keys)
        own = {"properties": {key: known[key] for key in self.example or known}, "required": whole.get("required", [])}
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
    more = {key: answer.pop(key) for key in step.more_keys if key in answer}
    problems = schemas.tidy_input(step.schema, answer)[0]
    answer |= more
    return problems or step.problems(answer)


def _work(run: Run, step: Step, brief: str) -> Reply:
    """Start the worker once, and return its reply if it ended well."""
    may_edit = step.role == "implementer"
    turn = turns.implementing(step.tree) if may_edit else turns.reading(step.tree, step.role)
    assigned = run.options.assignment(step.role)
    with tempfile.TemporaryDirectory(prefix="kyro-worker-") as folder:
        job = Job(step.role, may_edit, assigned.model, assigned.command, Path(folder))
        job = job._replace(schema=step.answer_schema, budget_usd=_take_a_step(run))
        with turn, within_limits(step.tree, step.role), run.progress.doing(step.task_id, step.doing):
            outcome, printed, reply = _run_and_log(run, step, job, brief)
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
    return reply


def _take_a_step(run: Run) -> float | None:
    """Count one more worker against the limits, and return the dollars that are left."""
    run.require_not_stopping()
    options = run.options
    with run.tally_lock:
        spent = cost.total(run.progress.worker_runs)["costUsd"] or 0
        if run.steps >= options.max_steps:
            raise Halt("limit", f"the limit of {options.max_steps} steps is reached", "run the same command again")
        if options.max_cost is not None and spent >= options.max_cost:
            message = f"the limit of ${options.max_cost:g} is reached: ${spent:g} is spent"
            raise Halt("limit", message, "run the same command again")
        run.steps += 1
    return None if options.max_cost is None else options.max_cost - spent


def _run_and_log(run: Run, step: Step, job: Job, brief: str) -> tuple[process.Outcome, Printed, Reply]:
    runner = run.options.assignment(step.role).runner
    run.say(f"{step.task_id}: {step.doing} started" if step.task_id else f"{step.doing} started")
    log: Json = {
        "startedAt": now(),
        "scope": run.scope,
        "sprint": step.sprint,
        "taskId": step.task_id,
        "role": step.role,
    }
    log |= {"lens": step.lens or None, "runner": runner.name, "ended": None, "brief": brief}
    file = worker_logs.new_file(run.workspace, log["startedAt"])
    worker_logs.write(run.workspace, file, log)
    outcome, printed = _run(run, step, runner, job._replace(brief=brief))
    reply = runner.read(job, printed)
    _record(run, step, reply, outcome.duration_ms)
    log |= {"ended": outcome.failure or "finished", "durationMs": outcome.duration_ms, "costUsd": reply.cost_usd}
    worker_logs.write(run.workspace, file, log | {"output": printed.stdout, "errors": printed.stderr})
    return outcome, printed, reply


def _environment(step: Step) -> dict[str, str]:
    variables = {"KYRO_ROLE": step.role, "KYRO_TASK": step.task_id or "", "GIT_COMMITTER_NAME": WORKER_NAME}
    # OpenCode works in the folder that this names, whichever it was started in.
    variables["PWD"] = str(step.tree.root)
    if in_a_worktree := main_tree.variables(step.tree.root):
        # Tests that the worker runs itself must load the worktree's code too.
        path = os.pathsep.join(filter(None, [str(PROBE), os.environ.get("PYTHONPATH")]))
        variables |= in_a_worktree | {"PYTHONPATH": path}
    return os.environ | variables


def _run(run: Run, step: Step, runner: Runner, job: Job) -> tuple[process.Outcome, Printed]:
    command, variables = runner.command_line(job), {**_environment(step), **runner.variables(job)}
    given, out, err = (job.scratch / name for name in ("brief", "stdout", "stderr"))
    given.write_bytes((runner.prompt or job.brief).encode(errors="replace"))
    streams = process.Streams(given, err, variables, MAX_OUTPUT_BYTES, run.journal.end_mark)
    try:
        outcome = process.run_logged(command, step.tree.root, out, run.options.worker_seconds, streams)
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
    run.progress.worker_runs.append(event)
    if reply.cost_usd is None and run.options.max_cost is not None:
        run.warn(f"the {assigned.runner.name} runner reported no price, so the limit on cost does not count it")
    with suppress(OSError, KyroError), run.writing:
        trace.append(run.workspace, run.scope, now(), [{k: v for k, v in event.items() if v is not None}])
