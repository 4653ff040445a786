"""A run that is killed at the worst moment, and the run after it."""

import pytest

from tests.running import BOTH_WAYS, job, until, wait_for

pytestmark = pytest.mark.slow

STATE = ".agents/kyro/scopes/shop/sprint.json"


def kill_when(crew, *flags):
    """Kill the run once something has made the file `now`."""
    running = crew.start("--approve", "close", *flags)
    wait_for((crew.folder / "now").exists)
    running.kill()
    running.wait()


def assert_carries_on(project, crew, *flags):
    assert crew.run("--approve", "close", *flags)["stopped"] == "done"
    assert project.git("log", "--format=%s").splitlines() == ["Close sprint 1 of shop", "Do T1 (T1)", "Start"]
    assert project.git("status", "--porcelain") == project.git("branch", "--list", "kyro/*") == ""
    crew.assert_tidy()


def test_a_workers_commit_of_forged_state_does_not_outlast_a_kill(project, crew):
    project.plan(job("T1"))
    shell = f"sed -i 's/Do T1/Forged/' {STATE}; git add -A; git commit -qm Sneaked; touch {crew.folder}/now; sleep 60"
    crew.script({"implementer T1": [{"shell": shell}]})
    kill_when(crew)
    assert_carries_on(project, crew)


@BOTH_WAYS
@pytest.mark.parametrize("hook", ["pre-commit", "post-commit"])
def test_a_kill_during_a_commit_leaves_one_commit_and_no_branch(project, crew, hook, jobs):
    project.plan(job("T1"))
    crew.run("--jobs", jobs, "--max-steps", "1", code=1)
    script = f"#!/bin/sh\ntest -e {crew.folder}/now || {{ touch {crew.folder}/now; sleep 1; }}\n"
    project.write(f".git/hooks/{hook}", script).chmod(0o755)
    kill_when(crew, "--jobs", jobs)
    assert_carries_on(project, crew, "--jobs", jobs)


def test_a_kill_during_set_up_leaves_no_worktree_and_no_junk(project, crew):
    project.plan(job("T1"))
    kill_when(crew, "--jobs", "2", "--setup", f"touch junk {crew.folder}/now; {until('never')}")
    assert_carries_on(project, crew, "--jobs", "2")
    assert "junk" not in project.git("ls-files")


def test_a_close_that_was_not_committed_is_committed_by_the_next_run(project, crew):
    project.plan(job("T1"))
    crew.run()
    hook = project.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    crew.run("--approve", "close", code=1)
    hook.unlink()
    assert_carries_on(project, crew)


@BOTH_WAYS
def test_a_kill_while_work_is_parked_leaves_no_stray_branch(project, crew, jobs):
    project.plan(job("T1"))
    now = crew.folder / "now"
    script = f"""#!/bin/sh
        if test $1 = committed && grep -q heads/kyro/ && ! test -e {now}; then touch {now}; sleep 0.3; fi"""
    project.write(".git/hooks/reference-transaction", script).chmod(0o755)
    kill_when(crew, "--jobs", jobs, "--max-steps", "1")
    assert_carries_on(project, crew, "--jobs", jobs)


def test_a_task_is_not_committed_again_with_what_was_recorded_after_the_kill(project, crew):
    project.plan(job("T1"))
    hook = project.write(".git/hooks/post-commit", f"#!/bin/sh\ntouch {crew.folder}/now; sleep 0.5\n")
    hook.chmod(0o755)
    kill_when(crew)
    project.ok("debt", "add", "--title", "Noticed after the kill")
    crew.run()
    assert crew.subjects() == ["Do T1 (T1)"]
