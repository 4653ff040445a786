"""The commits that a run makes: one for each task that passed, and one for the close."""

import textwrap

from kyro.autopilot.parking import forget
from kyro.autopilot.pilot import Pilot
from kyro.autopilot.task_trees import TaskTree, files_of
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Task
from kyro.domain.sprint.tasks import grade, proof
from kyro.domain.text import shorten
from kyro.proof import checkout, git, snapshot


def commit_with_state(pilot: Pilot, files: list[str], message: str) -> str:
    state_files = list(snapshot.listed(pilot.root, STATE_FOLDER))
    if files or state_files:
        pilot.journal.head = checkout.commit(pilot.root, [*files, *state_files], message)
        pilot.journal.save()
    return checkout.head(pilot.root)


def commit_task(pilot: Pilot, task_tree: TaskTree, task: Task) -> None:
    commit = commit_with_state(pilot, files_of(pilot, task_tree), _commit_message(task_tree.name, task))
    result = {"proof": proof(task), "grade": grade(task), "commit": commit}
    pilot.passed.append({"taskId": task["id"], "title": task["title"], **result})
    pilot.say(f"{task['id']}: passed ({grade(task)}), committed as {commit[:12]}")
    forget(pilot, task_tree)


def is_last_commit(pilot: Pilot, task_tree: TaskTree) -> bool:
    return git.line(pilot.root, "log", "-1", "--format=%(trailers:key=Kyro-Task,valueonly)") == task_tree.name


def _commit_message(name: str, task: Task) -> str:
    evidence, verdict = task["evidence"], task["verdict"]
    why = task["description"] or f"So that: {' '.join(task['acceptance_criteria'])}"
    paragraphs = [textwrap.fill(shorten(text, 2000), 72) for text in (why, evidence["summary"] if evidence else "")]
    trailers = [
        f"Kyro-Task: {name}",
        f"Kyro-Proof: {proof(task)}",
        f"Kyro-Grade: {grade(task)}",
        f"Kyro-Checker: {verdict and verdict['by']}",
    ]
    return "\n\n".join([f"{shorten(task['title'], 64)} ({task['id']})", *paragraphs, "\n".join(trailers)])
