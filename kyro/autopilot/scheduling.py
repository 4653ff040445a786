"""Keeping up to --jobs tasks under way, until none is ready or the run must stop."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from kyro.autopilot.building import build
from kyro.autopilot.run import Halt, Run
from kyro.domain.errors import KyroError
from kyro.domain.evidence.ownership import among
from kyro.domain.model import Task
from kyro.domain.plan.questions import open_questions
from kyro.domain.sprint.tasks import active_sprint, all_tasks, awaits_review, is_ready, passed_ids
from kyro.proof import process

BEAT_SECONDS = 0.25
INTERRUPTED = Halt("interrupted", "interrupted", "run the same command again")

Running = dict[Future[None], Task]


def work_through_tasks(run: Run) -> None:
    running: Running = {}
    with ThreadPoolExecutor(run.options.jobs) as pool:
        try:
            _start_what_is_ready(run, pool, running)
            while running:
                finished, _ = wait(running, BEAT_SECONDS, FIRST_COMPLETED)
                run.journal.beat()
                for future in finished:
                    del running[future]
                    future.result()
                if finished:
                    _start_what_is_ready(run, pool, running)
        except BaseException:
            run.halt = INTERRUPTED
            # Again and again, since a thread may start a process before it learns of the halt.
            while wait(running, 0.05).not_done:
                process.stop_all()
            raise
    run.require_not_stopping()


def _start_what_is_ready(run: Run, pool: ThreadPoolExecutor, running: Running) -> None:
    state = run.state()
    if run.halt or open_questions(state):
        return
    tasks, sprint = all_tasks(state), active_sprint(state)["n"]
    # Evidence from before this run is about the main tree, so it is reviewed there, alone.
    if not running and (waiting := next(filter(awaits_review, tasks), None)):
        running[pool.submit(_build, run, sprint, waiting, apart=False)] = waiting
        return
    under_way = {task["id"] for task in running.values()}
    # A pass is not in HEAD until its commit, and a new worktree starts from HEAD.
    passed = passed_ids(tasks) - under_way
    for task in tasks:
        if len(running) == run.options.jobs:
            return
        is_free = task["id"] not in under_way and is_ready(task, passed)
        if is_free and not any(_overlap(task, other) for other in running.values()):
            running[pool.submit(_build, run, sprint, task, apart=run.options.jobs > 1)] = task


def _overlap(one: Task, other: Task) -> bool:
    def lies_in(task: Task, wider: Task) -> bool:
        return any(
            among(wider["files_to_touch"])(path.removeprefix("./").rstrip("/")) for path in task["files_to_touch"]
        )

    return lies_in(one, other) or lies_in(other, one)


def _build(run: Run, sprint: int, task: Task, *, apart: bool) -> None:
    """What stops one task stops the run, but the others first finish the step that they are paying for."""
    try:
        build(run, sprint, task, apart=apart)
    except Halt as halt:
        run.stop(halt)
    except KyroError as error:
        # A question that was opened meanwhile is a gate, to which the route now leads.
        if error.code != "CLARIFICATION_REQUIRED" or not open_questions(run.state()):
            run.stop(Halt("error", f"{task['id']}: {error.message}", error.remedy))
