import hashlib
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support import KYRO, has_ended, task

DONE = ("record-evidence", "T1", "--summary", "Done.")
WITH_A_CHILD = "sleep 60 & echo $! > started; mv started child; wait"


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def child_has_ended(project):
    return has_ended(int((project.root / "child").read_text()))


def test_evidence_holds_the_runs_and_the_files_that_the_sprint_changed(project):
    project.write("earlier.txt", "not this sprint's\n")
    project.plan(task("T1", checks=["test -f cart.txt"]))
    project.write("cart.txt", "works\r\n")
    (project.root / "README.md").unlink()
    project.commit()
    data = project.ok(*DONE, "--validation", "touch executed", cwd=project.home)
    assert data["proof"] == "proven"
    assert data["evidence"]["fingerprint"] == {"README.md": None, "cart.txt": hashlib.sha256(b"works\n").hexdigest()}
    assert [(run["command"], run["exitCode"]) for run in data["evidence"]["runs"]] == [("test -f cart.txt", 0)]
    assert not (project.root / "executed").exists()


def test_a_later_task_covers_only_its_own_changes_and_reopens_nothing(project):
    project.plan(task("T1"), task("T2"))
    project.write("a.txt", "one")
    project.write("b.txt", "one")
    project.finish("T1")
    project.write("b.txt", "two")
    assert project.finish("T2")["nextAction"] == "qa_or_close"
    assert project.task("T2")["evidence"]["files_changed"] == ["b.txt"]


def test_named_files_may_be_folders_or_deletions_but_not_outside(project):
    project.plan()
    for name in ("src/a.py", "other.py", "../outside.py"):
        project.write(name, "x")
    (project.root / "README.md").unlink()
    (project.root / "loop").symlink_to("loop")
    project.refused("INVALID_INPUT", *DONE, "--file", "../outside.py")
    project.refused("INVALID_INPUT", *DONE, "--file", "loop/a.py")
    evidence = project.ok(*DONE, "--file", "src", "--file", "README.md")["evidence"]
    assert evidence["files_changed"] == ["README.md", "src/a.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not allow such a name")
def test_a_file_name_that_is_not_unicode_is_named_in_the_refusal(project):
    project.plan()
    project.write(os.fsdecode(b"caf\xe9.txt"), "x")
    assert "caf\\xe9.txt" in project.refused("INVALID_INPUT", *DONE)["message"]


def test_a_report_that_a_check_rewrites_is_left_out(project):
    project.plan(task("T1", checks=["echo run >> report.txt"]))
    project.ok(*DONE)
    data = project.ok(*DONE)
    assert data["evidence"]["files_changed"] == []
    assert "report.txt" in data["warnings"][0]


def test_a_check_limited_to_other_paths_or_occasions_does_not_run(project):
    project.ok("check", "add", "--run", "exit 1", "--path", "*.rs")
    project.ok("check", "add", "--run", "exit 2", "--on", "commit,close")
    project.plan()
    project.write("cart.py", "x")
    assert project.ok(*DONE)["evidence"]["runs"] == []


def test_a_flood_is_cut_to_its_end_and_kept_whole_in_the_log(project):
    project.plan(task("T1", checks=["seq 300000; printf '\\377the end'; exit 3"]))
    error = project.refused("CHECK_FAILED", *DONE)
    assert len(error["message"]) < 2500
    assert "exited with 3" in error["message"]
    assert error["details"]["output"].endswith("the end")
    assert (project.root / error["details"]["log"]).read_bytes().count(b"\n") == 300000
    assert ".cache" not in project.git("status", "--porcelain", "-uall")


def test_a_check_is_shown_first_and_cannot_wait_for_input(project):
    project.plan(task("T1", checks=["test -z $(cat)"]))
    result = project.spawn(*DONE, stdin="meant-for-kyro")
    assert (result.code, result.err) == (0, "running: test -z $(cat)\n")


def test_a_check_past_its_limit_is_stopped_with_its_children(project):
    project.ok("check", "add", "--run", WITH_A_CHILD, "--timeout", "1")
    project.plan()
    assert "timed out after 1 s" in project.refused("CHECK_FAILED", *DONE)["message"]
    assert eventually(lambda: child_has_ended(project))


def test_a_check_that_passes_leaves_no_child(project):
    project.plan(task("T1", checks=["sleep 60 & echo $! > child"]))
    project.ok(*DONE)
    assert eventually(lambda: child_has_ended(project))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_check_ends_when_kyro_is_ended(project, ending):
    project.plan(task("T1", checks=[f"sleep 0.2; {WITH_A_CHILD}"]))
    with subprocess.Popen([KYRO, *DONE], cwd=project.root) as kyro:
        assert eventually((project.root / "child").exists)
        kyro.send_signal(ending)
    assert eventually(lambda: child_has_ended(project))
    assert project.task("T1")["evidence"] is None


def test_a_fourth_task_in_progress_only_warns(project):
    project.plan(*(task(f"T{n}") for n in range(4)))
    assert [len(project.ok("start", f"t{n}")["warnings"]) for n in range(4)] == [0, 0, 0, 1]
