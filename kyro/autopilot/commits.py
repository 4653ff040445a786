"""The commits that a run makes: one for each task that passed, and one for the close."""

import textwrap

from kyro.autopilot.run import Run
from kyro.autopilot.task_trees import TaskTree, files_of
from kyro.autopilot.unfinished import forget
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Task
from kyro.domain.sprint.tasks import grade, proof
from kyro.domain.text import shorten
from kyro.proof import checkout, git, snapshot


def commit_with_state(run: Run, files: list[str], message: str) -> str:
    state_files = list(snapshot.listed(run.root, STATE_FOLDER))
    if files or state_files:
        run.journal.head = checkout.commit(run.root, [*files, *state_files], message)
        run.journal.save()
    return checkout.head(run.root)


def commit_task(run: Run, task_tree: TaskTree, task: Task) -> None:
    commit = commit_with_state(run, files_of(run, task_tree), _commit_message(task_tree.name, task))
    result = {"proof": proof(task), "grade": grade(task), "commit": commit}
    run.passed.append({"taskId": task["id"], "title": task["title"], **result})
    run.say(f"{task['id']}: passed ({grade(task)}), committed as {commit[:12]}")
    forget(run, task_tree)


def is_last_commit(run: Run, task_tree: TaskTree) -> bool:
    return git.line(run.root, "log", "-1", "--format=%(trailers:key=Kyro-Task,valueonly)") == task_tree.name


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
