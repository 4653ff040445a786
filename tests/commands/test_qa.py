import pytest

from tests.support import task

PASS = ("record-qa", "--verdict", "pass")
FAIL = ("record-qa", "--verdict", "fail", "--finding", "critical:Totals lose a cent.", "--finding", "warning:Slow.")


@pytest.fixture
def built(project):
    project.plan(task("T1", checks=["grep -q open shop.txt"]), task("T2"))
    project.write("shop.txt", "open\n")
    project.finish("T1")
    project.finish("T2")
    return project


def test_the_dossier_runs_the_proofs_again_and_changes_nothing(built):
    built.write("stray.txt", "x")
    before = built.snapshot()
    text = built.text("qa", "shop")
    assert built.snapshot() == before
    for line in (
        "`grep -q open shop.txt` (T1) passed",
        "T2 Do T2 (passed, claimed",
        "covered by no review:\n  stray.txt",
    ):
        assert line in text
    built.write("shop.txt", "shut\n")
    assert "(T1) exited with 1" in built.refused("CHECK_FAILED", "qa")["message"]


def test_a_closed_sprint_can_be_audited(built):
    built.ok("close-sprint", "--yes")
    dossier = built.ok("qa")
    assert (dossier["closed"], [run["passed"] for run in dossier["runs"]]) == (True, [True])


def test_a_fail_reopens_its_tasks_and_the_sprint_waits_for_a_pass(built):
    brief = built.ok(*FAIL, "--reopen", "T1")["next"]
    assert (brief["nextAction"], brief["taskId"]) == ("execute_task", "T1")
    assert brief["nextTaskReview"]["checkerFindings"][0]["detail"] == "Totals lose a cent."
    built.refused("CHECKER_FAILED", *PASS)
    assert "record-qa" in built.finish("T1")["next"]["nextCommand"]
    built.refused("BLOCKING_FINDINGS", "close-sprint", "--yes")
    assert built.ok(*PASS)["nextAction"] == "close_sprint"
    assert "Totals lose a cent." in (built.root / built.ok("close-sprint", "--yes")["narrative"]).read_text()


def test_a_fail_that_reopens_nothing_makes_a_task_of_each_critical_finding(built):
    built.refused("INVALID_INPUT", "record-qa", "--verdict", "fail")
    assert built.ok(*FAIL)["qa"]["corrections"] == ["E1"]
    assert "Totals lose a cent." in built.ok("next")["taskDescription"]


def test_later_work_voids_a_pass(built):
    built.ok(*PASS)
    built.finish("T2")
    assert built.route() == ("qa_or_close", None)
    assert "work changed after QA passed" in built.ok("close-sprint", "--yes")["warnings"]


def test_a_policy_that_requires_qa_is_not_met_by_a_pass_on_other_code(built):
    built.policy(maker_checker={"requireQa": True, "requireSeparateChecker": True})
    built.refused("BLOCKING_FINDINGS", "close-sprint", "--yes")
    built.refused("SELF_REVIEW_BLOCKED", *PASS, "--by", "Maker")
    built.refused("CHECKER_FAILED", *PASS, "--finding", "critical:Wrong.")
    built.ok(*PASS)
    built.write("shop.txt", "open late\n")
    assert "work changed" in built.refused("BLOCKING_FINDINGS", "close-sprint", "--yes")["message"]
    built.ok(*PASS)
    assert built.ok("close-sprint", "--yes")["outcome"] == "shipped"


def test_a_finding_that_names_a_reopened_task_goes_only_to_it(built):
    findings = ("--finding", "critical:T2 loses a cent.", "--finding", "warning:Both are slow.")
    built.ok("record-qa", "--verdict", "fail", *findings, "--reopen", "T1", "--reopen", "T2")
    assert [len(built.task(name)["verdict"]["findings"]) for name in ("T1", "T2")] == [1, 2]
