"""One task, from its brief to its commit: implement, check, review; and again, until it passes or is blocked."""

from contextlib import nullcontext, suppress

from kyro.autopilot import parking, task_trees, worktrees
from kyro.autopilot.accounts import Account
from kyro.autopilot.attempt import Attempt, Failed, GaveUp
from kyro.autopilot.pilot import Pilot
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.workers import WorkerFailed
from kyro.commands import decision_log
from kyro.commands.evidence import record_evidence
from kyro.commands.tasks import start
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.model import Task
from kyro.domain.sprint import rounds
from kyro.domain.sprint.rounds import Story
from kyro.domain.sprint.tasks import awaits_review, needs_a_person
from kyro.domain.text import shorten
from kyro.store.load import load_policy


def build(pilot: Pilot, sprint: int, task: Task, *, apart: bool) -> None:
    """`apart` gives the task a git worktree of its own."""
    here = TaskTree(
        task_trees.task_name(pilot.scope, sprint, task["id"]), task["id"], task["files_to_touch"], pilot.root
    )
    place = worktrees.separate(pilot, here) if apart else nullcontext(here)
    with place as task_tree, parking.occupied(pilot, task_tree):
        if task["status"] == "pending":
            start(pilot.acting("start", "implementer"), task["id"])
        story = pilot.journal.stories.setdefault(task_tree.name, {"rounds": []})
        attempt = Attempt(pilot, task_tree, sprint, story, parking.resume(pilot, task_tree))
        is_reviewable = awaits_review(task) and not below_minimum(task, load_policy(pilot.workspace))
        if is_reviewable and task["evidence"] and not attempt.conflicted:
            attempt.account = Account.of_evidence(task["evidence"])
        if why := _try(pilot, attempt, story):
            _escalate(pilot, task_tree, why, story)


def _try(pilot: Pilot, attempt: Attempt, story: Story) -> str | None:
    """Returns why the task is blocked, or None once it has passed."""
    task_id = attempt.task_tree.task_id
    while True:
        move = rounds.next_move(story)
        if move == "block":
            return rounds.why_it_stopped(story)
        if needs_a_person(pilot.task(task_id)):
            return "three reviews failed"
        if move == "consult":
            _consult_the_architect(pilot, attempt, story)
            continue
        try:
            attempt.run()
            return None
        except GaveUp as reason:
            return f"its implementer cannot go on: {reason}"
        except Failed as failed:
            story["rounds"].append(failed.round)
            pilot.journal.save()
            pilot.say(f"{task_id}: {rounds.headlines(story)[len(story['rounds']) - 1]}")


def _consult_the_architect(pilot: Pilot, attempt: Attempt, story: Story) -> None:
    task_id, ruling = attempt.task_tree.task_id, None
    try:
        answer = attempt.ask_for_a_ruling()
        ruling = answer["ruling"]
        session = pilot.acting("decision add", "architect")
        decision_log.add(session, answer["ruling"], answer["rationale"], tasks=[task_id])
    except WorkerFailed as failure:
        pilot.warn(f"{task_id} got no ruling: {failure}")
    story["ruling"] = ruling
    pilot.journal.save()


def _escalate(pilot: Pilot, task_tree: TaskTree, why: str, story: Story) -> None:
    branch = parking.park(pilot, task_tree)
    told = rounds.headlines(story)
    where = f" Its changes are on the branch {branch}." if branch else ""
    if not needs_a_person(pilot.task(task_tree.task_id)):
        _record_block(pilot, task_tree.task_id, f"{shorten(why, 600)}.{where}", told, where)
    # After a person has unblocked it, the task starts afresh, and the branch is theirs.
    pilot.journal.parked.pop(task_tree.name, None)
    pilot.journal.stories.pop(task_tree.name, None)
    pilot.blocked.append({"taskId": task_tree.task_id, "reason": why, "story": told, "branch": branch})
    pilot.say(f"{task_tree.task_id}: blocked: {shorten(why, 200)}")


def _record_block(pilot: Pilot, task_id: str, summary: str, told: list[str], where: str) -> None:
    session = pilot.acting("record-evidence", "implementer")
    with suppress(KyroError):
        record_evidence(session, task_id, summary, notes="\n".join(told), status="blocked")
        return
    # The story quotes workers, so it may hold what looks like a secret, which state must not.
    record_evidence(session, task_id, f"`kyro run` gave up.{where}", status="blocked")
