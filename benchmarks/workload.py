"""A git repository with a large sprint, half of it passed."""

import contextlib
import io
import json
import os
import subprocess
import time
from pathlib import Path

from kyro.app.change import changing
from kyro.app.session import Session
from kyro.cli.main import run
from kyro.domain.model import Evidence
from kyro.domain.sprint import review, work
from kyro.domain.sprint.tasks import all_tasks
from kyro.proof.fingerprint import present
from kyro.store.load import load_policy
from kyro.store.workspace import Workspace

SCOPE = "exports"
TASKS_PER_PHASE = 25
SMALL_SPRINT = 10
PASSED_BY_VERBS = 2
# It does nothing, so that the figures are Kyro's time and not a test suite's.
CHECK = "exit 0"


def git(root: Path, *words: str) -> None:
    subprocess.run(["git", *words], cwd=root, check=True)


def start_repository(root: Path) -> None:
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "gc.auto", "0")
    git(root, "config", "user.name", "Benchmark")
    git(root, "config", "user.email", "benchmark@example.invalid")


def commit(root: Path) -> None:
    # git reads a file again on every call if it is as new as the index, which real work is not for long.
    for path in root.glob("*/*.py"):
        os.utime(path, (time.time() - 60,) * 2)
    git(root, "add", ".")
    git(root, "commit", "-qm", "Work")


def kyro(root: Path, *words: str) -> str:
    said = io.StringIO()
    with contextlib.chdir(root), contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        status = run(list(words))
    if status:
        raise SystemExit(f"kyro {' '.join(words)} failed:\n{said.getvalue()}")
    return said.getvalue()


def files(n: int) -> list[str]:
    return [f"reports/report_{n}.py", f"tests/test_report_{n}.py"]


def summary(n: int) -> str:
    return f"Added the exporter for report {n}, with three tests."


def task(n: int) -> dict[str, object]:
    return {
        "id": f"T{n}",
        "title": f"Export report {n} as CSV",
        "description": f"Add an exporter for report {n} that streams its rows, with a header, and register it.",
        "context": "Reports can hold a million rows, so none may be loaded whole. Dates are written in UTC.",
        "files_to_touch": files(n),
        "acceptance_criteria": [
            f"Report {n} exports a header and one line for each row.",
            "A value that holds a comma or a quote is quoted.",
            "An empty report exports its header alone.",
        ],
        "checks": [CHECK],
        "depends_on": [f"T{n - 1}"] if n % 5 != 1 else [],
        "scenario_refs": [f"S{(n - 1) // TASKS_PER_PHASE + 1}"],
    }


def plan(size: int) -> dict[str, object]:
    tasks = [task(n) for n in range(1, size + 1)]
    groups = dict(enumerate((tasks[i : i + TASKS_PER_PHASE] for i in range(0, size, TASKS_PER_PHASE)), 1))
    return {
        "scope": SCOPE,
        "title": "Exports",
        "objective": "Every report can be exported.",
        "successCriteria": ["Each report opens in a spreadsheet."],
        "spec": {"requirements": [{"id": f"R{n}", "statement": f"Report group {n} exports as CSV."} for n in groups]},
        "sprint": {"slug": "csv", "title": "CSV", "objective": "Export every report as CSV."},
        "phases": [{"id": f"P{n}", "title": f"Report group {n}", "tasks": group} for n, group in groups.items()],
        "definitionOfDone": ["Every exporter has tests."],
        "scenarios": [
            {"id": f"S{n}", "requirement": f"R{n}", "given": "a report", "when": "it is exported", "then": "it is CSV"}
            for n in groups
        ],
    }


def submit(root: Path, given: dict[str, object]) -> None:
    source = root / "plan.json"
    source.write_text(json.dumps(given))
    kyro(root, "plan", "--from", source.name)
    source.unlink()


def write_code(root: Path, n: int) -> None:
    for name in files(n):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("".join(f"COLUMN_{i} = 'report {n}, column {i}'\n" for i in range(60)))


def pass_at_once(root: Path, numbers: range) -> None:
    """What `record-evidence` and `review` would leave, by the same rules but in one transaction."""
    workspace = Workspace(root)
    policy = load_policy(workspace)
    with changing(Session(workspace, root, "review", scope=SCOPE), "checker") as change:
        tasks = all_tasks(change.state)
        for n in numbers:
            write_code(root, n)
            passing, contents = tasks[n - 1], present(root, files(n))
            evidence: Evidence = {
                "summary": summary(n),
                "validation": [],
                "files_changed": files(n),
                "by": "maker",
                "recordedAt": change.act.at,
                "runs": [{"command": CHECK, "exitCode": 0, "durationMs": 1}],
                "fingerprint": contents.fingerprint,
                "executable": [],
                "grade": "checked",
                "failedBefore": [],
                "brokenTests": [],
                "why": "Its checks only lint, or do nothing, so none can fail without it.",
            }
            work.record(passing, evidence, "done")
            review.judge(passing, review.draft_verdict(passing, "pass", (), (), (), change.act), contents, policy)
            change.trace("gate_approved", gate="checker", taskId=passing["id"])
        change.commit(f"{len(numbers)} tasks passed")


def add_records(root: Path) -> None:
    for n in range(1, 11):
        kyro(root, "rule", "add", "--rule", f"Exporters in group {n} stream their rows.", "--tag", "architecture")
        kyro(root, "debt", "add", "--title", f"Report group {n} has no load test")


def close_sprints(root: Path, whole: dict[str, object], count: int) -> dict[str, object]:
    """Start the plan's scope, close small sprints in it, and return the rest of the plan."""
    rest = {key: whole[key] for key in ("sprint", "phases", "definitionOfDone", "scenarios")}
    sprints = [{"slug": f"part-{n}", "title": f"Part {n}"} for n in range(count)]
    roadmap = {"sprints": [*sprints, {"slug": "csv", "title": "CSV"}]}
    submit(root, {key: value for key, value in whole.items() if key not in rest} | {"roadmap": roadmap})
    tasks = [task(n) | {"scenario_refs": []} for n in range(1, SMALL_SPRINT + 1)]
    small = {"phases": [{"id": "P1", "title": "Work", "tasks": tasks}], "definitionOfDone": rest["definitionOfDone"]}
    for sprint in sprints:
        submit(root, small | {"sprint": sprint | {"objective": "Export some reports."}})
        pass_at_once(root, range(1, SMALL_SPRINT + 1))
        kyro(root, "close-sprint", "--summary", "Ten more reports export as CSV.", "--yes")
    for n in range(1, SMALL_SPRINT + 1):
        for name in files(n):
            (root / name).unlink()
    return rest


def next_task(size: int) -> int:
    return size // 2 + 1


def build(root: Path, size: int, *, closed_sprints: int = 0, scopes: int = 1) -> Path:
    """The history is made before the folder becomes a repository, which saves hundreds of calls to git."""
    kyro(root, "init")
    given = close_sprints(root, plan(size), closed_sprints) if closed_sprints else plan(size)
    for n in range(1, scopes):
        submit(root, plan(SMALL_SPRINT) | {"scope": f"area-{n}"})
    start_repository(root)
    kyro(root, "init")
    commit(root)
    submit(root, given)
    kyro(root, "scope", "set-active", SCOPE, "--yes")
    add_records(root)
    for n in range(1, PASSED_BY_VERBS + 1):
        write_code(root, n)
        kyro(root, "record-evidence", f"T{n}", "--summary", summary(n))
        kyro(root, "review", f"T{n}", "--verdict", "pass")
    pass_at_once(root, range(PASSED_BY_VERBS + 1, next_task(size)))
    commit(root)
    kyro(root, "doctor", "--artifacts")
    return root
