"""One task, from its brief to its commit: implement, check, review; and again, until it passes or is blocked."""

from contextlib import nullcontext, suppress

from kyro.autopilot import benches, parking, worktrees
from kyro.autopilot.accounts import Account
from kyro.autopilot.attempt import Attempt, Failed, GaveUp
from kyro.autopilot.benches import Bench
from kyro.autopilot.pilot import Pilot
from kyro.autopilot.workers import WorkerFailed
from kyro.domain import rounds
from kyro.domain.errors import KyroError
from kyro.domain.grades import below_minimum
from kyro.domain.model import Task
from kyro.domain.rounds import Story
from kyro.domain.tasks import awaits_review, needs_a_person
from kyro.domain.text import shorten
from kyro.store.load import load_policy
from kyro.verbs import decision_log
from kyro.verbs.evidence import record_evidence
from kyro.verbs.tasks import start


def build(pilot: Pilot, sprint: int, task: Task, *, apart: bool) -> None:
    """`apart` gives the task a git worktree of its own."""
    here = Bench(benches.task_name(pilot.scope, sprint, task["id"]), task["id"], task["files_to_touch"], pilot.root)
    place = worktrees.separate(pilot, here) if apart else nullcontext(here)
    with place as bench, parking.occupied(pilot, bench):
        if task["status"] == "pending":
            start(pilot.acting("start", "implementer"), task["id"])
        story = pilot.journal.stories.setdefault(bench.name, {"rounds": []})
        attempt = Attempt(pilot, bench, sprint, story, parking.resume(pilot, bench))
        is_reviewable = awaits_review(task) and not below_minimum(task, load_policy(pilot.workspace))
        if is_reviewable and task["evidence"] and not attempt.conflicted:
            attempt.account = Account.of_evidence(task["evidence"])
        if why := _try(pilot, attempt, story):
            _escalate(pilot, bench, why, story)


def _try(pilot: Pilot, attempt: Attempt, story: Story) -> str | None:
    """Returns why the task is blocked, or None once it has passed."""
    task_id = attempt.bench.task_id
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
    task_id, ruling = attempt.bench.task_id, None
    try:
        answer = attempt.ask_for_a_ruling()
        ruling = answer["ruling"]
        session = pilot.acting("decision add", "architect")
        decision_log.add(session, answer["ruling"], answer["rationale"], tasks=[task_id])
    except WorkerFailed as failure:
        pilot.warn(f"{task_id} got no ruling: {failure}")
    story["ruling"] = ruling
    pilot.journal.save()


def _escalate(pilot: Pilot, bench: Bench, why: str, story: Story) -> None:
    branch = parking.park(pilot, bench)
    told = rounds.headlines(story)
    where = f" Its changes are on the branch {branch}." if branch else ""
    if not needs_a_person(pilot.task(bench.task_id)):
        _record_block(pilot, bench.task_id, f"{shorten(why, 600)}.{where}", told, where)
    # After a person has unblocked it, the task starts afresh, and the branch is theirs.
    pilot.journal.parked.pop(bench.name, None)
    pilot.journal.stories.pop(bench.name, None)
    pilot.blocked.append({"taskId": bench.task_id, "reason": why, "story": told, "branch": branch})
    pilot.say(f"{bench.task_id}: blocked: {shorten(why, 200)}")


def _record_block(pilot: Pilot, task_id: str, summary: str, told: list[str], where: str) -> None:
    session = pilot.acting("record-evidence", "implementer")
    with suppress(KyroError):
        record_evidence(session, task_id, summary, notes="\n".join(told), status="blocked")
        return
    # The story quotes workers, so it may hold what looks like a secret, which state must not.
    record_evidence(session, task_id, f"`kyro run` gave up.{where}", status="blocked")
