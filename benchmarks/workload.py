"""A git repository with a large sprint, half of it passed, built through Kyro's own verbs."""

import contextlib
import io
import json
import subprocess
from pathlib import Path

from kyro.cli.main import run

TASKS_PER_PHASE = 25
# It does nothing, so that the figures are Kyro's time and not a test suite's.
CHECK = "exit 0"


def git(root: Path, *words: str) -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=root, check=True)


def commit(root: Path) -> None:
    git(root, "add", ".")
    git(root, "commit", "-qm", "Work")


def kyro(root: Path, *words: str) -> None:
    said = io.StringIO()
    with contextlib.chdir(root), contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        status = run(list(words))
    if status:
        raise SystemExit(f"kyro {' '.join(words)} failed:\n{said.getvalue()}")


def task(n: int) -> dict[str, object]:
    return {
        "id": f"T{n}",
        "title": f"Export report {n} as CSV",
        "description": f"Add an exporter for report {n} that streams its rows, with a header, and register it.",
        "context": "Reports can hold a million rows, so none may be loaded whole. Dates are written in UTC.",
        "files_to_touch": [f"reports/report_{n}.py", f"tests/test_report_{n}.py"],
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
        "scope": "exports",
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


def write_code(root: Path, n: int) -> None:
    names = [f"reports/report_{n}.py", f"tests/test_report_{n}.py"]
    for name in names:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("".join(f"COLUMN_{i} = 'report {n}, column {i}'\n" for i in range(60)))


def build(root: Path, size: int) -> str:
    """Returns the id of the next task, whose code is written and not committed."""
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    kyro(root, "init")
    (root / "plan.json").write_text(json.dumps(plan(size)))
    commit(root)
    kyro(root, "plan", "--from", "plan.json")
    for n in range(1, 11):
        kyro(root, "rule", "add", "--rule", f"Exporters in group {n} stream their rows.", "--tag", "architecture")
        kyro(root, "debt", "add", "--title", f"Report group {n} has no load test")
    for n in range(1, size // 2 + 1):
        write_code(root, n)
        kyro(root, "record-evidence", f"T{n}", "--summary", f"Added the exporter for report {n}, with three tests.")
        kyro(root, "review", f"T{n}", "--verdict", "pass")
    commit(root)
    write_code(root, size // 2 + 1)
    return f"T{size // 2 + 1}"
