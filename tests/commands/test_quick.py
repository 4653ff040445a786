import re

import pytest

from tests.support import Project, task

QUICK = ("quick", "Fix the typo", "--check", "grep -q shop sign.txt")
EVIDENCE = ("record-evidence", "T1", "--summary", "Fixed.")


def test_three_commands_finish_small_work_and_return_to_the_interrupted_scope(project):
    project.plan()
    assert project.ok(*QUICK)["scope"] == "fix-the-typo"
    project.refused("CHECK_FAILED", *EVIDENCE)
    project.write("sign.txt", "shop\n")
    assert project.ok(*EVIDENCE)["verdict"]["automatic"] is True
    closed = project.ok("close-sprint", "--yes")
    assert "passed by its checks alone" in (project.root / closed["narrative"]).read_text()
    assert project.ok("status")["scope"] == "shop"


def test_it_needs_no_init_and_picks_a_free_name(tmp_path):
    project = Project(tmp_path)
    names = [project.ok("quick", title)["scope"] for title in ("Crème brûlée!", "Crème brûlée!", "???", "CON")]
    assert names == ["creme-brulee", "creme-brulee-2", "quick", "quick-2"]


@pytest.mark.parametrize("switch", ["reviewLowRisk", "requireSeparateChecker"])
def test_the_policy_can_demand_a_review_of_low_risk_work(project, switch):
    project.policy(maker_checker={switch: True})
    project.ok("quick", "Fix it", "--check", "true")
    assert project.ok(*EVIDENCE)["nextAction"] == "review_task"


def test_claimed_work_and_work_that_was_sent_back_always_need_a_reviewer(project):
    project.plan(task("T1", risk="low"), task("T2", risk="low", checks=["true"]))
    assert project.ok(*EVIDENCE, "--run", "true")["verdict"] is None
    project.ok("record-evidence", "T2", "--summary", "Made.")
    project.ok("review", "T2", "--verdict", "fail", "--finding", "critical:The check misses it.")
    assert project.ok("record-evidence", "T2", "--summary", "Again.")["verdict"] is None


def test_a_quick_scope_grows_into_a_full_one_and_stays_active(project):
    project.plan()
    project.ok("quick", "Fix it", "--check", "true")
    project.amend("--roadmap", add=[{"slug": "more", "title": "More"}])
    project.amend(requirements=[{"id": "R1", "statement": "It stays fixed."}], tasks=[{"id": "T1", "risk": "high"}])
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    assert (project.ok("status")["scope"], project.route()[0]) == ("fix-it", "plan_sprint")


def test_work_that_was_done_before_the_start_is_called_out(project):
    project.write("typo.txt", "fixed\n")
    assert "typo.txt" in project.ok("quick", "Fix the typo", "--check", "true")["warnings"][0]
    assert project.ok("quick", "Fix the typo", "--check", "true", "--file", "typo.txt")["warnings"] == []


LONG = "Make the export of monthly invoices work for"


def test_different_titles_get_different_names_on_different_branches(project):
    titles = [
        "修复登录",
        "Обновить документацию",
        "Fix 登录",
        "Fix 注册",
        "Fix 🐛",
        "Fix",
        f"{LONG} Ann",
        f"{LONG} Bea",
    ]
    for n, title in enumerate(titles):
        project.git("switch", "-qc", f"branch-{n}", "main")
        assert re.fullmatch(r"(quick|fix|make-the-export)[a-z0-9-]{,25}", project.ok("quick", title)["scope"])
        project.commit()
    for n in range(len(titles)):
        project.git("merge", f"branch-{n}")
    assert len(list((project.home / "scopes").iterdir())) == len(titles)


def test_a_title_that_just_fits_is_the_whole_name(project):
    assert project.ok("quick", "A" * 40 + "!")["scope"] == "a" * 40


def test_imported_documents_with_names_in_another_script_get_a_scope_each(project):
    for name in ("登录", "注册"):
        project.write(f"{name}.md", f"# {name}\n\n## Requirements\n\n- The shop must sell.\n")
    first, second, again = (project.ok("import", f"{name}.md")["scope"] for name in ("登录", "注册", "登录"))
    assert first == again != second
