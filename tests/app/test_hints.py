import shlex

import pytest

from kyro.commands import every_command
from kyro.domain.sprint.steps import in_scope
from tests.support import task


@pytest.mark.parametrize("name", every_command())
def test_a_scope_is_named_after_the_whole_command_or_not_at_all(name):
    assert in_scope(f"kyro {name} X", "blog") in (f"kyro {name} --scope blog X", f"kyro {name} X")


def test_only_commands_that_act_on_a_scope_name_it():
    hint = "kyro check list, kyro init, kyro scope list, `kyro checkpoint startup`, kyro debt resolve D1"
    assert in_scope(hint, "blog") == (
        "kyro check list, kyro init, kyro scope list, `kyro checkpoint startup --scope blog`, "
        "kyro debt resolve --scope blog D1"
    )


def test_the_hint_for_a_disposed_task_brings_its_work_back(project):
    project.plan(task("T1"), task("T2"))
    project.ok("record-evidence", "T1", "--disposition", "cancelled", "--reason", "No time.")
    remedy = project.refused("INVALID_INPUT", "start", "T1")["remedy"]
    added = project.ok(*shlex.split(remedy.rpartition(": kyro ")[2]))
    project.ok("start", added["taskId"])


def test_a_dry_run_says_that_its_message_is_yet_to_come_true(project):
    project.plan(task("T1"))
    assert project.text("start", "T1", "--dry-run") == "Preview; nothing was written.\nT1 would be in progress\n"


def test_the_hint_for_a_missing_program_removes_its_check(project):
    project.plan(task("T1"))
    project.ok("check", "add", "unit", "--run", "no-such-program", "--yes")
    remedy = project.refused("CHECK_FAILED", "record-evidence", "T1", "--summary", "Done.")["remedy"]
    project.ok(*shlex.split(remedy.split("`")[1])[1:], "--yes")
    assert project.ok("check", "list")["checks"] == []
