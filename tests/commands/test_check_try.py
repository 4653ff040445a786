import json
import os
import pty
import re
import subprocess

import pytest

from kyro.commands import pre_approved
from kyro.proof.programs import missing_program
from tests.support import KYRO, Project

LEAVES_A_MARK = "from pathlib import Path\ndef test_it():\n    Path('ran').touch()\n    assert {}\n"


def add(project, check_id, run, *more):
    project.ok("check", "add", check_id, "--run", run, *more, "--yes")


def at_a_terminal(project, typed, *words):
    ours, theirs = pty.openpty()
    try:
        os.write(ours, typed.encode())
        done = subprocess.run(
            [KYRO, *words], cwd=project.root, stdin=theirs, capture_output=True, text=True, timeout=60
        )
    finally:
        os.close(ours)
        os.close(theirs)
    assert done.returncode == 0, done.stderr
    return done.stderr + done.stdout


def test_every_check_is_tried_even_after_a_failure_and_nothing_is_recorded(project):
    add(project, "red", "echo broken; exit 3")
    add(project, "green", "true", "--on", "commit", "--path", "elsewhere")
    before = project.snapshot()
    result = project.run("check", "try")
    assert result.code == 1
    assert re.match(r"red failed in [\d.]+ s \(exited with 3\)\n  broken\n.*\ngreen passed in [\d.]+ s\n$", result.out)
    assert "kyro check try red" in result.err
    assert project.snapshot() == before


def test_only_the_named_checks_are_tried_and_a_wrong_name_runs_none(project):
    add(project, "mark", "touch ran")
    add(project, "green", "true")
    assert [(one["id"], one["passed"]) for one in project.ok("check", "try", "green")["tried"]] == [("green", True)]
    assert "mark, green" in project.refused("INVALID_INPUT", "check", "try", "mark", "nope")["message"]
    assert not (project.root / "ran").exists()


def test_a_check_keeps_its_own_time_limit(project):
    add(project, "slow", "sleep 30", "--timeout", "1")
    assert "timed out after 1 s" in project.run("check", "try").out


def test_with_no_checks_the_next_step_is_named(project, tmp_path):
    assert project.refused("INVALID_INPUT", "check", "try")["remedy"].startswith("kyro check add")
    assert Project(tmp_path / "bare").refused("INVALID_INPUT", "check", "try")["remedy"] == "kyro init"


def test_it_is_not_pre_approved():
    assert not {"check", "check try", "init"} & set(pre_approved())


@pytest.mark.parametrize(
    ("passes", "said"), [(True, r"test passed in [\d.]+ s"), (False, "the check test fails; mend")]
)
def test_init_at_a_terminal_offers_a_try_and_keeps_the_check(project, passes, said):
    project.write("test_it.py", LEAVES_A_MARK.format(passes))
    screen = at_a_terminal(project, "y\ny\n", "init")
    assert "Try `python3 -m pytest -q` now?" in screen
    assert re.search(said, screen)
    assert [check["id"] for check in project.ok("check", "list")["checks"]] == ["test"]


@pytest.mark.parametrize(
    ("typed", "flags"), [("y\n\n", []), ("n\ny\n", []), ("y\ny\n", ["--yes"]), ("y\ny\n", ["--dry-run"])]
)
def test_init_runs_nothing_that_a_person_did_not_ask_for(project, typed, flags):
    project.write("test_it.py", LEAVES_A_MARK.format(True))
    assert "running:" not in at_a_terminal(project, typed, "init", *flags)
    assert not (project.root / "ran").exists()


def test_init_in_a_package_names_the_folder_and_finds_the_package(project):
    folder = project.write("apps/web/package.json", json.dumps({"scripts": {"test": "node test.js"}})).parent
    said = project.text("init", "--yes", cwd=folder)
    assert said.startswith(f"Kyro is set up in ../../.agents/kyro\nProject folder: {project.root}\n")
    assert "web-test (on task, close; for /apps/web): cd apps/web && npm test" in said


def test_doctor_names_the_check_whose_program_is_missing_and_runs_none(project):
    add(project, "mark", "touch ran")
    add(project, "unit", "no-such-runner -q")
    [found] = [line for line in project.ok("doctor")["checks"] if line["name"] == "checks"]
    assert (found["status"], found["detail"]) == ("WARN", "the check unit needs no-such-runner, which was not found")
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("CI=1 absent-tool", "absent-tool"),
        ("git status 2>&1 | absent-tool", "absent-tool"),
        (".venv/bin/python -m pytest", ".venv/bin/python"),
        ("cd gone && git status", "the folder gone"),
        ("./run", "./run"),
        ("cd 'a b' && ./run", None),
        ("git status && ./built", None),
        (". env/bin/activate && absent-tool", None),
        ("PATH=tools absent-tool", None),
        ("absent-tool || true", None),
        ("for name in a b; do echo $name; done", None),
        ("$PYTHON -m pytest", None),
        ("echo 'unclosed", None),
    ],
)
def test_a_program_is_called_missing_only_where_that_is_sure(tmp_path, command, missing):
    Project(tmp_path).write("a b/run", "").chmod(0o755)
    assert missing_program(tmp_path, command) == missing


def test_prove_with_no_set_up_runs_only_the_tests_of_the_changed_package(tmp_path):
    project = Project(tmp_path)
    project.git("init", "-q")
    project.write(".gitignore", "__pycache__\n")
    for name in ("api", "jobs"):
        project.write(f"{name}/pyproject.toml", "[tool.ruff]")
        project.write(f"{name}/price.py", "def price():\n    return 1\n")
        project.write(f"{name}/test_price.py", "from price import price\ndef test_price():\n    assert price() == 2\n")
    project.commit()
    project.write("notes.txt", "A note.")
    assert "notes.txt" in project.refused("INVALID_INPUT", "prove")["message"]
    project.write("api/price.py", "def price():\n    return 2\n")
    assert [run["command"] for run in project.ok("prove")["runs"]] == ["cd api && python3 -m pytest -q"]
