"""Get a checker's opinion of a task's work, and record it as a verdict."""

from collections.abc import Callable

from kyro.autopilot.run import Failed, Run, WorkerFailed
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.workers import Step, ask
from kyro.commands.review import review
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Task
from kyro.domain.sprint import rounds
from kyro.domain.sprint.lenses import lenses_for
from kyro.domain.sprint.rounds import Story
from kyro.scanning.texts import without_secrets


def opinion_of(tree: TaskTree, task: Task, story: Story, step: Callable[[], Step]) -> Json:
    """Ask a checker for each lens that the task needs. What one said of these very files is not paid for again."""
    if story.get("reviewed") != tree.identity:
        story["reviewed"], story["opinions"] = tree.identity, {}
    opinions = story["opinions"]
    # A task that needs no lens gets one checker, whose opinion is kept under the empty name.
    for lens in lenses_for(task) or [""]:
        if lens not in opinions:
            opinions[lens] = _ask(tree.run, task, step(), lens)
            tree.run.journal.save()
    return rounds.merged_opinion(opinions)


def _ask(run: Run, task: Task, step: Step, lens: str) -> Json:
    parts = ({"Your lens": lens} if lens else {}) | step.parts
    try:
        return ask(
            run, step._replace(parts=parts, lens=lens, problems=lambda said: rounds.unknown_criteria(task, said))
        )
    except WorkerFailed as failure:
        raise Failed("checker", str(failure)) from None


def record_verdict(run: Run, task: Task, opinion: Json) -> None:
    session, (verdict, findings) = run.acting("review", "checker"), rounds.verdict_of(task, opinion)
    met = [str(number) for number in opinion["met"]]
    try:
        answer = review(session, task["id"], verdict, checked=met, findings=findings)
    except KyroError as error:
        if error.code != "GATE_FAILED":
            raise
        verdict, findings = "fail", [*findings, without_secrets(f"critical:{error.message}")]
        answer = review(session, task["id"], verdict, checked=met, findings=findings)
    run.noted(answer, task["id"])
    if verdict == "fail":
        raise Failed("review", f"the review failed: {'; '.join(filter(rounds.is_critical, findings))}")
