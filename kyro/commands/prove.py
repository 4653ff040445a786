"""prove: the experiment on any change, in any git repository, with no sprint."""

from collections.abc import Sequence
from pathlib import Path

from kyro.app.declaration import command
from kyro.app.grading import fit_to_store
from kyro.app.options import TIMEOUT, switch, value, values
from kyro.app.run_checks import HIDDEN_BY_A_PIPE, passed, run_checks
from kyro.app.session import Answer, Session
from kyro.commands.check_tolerate import remedy_for
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence import grades
from kyro.domain.evidence.checks import Command, checks_for, matches, require_runnable
from kyro.domain.evidence.ownership import differing
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.proof import git, scratch
from kyro.proof.changes import since_commit
from kyro.proof.contents import Contents
from kyro.proof.experiment.change import Subject
from kyro.proof.experiment.copy import CannotTell
from kyro.proof.experiment.run import Experiment, experiment
from kyro.proof.fingerprint import present
from kyro.proof.recognise.proposals import propose
from kyro.proof.revisions import default_branch, where_head_left
from kyro.proof.trial import hides_failures
from kyro.proof.watch import REWRITTEN
from kyro.store.load import load_project
from kyro.store.workspace import Workspace
from kyro.views.proof import text

MUST_PASS = "The checks must pass before they can prove anything; mend them, or name others with --check"
NAME_A_CHECK = 'name the test command: kyro prove --check "pytest -q"'


@command(
    "prove",
    value("--base", "the old code (default: HEAD, or with nothing uncommitted, the default branch)", metavar="REV"),
    values("--check", "a test command; by default the project's checks, or the detected one", "checks", "COMMAND"),
    switch("--thorough", "also empty each changed function in turn, and list those that no test notices"),
    switch("--require", "exit with 1 unless the change is proven"),
    TIMEOUT,
    view=text,
    example="kyro prove --base origin/main",
    runs_commands=True,
)
def prove(
    session: Session,
    *,
    base: str | None = None,
    checks: Sequence[str] = (),
    thorough: bool = False,
    require: bool = False,
    timeout: float | None = None,
) -> Answer:
    """Show whether the tests fail without this change. It needs no set-up, and changes no file."""
    workspace, root = session.workspace, session.workspace.root
    if not git.is_repository(root):
        raise invalid("this is not a git repository, or git is not installed", "run it in a clone of the project")
    require_runnable(checks)
    name, commit = _base(workspace, base)
    edits = since_commit(workspace, commit)
    if not edits:
        raise invalid(f"nothing has changed since {name}", "to try the last commit: kyro prove --base HEAD^")
    commands = _commands(workspace, checks, list(edits))
    before = present(root, edits)
    with scratch.folder() as logs:
        remedy = remedy_for(session, Subject(root, Contents(workspace), edits), MUST_PASS)
        results = run_checks(session, commands, timeout, remedy, logs=None if workspace.exists else logs)
    rewritten = differing(before, present(root, edits))
    if edited := list(git.tracked(root, rewritten)):
        raise KyroError("EVIDENCE_STALE", f"files changed while the checks ran: {listing(edited)}", REWRITTEN)
    subject = Subject(root, Contents(workspace), {path: edit for path, edit in edits.items() if path not in rewritten})
    with experiment(subject, passed(results), session.show) as ready:
        finding = fit_to_store(ready.run())
        survey = _survey(ready) if thorough else {}
    data = {"why": None, **grades.graded(finding, checks_ran=True), **survey}
    data |= {"base": commit, "baseName": name, "files": list(subject.own), "runs": [result.run for result in results]}
    data |= {
        "brokenBecause": dict(list(finding.broken.items())[: grades.NAMES_KEPT]),
        "warnings": [*finding.doubts, *finding.named_files],
    }
    data["warnings"] += [HIDDEN_BY_A_PIPE for command in commands if hides_failures(command.run)]
    data["warnings"] += [f"{name} is flaky, so it counts for nothing" for name in finding.flaky[: grades.NAMES_SHOWN]]
    data["tried"] = list(finding.tried[: grades.NAMES_SHOWN])
    if require and not finding.failed_before:
        message = "the change is not proven, and --require was given"
        return Answer(data, failure=KyroError("NOT_PROVEN", message, "write a test that fails without the change"))
    return Answer(data)


def _base(workspace: Workspace, revision: str | None) -> tuple[str, str | None]:
    """What to call the base, and its commit, which is None before the first."""
    root = workspace.root
    if revision:
        return revision, where_head_left(root, revision)
    head = git.commit_id(root)
    if head is None or since_commit(workspace, head):
        return "HEAD", head
    if branch := default_branch(root):
        return branch, where_head_left(root, branch)
    raise invalid("nothing is uncommitted, and Kyro finds no default branch", "name the base: kyro prove --base HEAD^")


def _commands(workspace: Workspace, given: Sequence[str], files: list[str]) -> list[Command]:
    project = load_project(workspace)
    found = checks_for(project, files, [Command(run, "--check") for run in given]) or _detected(workspace.root, files)
    if not found:
        raise invalid("Kyro finds no test command here", NAME_A_CHECK)
    return found


def _detected(root: Path, files: list[str]) -> list[Command]:
    tests = propose(root).tests
    matching = [check for check in tests if "paths" not in check or matches(check["paths"], files)]
    if tests and not matching:
        raise invalid(f"no package with tests holds or uses the changed files: {listing(files, 3)}", NAME_A_CHECK)
    return [Command(check["run"], "detected") for check in matching]


def _survey(ready: Experiment) -> Json:
    try:
        return {"functions": ready.survey()._asdict()}
    except CannotTell:
        # The finding already says why.
        return {}
