"""Choose the commands that check a task or a sprint, and add or remove the project's checks."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kyro.domain.errors import invalid
from kyro.domain.evidence import shell
from kyro.domain.evidence.tolerance import tolerated
from kyro.domain.model import Check, Project, Task
from kyro.domain.plan.questions import markers_in
from kyro.domain.sprint.tasks import has_passed
from kyro.domain.text import by_id, leaves_workspace, listing, next_id, unique

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

OCCASIONS = ("task", "commit", "close")
PROJECT_CHECK = "project check "


class Command(NamedTuple):
    run: str
    owner: str
    timeout: float | None = None
    ad_hoc: bool = False
    reports: Sequence[str] = ()
    # Tests whose failure a person has accepted.
    tolerated: Sequence[str] = ()

    @property
    def check_id(self) -> str | None:
        """Return the id of the project check that this command comes from, or None if it comes from a task."""
        return self.owner.removeprefix(PROJECT_CHECK) if self.owner.startswith(PROJECT_CHECK) else None


def command_problem(command: str) -> str | None:
    if not command.strip():
        return "the command is blank"
    if "\0" in command:
        return "the command holds a NUL character"
    if markers_in(command):
        return "a command cannot hold a clarification marker, since no answer is ever put into one"
    return None


def require_runnable(commands: Iterable[str]) -> None:
    for command in commands:
        if problem := command_problem(command):
            raise invalid(f"{problem}: {command!r}", "give the exact shell command")


def project_commands(project: Project, occasion: str, files: Sequence[str] = ()) -> list[Command]:
    """Return the project's checks for this occasion. A check's `paths` filter it only if `files` are given."""
    return [
        check_command(check, project)
        for check in project.get("checks", [])
        if occasion in check["on"] and (not files or not check.get("paths") or matches(check["paths"], files))
    ]


def check_command(check: Check, project: Project) -> Command:
    command = Command(check["run"], PROJECT_CHECK + check["id"], check.get("timeoutSeconds"))
    return _tolerant(command._replace(reports=check.get("reports", ())), tolerated(project))


def _tolerant(command: Command, names: Sequence[str]) -> Command:
    return command._replace(tolerated=names) if names and not shell.expects_failure(command.run) else command


def matches(globs: Sequence[str], files: Iterable[str]) -> bool:
    return any(map(_path_spec(tuple(globs)).match_file, files))


@lru_cache
def _path_spec(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(globs)
    except (ValueError, re.error) as error:
        message = f"a check's paths ({listing(globs)}) are not patterns: {error}"
        raise invalid(message, "write them as in .gitignore, such as src/**/*.py") from None


def task_commands(
    task: Task, project: Project, changed: Sequence[str] | None = (), ad_hoc: Sequence[str] = ()
) -> list[Command]:
    """Return the commands that check a task. `changed` is None when Kyro cannot tell which files changed."""
    return _distinct(
        [Command(run, task["id"]) for run in task.get("checks", [])]
        + project_commands(project, "task", () if changed is None else [*task["files_to_touch"], *changed])
        + [Command(run, task["id"], ad_hoc=True) for run in ad_hoc],
        project,
    )


def checks_for(project: Project, changed: Sequence[str], instead: list[Command]) -> list[Command]:
    """Return the checks for a change outside any task: `instead`, else the `task` checks, else the `close` checks."""
    return _distinct(
        instead or project_commands(project, "task", changed) or project_commands(project, "close"), project
    )


def rests_on(task: Task, project: Project) -> list[Command]:
    """Return the task's own checks, every command in its evidence, and the project checks that apply to it now."""
    runs = task["evidence"].get("runs", []) if task["evidence"] else []
    own = unique([*task.get("checks", []), *(run["command"] for run in runs)])
    files = task["evidence"]["files_changed"] if task["evidence"] else []
    return _distinct([*(Command(run, task["id"]) for run in own), *task_commands(task, project, files)], project)


def closing_commands(tasks: Iterable[Task], project: Project) -> list[Command]:
    """Return the commands to run when a sprint closes: those of every passed task, and the `close` checks."""
    commands = [command for task in filter(has_passed, tasks) for command in rests_on(task, project)]
    return _distinct(commands + project_commands(project, "close"), project)


def _distinct(commands: list[Command], project: Project) -> list[Command]:
    """Drop repeated commands, and give each the time limit and reports of the project check with the same text."""
    limits = {check["run"]: check.get("timeoutSeconds") for check in project.get("checks", [])}
    reports = {check["run"]: check["reports"] for check in project.get("checks", []) if check.get("reports")}
    first: dict[str, Command] = {}
    for command in commands:
        run = command.run
        first.setdefault(run, command._replace(timeout=limits.get(run), reports=reports.get(run, ())))
    names = tolerated(project)
    return [_tolerant(command, names) for command in first.values()]


def require_report_places(reports: Iterable[str]) -> None:
    for place in reports:
        parts = [part for part in re.split(r"[/\\]", place) if part not in ("", ".")]
        if leaves_workspace(place) or not parts or ".." in parts or any("**" in p and p != "**" for p in parts):
            message = f"the report {place} is not a file or pattern inside the workspace"
            raise invalid(message, "give --report a path such as build/junit.xml or build/**/*.xml")


def add_check(
    project: Project,
    check_id: str | None,
    run: str,
    on: Sequence[str],
    paths: Sequence[str],
    timeout: float | None,
    reports: Sequence[str] = (),
) -> Check:
    require_runnable([run])
    _path_spec(tuple(paths))
    require_report_places(reports)
    checks = project.setdefault("checks", [])
    if check_id and by_id(checks, check_id):
        raise invalid(f"the project already has a check named {check_id}", f"kyro check remove {check_id}")
    check: Check = {"id": check_id or next_id("check-", (c["id"] for c in checks)), "run": run, "on": list(on)}
    if paths:
        check["paths"] = list(paths)
    if timeout:
        check["timeoutSeconds"] = timeout
    if reports:
        check["reports"] = list(reports)
    checks.append(check)
    return check


def require_check(project: Project, check_id: str) -> Check:
    checks = project.get("checks", [])
    check = by_id(checks, check_id)
    if check is None:
        raise invalid(f"no check is named {check_id}; there are: {listing(c['id'] for c in checks)}", "kyro check list")
    return check


def remove_check(project: Project, check_id: str) -> Check:
    check = require_check(project, check_id)
    project["checks"].remove(check)
    return check
