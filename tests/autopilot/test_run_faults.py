"""Workers that misbehave, hosts that refuse, and runs that are stopped."""

import json
import os
import pty
import signal
import subprocess

import psutil
import pytest

from tests.running import BOTH_WAYS, job, until, wait_for, wait_until_workers_are_gone
from tests.support import KYRO, find, has_ended

pytestmark = pytest.mark.slow

STATE = ".agents/kyro/scopes/shop/sprint.json"
MISDEEDS = {
    "lies": {"shell": ":"},
    "hangs": {"shell": "touch T1.txt; sleep 600"},
    "crashes": {"shell": "touch T1.txt; kill -9 $PPID"},
    "floods": {"shell": "touch T1.txt; yes"},
    "babbles": {"say": "All done!"},
    "drops its check": {"shell": f"sed -i 's/test -f T1.txt/true/' {STATE}"},
    "wrecks the state": {"shell": f"echo '{{' > {STATE}"},
    "deletes the state": {"shell": "rm -rf .agents"},
    "runs a verb": {"shell": "kyro record-evidence T1 --disposition cancelled --reason Hard; true"},
    "hides its role": {"shell": "env -u KYRO_ROLE kyro record-evidence T1 --disposition cancelled --reason Hard; true"},
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_bad_worker_gets_no_pass_and_leaves_whole_state(project, crew, misdeed):
    project.plan(job("T1"))
    crew.script({"implementer T1": [MISDEEDS[misdeed]] * 6})
    ended = crew.run("--worker-timeout", "1" if misdeed == "hangs" else "60", code=1)
    task = project.task("T1")
    assert (ended["stopped"], task["status"], task["verdict"]) == ("blocked", "blocked", None)
    assert (task["checks"], crew.subjects(), task.get("disposition")) == (["test -f T1.txt"], [], None)
    crew.assert_tidy()


@BOTH_WAYS
def test_an_edit_of_state_or_policy_is_reported_and_not_committed(project, crew, jobs):
    project.plan(job("T1"))
    shell = f"touch T1.txt; sed -i 's/Do T1/Forged/' {STATE}; echo '{{}}' > {project.home}/policy.json"
    crew.script({"implementer T1": [{"shell": shell}]})
    warnings = " ".join(crew.run("--jobs", jobs)["warnings"])
    assert all(text in warnings for text in ("sprint.json", "policy.json", "discarded"))
    assert "Forged" not in project.git("show", f"HEAD:{STATE}")
    assert not (project.home / "policy.json").exists()


def test_a_malformed_answer_gets_one_retry(project, crew):
    project.plan(job("T1"))
    fenced = 'Here it is:\n```json\n{\n  "findings": [],\n  "met": [1]\n}\n```'
    crew.script({"checker T1": [{"say": {"findings": [], "met": [7]}}, {"say": fenced}]})
    crew.run()
    assert "7 is no criterion" in crew.briefs("checker T1")[1]
    assert len(crew.briefs("implementer T1")) == 1


@BOTH_WAYS
def test_a_checker_that_edits_loses_its_edit_and_its_say(project, crew, jobs):
    project.plan(job("T1"))
    crew.script({"checker T1": [{"shell": "echo mended > T1.txt"}, {"shell": "touch notes.txt"}]})
    crew.run("--jobs", jobs)
    assert (project.git("show", "HEAD:T1.txt"), len(crew.briefs("checker T1"))) == ("0", 2)
    assert "notes.txt" not in project.git("ls-files")
    assert project.git("show", "kyro/shop/1-T1-checker:T1.txt") == "mended"
    (project.root / "notes.txt").unlink(missing_ok=True)
    crew.assert_tidy()


@BOTH_WAYS
def test_a_workers_own_commit_becomes_the_tasks_one_commit(project, crew, jobs):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": "touch T1.txt; git add -A; git commit -qm Sneaked"}]})
    crew.run("--jobs", jobs)
    assert "Sneaked" not in project.git("log")
    assert "T1.txt" in project.git("show", "--stat")


@pytest.mark.parametrize("shell", ["exit 75", "echo 'Error: rate limit reached' >&2; exit 1", "no-such-agent"])
def test_the_hosts_trouble_is_not_counted_against_the_task(project, crew, shell):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": f"echo half >> half.txt; {shell}"}] * 4})
    for _ in range(4):
        assert crew.run(code=1)["stopped"] == "host"
        crew.assert_tidy()
    crew.run()
    assert project.git("show", "HEAD:half.txt").split() == ["half"] * 4
    assert project.git("branch", "--list", "kyro/*") == ""


def test_the_limit_on_steps_stops_a_run_and_the_next_goes_on_from_there(project, crew):
    project.plan(job("T1"))
    assert crew.run("--max-steps", "1", code=1)["stopped"] == "limit"
    crew.assert_tidy()
    crew.run()
    assert (crew.subjects(), len(crew.briefs("implementer T1"))) == (["Do T1 (T1)"], 1)


def test_it_does_not_start_over_uncommitted_code(project, crew):
    project.plan(job("T1"))
    project.write("mine.py", "x = 1\n")
    assert "mine.py" in crew.run(code=1)["message"]
    assert crew.briefs("implementer T1") == []


def test_a_commit_that_a_hook_refuses_is_made_by_the_next_run(project, crew):
    project.plan(job("T1"))
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    assert "not today" in crew.run(code=1)["message"]
    (project.root / ".git/hooks/pre-commit").unlink()
    crew.run()
    assert (crew.subjects(), len(crew.briefs("checker T1"))) == (["Do T1 (T1)"], 1)


def _held_up(project, crew, jobs="1", first=":"):
    """A run whose implementer has done half, and waits for the file `go`."""
    project.plan(job("T1"))
    pid = crew.folder / "pid"
    shell = f"{first}; echo half > half.txt; echo $$ > {pid}.new; mv {pid}.new {pid}"
    shell += f"; {until(crew.folder / 'go')}; touch T1.txt"
    crew.script({"implementer T1": [{"shell": shell}]})
    running = crew.start("--jobs", jobs)
    wait_for(pid.exists)
    return running, psutil.Process(int(pid.read_text()))


@BOTH_WAYS
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_stopped_run_takes_its_workers_along_and_the_next_carries_on(project, crew, how, jobs):
    running, worker = _held_up(project, crew, jobs, f"sed -i 's/Do T1/Forged/' {project.root / STATE}")
    running.send_signal(how)
    assert running.wait() == (-9 if how == signal.SIGKILL else 130)
    wait_for(lambda: has_ended(worker.pid))
    if how != signal.SIGKILL:
        crew.assert_tidy()
    crew.run("--jobs", jobs)
    assert (project.git("show", "HEAD:half.txt"), crew.subjects()) == ("half", ["Do T1 (T1)"])
    crew.assert_tidy()


def test_what_the_user_wrote_after_a_kill_is_not_taken_for_the_workers(project, crew):
    running, _ = _held_up(project, crew)
    running.kill()
    running.wait()
    wait_until_workers_are_gone(project)
    project.write("mine.py", "x = 1\n")
    for _ in range(2):
        assert "mine.py" in crew.run(code=1)["message"]
    assert (project.root / "half.txt").exists()


def test_meanwhile_records_are_kept_but_nobody_else_runs_or_judges(project, crew):
    running, _ = _held_up(project, crew)
    assert crew.run(code=1)["code"] == "CHECKPOINT_CONFLICT"
    project.refused("CHECKPOINT_CONFLICT", "record-evidence", "T1", "--status", "blocked", "--summary", "No.")
    project.ok("debt", "add", "--title", "Noticed meanwhile")
    (crew.folder / "go").touch()
    assert running.wait() == 0
    assert project.state()["debt"][0]["title"] == "Noticed meanwhile"


def test_a_commit_that_the_user_makes_meanwhile_is_never_rewritten(project, crew):
    running, _ = _held_up(project, crew)
    project.git("commit", "--allow-empty", "-qm", "Mine")
    (crew.folder / "go").touch()
    assert running.wait() == 1
    assert project.git("log", "-1", "--format=%s") == "Mine"


def test_a_writing_verb_refuses_inside_a_worker(project):
    project.plan()
    result = project.spawn("debt", "add", "--title", "Mine", env={"KYRO_ROLE": "implementer"})
    assert (result.code, "WRITE_NOT_PERMITTED" in result.err) == (1, True)
    assert project.spawn("next", env={"KYRO_ROLE": "implementer"}).code == 0


def test_on_a_terminal_it_asks(project, crew):
    project.plan(job("T1"))
    project.ok("clarify", "--question", "Which currency?")
    ours, theirs = pty.openpty()
    os.write(ours, b"Euros.\nn\ny\n")
    done = subprocess.run([KYRO, "run", *crew.flags], cwd=project.root, stdin=theirs, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    assert all(question in done.stderr for question in ("Which currency?", "Audit the sprint", "Close sprint 1"))
    assert (project.state()["clarifications"][0]["a"], len(project.state()["ledger"])) == ("Euros.", 1)


def test_repeated_task_ids_stop_the_run_before_any_work_and_repair_leads_on(project, crew):
    project.plan(job("T1"), job("T2"))
    with project.editing() as state:
        find(state, "T2")["id"] = "T1"
    ended = crew.run(code=1)
    assert (ended["message"], ended["remedy"]) == ("more than one task has the id T1", "kyro repair --yes")
    assert ended["cost"]["runs"] == 0
    project.ok("repair", "--yes")
    assert len(crew.run()["passed"]) == 2


@pytest.mark.parametrize(
    ("link", "target"), [("custody", "."), ("drafts", "."), ("journal.json", "whole"), ("run.lock", "whole")]
)
def test_a_link_among_the_runs_own_files_is_refused(project, crew, tmp_path_factory, link, target):
    project.plan(job("T1"))
    outside, own = tmp_path_factory.mktemp("outside"), project.home / ".local/run"
    (outside / "whole").write_text("Mine.")
    own.mkdir(parents=True, exist_ok=True)
    (own / link).unlink(missing_ok=True)
    (own / link).symlink_to(outside / target)
    refusal = crew.run(code=1)
    assert (refusal["code"], link in refusal["message"]) == ("WRITE_NOT_PERMITTED", True)
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("whole", "Mine.")]


def test_a_journal_cannot_have_a_folder_cleared_that_no_run_made(project, crew, tmp_path_factory):
    project.plan(job("T1"))
    outside = tmp_path_factory.mktemp("outside")
    (outside / "notes.txt").write_text("Mine.")
    tree = {"name": "shop/1-T1", "task_id": "T1", "declared": [], "scope": "shop"}
    tree |= {"root": str(outside), "top": str(outside)}
    journal = {"worktrees": [str(outside)], "trees": {str(outside): tree}}
    project.write(".agents/kyro/.local/run/journal.json", json.dumps(journal))
    assert len(crew.run()["passed"]) == 1
    assert (outside / "notes.txt").read_text() == "Mine."


def test_the_way_on_names_the_runs_scope_when_another_is_active(project, crew):
    project.plan(job("T1"))
    project.ok("clarify", "--question", "Which money?")
    project.plan(scope="till")
    project.ok("scope", "set-active", "till", "--yes")
    assert "kyro clarify --scope shop --question 1" in crew.run("--scope", "shop")["remedy"]
