"""verify: the gate for CI. It validates every file and runs every proof again, and writes no state."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

from kyro.app.declaration import command
from kyro.app.options import TIMEOUT, switch, value
from kyro.app.regrading import pull_request, retry
from kyro.app.run_checks import Result, passed, run_command, stored_name
from kyro.app.session import Answer, Session
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.evidence.checks import Command, closing_commands, command_problem, project_commands
from kyro.domain.evidence.grades import Finding
from kyro.domain.evidence.verification import Rerun, judge, last_reason, removals, since
from kyro.domain.model import Json, Sprint, State, Task
from kyro.domain.sprint.tasks import awaits_review, has_passed, sprint_tasks
from kyro.domain.text import listing
from kyro.health.closed_history import ClosedHistory
from kyro.health.state import chosen_scopes, diagnose_files
from kyro.proof.watch import REWRITTEN, Watch
from kyro.store import archive
from kyro.store.load import load_policy, load_project, load_state
from kyro.store.workspace import Workspace
from kyro.views import verification
from kyro.views.printable import printable
from kyro.views.verification import task_name


def _inert(text: str) -> str:
    # Control characters go first: dropping them later could join the halves of a workflow command.
    return verification.without_workflow_commands(printable(text))


def _view(data: Json) -> str:
    return "\n".join([_inert(verification.text(data)), *data.get("annotations", [])])


class Pass(NamedTuple):
    scope: str
    sprint_n: int
    task: Task
    is_closed: bool


def _verify_scopes(session: Session, *, base: str | None = None, timeout: float | None = None) -> Answer:
    """Everything is read before the first command runs, so no check can change what is verified."""
    workspace, scopes = session.workspace, chosen_scopes(session)
    history = ClosedHistory(workspace, base) if base else None
    found = diagnose_files(session, artifacts=True, traces=False)
    states: dict[str, State] = {}
    for scope in scopes:
        # `found` already reports a file that does not load, here and below.
        with suppress(KyroError):
            states[scope] = load_state(workspace, scope, recheck=True)
    if history:
        found += history.diagnose(states, scopes[0] if session.scope else None)
    passes: list[Pass] = []
    waiting: list[Task] = []
    for scope, state in states.items():
        for sprint in _sprints(workspace, state, history, found):
            is_closed = sprint is not state["activeSprint"]
            passes += [Pass(scope, sprint["n"], task, is_closed) for task in filter(has_passed, sprint_tasks(sprint))]
            if unreviewed := list(filter(awaits_review, sprint_tasks(sprint))):
                waiting += unreviewed
                detail = f"done with no valid pass, so not verified: {', '.join(task['id'] for task in unreviewed)}"
                found.append(Diagnosis("WARN", f"{scope} sprint {sprint['n']} reviews", detail, "kyro next"))
    try:
        project, policy = load_project(workspace, recheck=True), load_policy(workspace, recheck=True)
    except KyroError:
        return _answer(found, [], [])

    verified = [entry.task for entry in passes]
    is_new = [bool(history and history.lacks(entry.scope, entry.task)) for entry in passes]
    edits = pull_request(session, base) if base and any(is_new) else None
    commands, watch = closing_commands(verified, project) if passes else [], Watch(workspace, verified)
    ran = [_run(session, command, timeout, f"[{n}/{len(commands)}]") for n, command in enumerate(commands, 1)]
    runs, checks = [run for run, _ in ran], passed(result for _, result in ran if result)
    if rewritten := watch.rewritten():
        detail = f"{listing(rewritten)} changed while the checks ran, so they did not all see the same files"
        found.append(Diagnosis("FAIL", "files", detail, REWRITTEN))
    failures = {run["command"]: run["failure"] for run in runs if not run["passed"]}
    for check in project_commands(project, "close") if passes else []:
        if failure := failures.get(check.run):
            found.append(Diagnosis("FAIL", check.owner, f"`{check.run}` {failure}", "fix what it reports"))
        else:
            found.append(Diagnosis("PASS", check.owner, f"`{check.run}` passed"))
    retrial, new = None, list(compress(verified, is_new))
    if edits is not None and checks:
        finding, retrial = retry(session, edits, new, checks)
        found += _unexplained(finding, new + waiting)
    rerun = Rerun(failures, {stored_name(name) for check in checks for name in check.passing}, project, policy)
    gone, reason_at, tasks = removals(verified), last_reason(verified + waiting), []
    for (scope, n, task, is_closed), is_retried in zip(passes, is_new, strict=True):
        # A task of the active sprint can be proved anew, which is how its check is replaced.
        later = since(task, gone if is_closed else {}, reason_at)
        tasks.append({"scope": scope, "sprintN": n, **judge(task, rerun, later, retrial if is_retried else None)})
    return _answer(found, tasks, runs)


def _unexplained(finding: Finding, tasks: list[Task]) -> Iterator[Diagnosis]:
    """Tests that passed on the base and that the pull request broke or dropped, where no task says why."""
    if (lost := [*finding.broken, *finding.dropped]) and not last_reason(tasks):
        detail = f"passed on the base, and now fail as they stood or no longer run: {listing(lost, 5)}"
        yield Diagnosis("WARN", "old tests", detail, "restore them, or give the reason with --changed-tests")


def _sprints(workspace: Workspace, state: State, history: ClosedHistory | None, found: list[Diagnosis]) -> list[Sprint]:
    """The sprints to prove again. One whose snapshot cannot be read is added to `found`."""
    sprints = []
    for entry in history.closed_since(state) if history else []:
        try:
            sprints.append(archive.closed_sprint(workspace, state["scope"], entry))
        except KyroError as error:
            found.append(Diagnosis("FAIL", f"{state['scope']} sprint {entry['n']} proof", error.message, error.remedy))
    return [*sprints, state["activeSprint"]] if state["activeSprint"] else sprints


def _run(session: Session, command: Command, timeout: float | None, position: str) -> tuple[Json, Result | None]:
    if problem := command_problem(command.run):
        return {"command": command.run, "passed": False, "failure": f"was not run: {problem}", "output": ""}, None
    result = run_command(session._replace(show=lambda line: session.show(f"{position} {line}")), command, timeout)
    session.show(f"{position} {result.failure or 'passed'} ({result.run['durationMs'] / 1000:.1f} s)")
    # Several tasks may rest on one command, so it has no single owner.
    return {key: value for key, value in result.as_json().items() if key != "owner"}, result


def _answer(found: list[Diagnosis], tasks: list[Json], runs: list[Json]) -> Answer:
    data = {"checks": [diagnosis._asdict() for diagnosis in found], "tasks": tasks, "runs": runs}
    damaged = [diagnosis for diagnosis in found if diagnosis.status == "FAIL"]
    names = [diagnosis.name for diagnosis in damaged] + [task_name(task) for task in tasks if task["problems"]]
    if not names:
        return Answer(data)
    remedy = str(damaged[0].remedy) if damaged else "fix what is reported above, then run the same command again"
    message = f"not verified: {', '.join(dict.fromkeys(names))}"
    is_damage = bool(damaged) and all(run["passed"] for run in runs)
    return Answer(data, failure=KyroError("INVALID_PROJECT_STATE" if is_damage else "CHECK_FAILED", message, remedy))


@command(
    "verify",
    value(
        "--base",
        "repeat the experiment against REV, and verify sprints closed since",
        metavar="REV",
    ),
    value("--junit", "write a JUnit XML report", metavar="FILE"),
    switch("--github", "print GitHub Actions annotations"),
    TIMEOUT,
    view=_view,
    example="kyro verify --base origin/main --junit kyro.xml",
    runs_commands=True,
)
def verify(
    session: Session,
    *,
    base: str | None = None,
    timeout: float | None = None,
    junit: str | None = None,
    github: bool = False,
) -> Answer:
    """Validate the state and run every passed task's checks again, as a gate for CI."""
    report = session.workspace.prepare_output(session.cwd.resolve() / junit) if junit else None
    if report:
        # A path that cannot be written fails before the slow part, and an older report cannot pass for this one.
        report.write_bytes(b"")
    answer = _verify_scopes(session._replace(show=lambda line: session.show(_inert(line))), base=base, timeout=timeout)
    if report:
        report.write_bytes(verification.junit(answer.data))
    if github:
        answer.data["annotations"] = list(verification.annotations(answer.data))
    if failure := answer.failure:
        failure.message, failure.remedy = _inert(failure.message), _inert(failure.remedy)
    return answer
