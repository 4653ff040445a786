"""One task, from its brief to its commit: implement, check, review; and again, until it passes or is blocked."""

from contextlib import nullcontext, suppress

from kyro.autopilot import unfinished, worktrees
from kyro.autopilot.attempt import Attempt, GaveUp, Overtaken
from kyro.autopilot.run import Failed, Run, WorkerFailed
from kyro.autopilot.task_trees import Owner, TaskTree, task_name
from kyro.commands import decision_log
from kyro.commands.evidence import record_evidence
from kyro.commands.tasks import start
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.model import Task
from kyro.domain.sprint import rounds
from kyro.domain.sprint.owners import own_name
from kyro.domain.sprint.rounds import Story
from kyro.domain.sprint.tasks import awaits_review, needs_a_person
from kyro.domain.text import shorten
from kyro.store.load import load_policy


def build(run: Run, sprint: int, task: Task, *, apart: bool) -> None:
    """`apart` gives the task a git worktree of its own."""
    owner = Owner(task_name(run.scope, sprint, task["id"]), task["id"], task["files_to_touch"])
    place = worktrees.separate(run, owner) if apart else nullcontext(TaskTree(run, owner, run.root))
    with place as tree, unfinished.occupied(tree):
        if task["status"] != "done":
            with run.writing:
                started = start(run.acting("start", "implementer"), task["id"], take_over=True)
            if own_name(task.get("owner")):
                run.noted(started)
        was_tried = owner.name in run.journal.stories
        story = run.journal.stories.setdefault(owner.name, {"rounds": []})
        attempt = Attempt(tree, task["id"], sprint, story)
        is_reviewable = awaits_review(task) and not below_minimum(task, load_policy(run.workspace))
        if is_reviewable and task["evidence"] and not attempt.conflicted:
            attempt.take_up(task["evidence"], is_a_runs=was_tried)
        if why := _try(run, attempt, story):
            _escalate(run, attempt, why, story)


def _try(run: Run, attempt: Attempt, story: Story) -> str | None:
    """Returns why the task is blocked, or None once it has passed."""
    task_id = attempt.task_id
    while True:
        move = rounds.next_move(story)
        if move == "block":
            return rounds.why_it_stopped(story)
        if needs_a_person(run.task(task_id)):
            return "three reviews failed"
        if move == "consult":
            _consult_the_architect(run, attempt, story)
            continue
        try:
            attempt.make()
            return None
        except GaveUp as reason:
            return f"its implementer cannot go on: {reason}"
        except Overtaken as reason:
            run.say(f"{task_id}: {reason}")
        except Failed as failed:
            story["rounds"].append(failed.round)
            run.journal.save()
            run.say(f"{task_id}: {rounds.headlines(story)[len(story['rounds']) - 1]}")


def _consult_the_architect(run: Run, attempt: Attempt, story: Story) -> None:
    task_id, ruling = attempt.task_id, None
    try:
        answer = attempt.ask_for_a_ruling()
        ruling = answer["ruling"]
        session = run.acting("decision add", "architect")
        with run.writing:
            decision_log.add(session, answer["ruling"], answer["rationale"], tasks=[task_id])
    except WorkerFailed as failure:
        run.warn(f"{task_id} got no ruling: {failure}")
    story["ruling"] = ruling
    run.journal.save()


def _escalate(run: Run, attempt: Attempt, why: str, story: Story) -> None:
    tree, task_id = attempt.tree, attempt.task_id
    branch = unfinished.set_aside(tree)
    told = rounds.headlines(story)
    where = f" Its changes are on the branch {branch}." if branch else ""
    if not needs_a_person(run.task(task_id)):
        with run.writing:
            _record_block(run, task_id, f"{shorten(why, 600)}.{where}", told, where)
    # After a person has unblocked it, the task starts afresh, and the branch is theirs.
    tree.saved = None
    run.journal.parked.pop(tree.owner.name, None)
    run.journal.stories.pop(tree.owner.name, None)
    run.blocked.append({"taskId": task_id, "reason": why, "story": told, "branch": branch})
    run.say(f"{task_id}: blocked: {shorten(why, 200)}")


def _record_block(run: Run, task_id: str, summary: str, told: list[str], where: str) -> None:
    session = run.acting("record-evidence", "implementer")
    with suppress(KyroError):
        record_evidence(session, task_id, summary, notes="\n".join(told), status="blocked")
        return
    # The story quotes workers, so it may hold what looks like a secret, which state must not.
    record_evidence(session, task_id, f"`kyro run` gave up.{where}", status="blocked")
