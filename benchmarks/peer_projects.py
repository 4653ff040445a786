"""The usual workload in each peer's own format, and how to see that a write reached it."""

import json
from pathlib import Path

from benchmarks import workload
from kyro.domain.sprint.tasks import find_task
from kyro.store.load import load_state
from kyro.store.workspace import Workspace

# With its look at other branches and at remotes off, which is Backlog.md's fastest setting.
BACKLOG_CONFIG = """project_name: "Exports"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
task_prefix: "task"
auto_commit: false
remote_operations: false
check_active_branches: false
"""
BACKLOG_TASK = """---
id: TASK-{n}
title: {title}
status: {status}
assignee: []
created_date: '2026-01-05 09:00'
labels: []
dependencies: [{dependencies}]
modified_files: [{files}]
ordinal: {n}000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
{description} {context}
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
{criteria}
<!-- AC:END -->
"""
TASK_MASTER_TASKS = ".taskmaster/tasks/tasks.json"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def tasks(size: int) -> list[tuple[int, dict, bool]]:
    """Each task's number, its definition, and whether it is done."""
    return [(n, workload.task(n), n < workload.next_task(size)) for n in range(1, size + 1)]


def box(done: bool) -> str:
    return "- [x]" if done else "- [ ]"


def backlog(root: Path, size: int) -> None:
    write(root / "backlog/config.yml", BACKLOG_CONFIG)
    for n, task, done in tasks(size):
        text = BACKLOG_TASK.format(
            n=n,
            status="Done" if done else "To Do",
            dependencies=", ".join(name.replace("T", "TASK-") for name in task["depends_on"]),
            files=", ".join(task["files_to_touch"]),
            criteria="\n".join(f"{box(done)} #{i} {line}" for i, line in enumerate(task["acceptance_criteria"], 1)),
            **task,
        )
        write(root / f"backlog/tasks/task-{n} - {task['title'].replace(' ', '-')}.md", text)


def openspec(root: Path, size: int) -> None:
    """Its tasks are one line each, with no field for criteria or dependencies."""
    change, lines = root / "openspec/changes" / workload.SCOPE, []
    for n, task, done in tasks(size):
        group, place = divmod(n - 1, workload.TASKS_PER_PHASE)
        if place == 0:
            lines.append(f"\n## {group + 1}. Report group {group + 1}\n")
        lines.append(f"{box(done)} {group + 1}.{place + 1} {task['title']}. {task['description']}")
    write(root / "openspec/config.yaml", "schema: spec-driven\n")
    write(change / ".openspec.yaml", "schema: spec-driven\n")
    write(change / "proposal.md", "## Why\n\nEvery report can be exported.\n\n## What Changes\n\n- CSV exporters.\n")
    write(change / "tasks.md", "\n".join(lines) + "\n")


def task_master(root: Path, size: int) -> None:
    listed = [
        {
            "id": n,
            "title": task["title"],
            "description": task["description"],
            "details": f"{task['context']} Files: {', '.join(task['files_to_touch'])}",
            "testStrategy": " ".join(task["acceptance_criteria"]),
            "status": "done" if done else "pending",
            "priority": "medium",
            "dependencies": [int(name.removeprefix("T")) for name in task["depends_on"]],
            "subtasks": [],
        }
        for n, task, done in tasks(size)
    ]
    write(root / ".taskmaster/config.json", json.dumps({"global": {"anonymousTelemetry": False}}))
    write(root / TASK_MASTER_TASKS, json.dumps({"master": {"tasks": listed, "metadata": {}}}, indent=2))


def kyro_wrote(root: Path, n: int) -> bool:
    return find_task(load_state(Workspace(root), workload.SCOPE), f"T{n}")["status"] == "in_progress"


def backlog_wrote(root: Path, n: int) -> bool:
    (path,) = root.glob(f"backlog/tasks/task-{n} - *.md")
    return "status: In Progress" in path.read_text()


def openspec_wrote(root: Path, n: int) -> bool:
    return (root / f"openspec/changes/report-{n}/.openspec.yaml").is_file()


def task_master_wrote(root: Path, n: int) -> bool:
    return json.loads((root / TASK_MASTER_TASKS).read_bytes())["master"]["tasks"][n - 1]["status"] == "in-progress"
