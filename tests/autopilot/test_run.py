"""The loop of `kyro run`, in place and in worktrees."""

import json

import pytest

from tests.running import BOTH_WAYS, REJECT, job, until
from tests.support import scope_plan, sprint_plan


@BOTH_WAYS
def test_each_task_is_made_checked_reviewed_and_committed(project, crew, jobs):
    project.plan(job("T1", description="Carts must survive a reload."), job("T2", depends_on=["T1"]))
    ended = crew.run("--jobs", jobs)
    assert (ended["stopped"], ended["gate"]) == ("gate", "close")
    assert crew.subjects() == ["Do T1 (T1)", "Do T2 (T2)"]
    first = project.git("show", "--stat", ended["passed"][0]["commit"])
    assert all(text in first for text in ("Carts must survive a reload.", "T1.txt", "sprint.json"))
    assert "T2.txt" not in first
    made = project.task("T1")
    assert (made["evidence"]["by"], made["verdict"]["by"]) == ("implementer (command)", "checker (command)")
    [brief] = crew.briefs("checker T2")
    assert all(text in brief for text in ("1. T2 works.", "`test -f T2.txt`: exit 0", "+++ b/T2.txt"))
    assert "kyro review" not in brief
    assert crew.run("--approve", "close")["stopped"] == "done"
    assert project.git("status", "--porcelain") == project.git("branch", "--list", "kyro/*") == ""
    crew.assert_tidy()


@BOTH_WAYS
def test_a_failure_goes_back_with_its_output_or_its_findings(project, crew, jobs):
    project.plan(job("T1", checks=["test -f T1.txt || { echo the cart is gone; false; }"]))
    crew.script({"implementer T1": [{"shell": ":"}], "checker T1": [REJECT]})
    crew.run("--jobs", jobs)
    _, second, third = crew.briefs("implementer T1")
    assert "exited with 1\nthe cart is gone" in second
    assert "It rounds twice." in third
    assert [verdict["result"] for verdict in project.task("T1")["pastVerdicts"]] == ["fail"]
    crew.assert_tidy()


@BOTH_WAYS
def test_three_failed_rounds_block_a_task_and_the_others_go_on(project, crew, jobs):
    project.plan(job("T1", checks=["cat T1.txt; false"]), job("T2"), job("T3", depends_on=["T1"]))
    ended = crew.run("--jobs", jobs, code=1)
    [blocked] = ended["blocked"]
    assert (blocked["reason"], len(blocked["story"]), crew.subjects()) == ("3 rounds failed", 3, ["Do T2 (T2)"])
    assert project.git("show", f"{blocked['branch']}:T1.txt") == "2"
    assert blocked["branch"] in project.text("next")
    assert ended["remedy"].startswith("kyro unblock T1")
    crew.assert_tidy()


@pytest.mark.parametrize(
    ("check", "shell", "circle"),
    [("echo took 0.$$s; false", "echo $$ > T1.txt", "failure"), ("echo $$; false", "echo 1 > T1.txt", "diff")],
)
def test_going_in_circles_ends_it_sooner(project, crew, check, shell, circle):
    project.plan(job("T1", checks=[check]))
    crew.script({"implementer T1": [{"shell": shell}] * 3})
    assert crew.run(code=1)["blocked"][0]["reason"] == f"going in circles: the same {circle} again"
    assert len(crew.briefs("implementer T1")) == 2


@pytest.mark.parametrize("persuaded", [True, False])
def test_a_disagreement_goes_to_the_architect_once_and_then_to_a_person(project, crew, persuaded):
    project.plan(job("T1"))
    ruling = {"say": {"ruling": "Round at the total.", "rationale": "R1 says so."}}
    crew.script({"checker T1": [REJECT] * (2 if persuaded else 3), "architect T1": [ruling]})
    ended = crew.run(code=0 if persuaded else 1)
    assert len(crew.briefs("architect T1")) == 1
    assert all("Round at the total." in crew.briefs(f"{role} T1")[-1] for role in ("implementer", "checker"))
    assert project.state()["decisions"][0]["tasks"] == ["T1"]
    assert len(ended["passed" if persuaded else "blocked"]) == 1
    crew.assert_tidy()


def test_a_criterion_that_is_not_met_fails_the_review(project, crew):
    project.plan(job("T1", acceptance_criteria=["It adds.", "It rounds."]))
    crew.script({"checker T1": [{}, {"say": {"findings": [], "met": [1, 2]}}]})
    crew.run()
    assert project.task("T1")["pastVerdicts"][0]["findings"][0]["detail"] == "criterion 2 is not met: It rounds."


def test_an_unblocked_task_starts_afresh_and_its_branch_stays(project, crew):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"say": {"status": "blocked", "summary": "No tax table."}}]})
    [blocked] = crew.run(code=1)["blocked"]
    assert crew.run(code=1)["cost"]["runs"] == 0
    project.ok("unblock", "T1", "--reason", "The table is in docs/.")
    crew.run()
    assert "The table is in docs/." in crew.briefs("implementer T1")[1]
    assert project.git("show", f"{blocked['branch']}:T1.txt") == "0"


def test_work_that_a_person_recorded_gets_only_its_review(project, crew):
    project.plan(job("T1"))
    project.write("T1.txt", "by hand\n")
    project.ok("record-evidence", "T1", "--summary", "Made.", "--by", "someone")
    project.commit()
    crew.run("--jobs", "2")
    assert (crew.briefs("implementer T1"), project.task("T1")["evidence"]["by"]) == ([], "someone")
    assert "+by hand" in crew.briefs("checker T1")[0]


def test_tasks_run_side_by_side_unless_their_files_overlap(project, crew):
    project.plan(job("T1", files_to_touch=["src/"]), job("T2", files_to_touch=["src/a.py"]), job("T3"))
    one, three = crew.folder / "one", crew.folder / "three"
    crew.script(
        {
            "implementer T1": [{"shell": f"test -f ready && touch {one} T1.txt && {until(three)}"}],
            "implementer T2": [{"shell": "test -f T1.txt && touch T2.txt"}],
            "implementer T3": [{"shell": f"touch {three} T3.txt && {until(one)}"}],
        }
    )
    assert crew.run("--jobs", "3", "--setup", "touch ready")["cost"]["runs"] == 6
    assert "ready" not in project.git("ls-files")
    crew.assert_tidy()


def _after_t1(project, shell):
    return {"shell": f"{until(project.root / 'T1.txt')}; {shell}"}


def test_a_conflict_returns_to_the_implementer(project, crew):
    project.plan(job("T1"), job("T2"))
    crew.script(
        {
            "implementer T1": [{"shell": "touch T1.txt; echo one > both.txt"}],
            "implementer T2": [
                _after_t1(project, "touch T2.txt; echo two > both.txt"),
                {"shell": "grep -q '<<<<<<<' both.txt && echo one two > both.txt"},
            ],
        }
    )
    crew.run("--jobs", "2")
    assert "conflict markers in: both.txt" in crew.briefs("implementer T2")[1]
    assert project.git("show", "HEAD:both.txt") == "one two"
    assert project.git("branch", "--list", "kyro/*") == ""
    crew.assert_tidy()


def test_work_is_checked_again_after_integration_and_reviewed_again_if_the_merge_changed_it(project, crew):
    project.write("both.txt", "a\n" + "\n" * 9 + "z\n")
    project.commit()
    project.plan(job("T1"), job("T2"), job("T3", checks=["test ! -f T1.txt -o -f T3.txt"]))
    crew.script(
        {
            "implementer T1": [{"shell": "touch T1.txt; sed -i s/a/A/ both.txt"}],
            "implementer T2": [_after_t1(project, "touch T2.txt; sed -i s/z/Z/ both.txt")],
            "implementer T3": [_after_t1(project, "touch other.txt")],
        }
    )
    crew.run("--jobs", "3")
    assert [len(crew.briefs(who)) for who in ("checker T1", "checker T2", "implementer T3")] == [1, 2, 2]
    crew.assert_tidy()


@BOTH_WAYS
def test_what_checks_write_is_not_committed_and_stops_no_later_run(project, crew, jobs):
    project.plan(*(job(name, checks=["echo $$ > report.out"]) for name in ("T1", "T2")))
    crew.run("--jobs", jobs)
    assert crew.run("--approve", "close")["stopped"] == "done"
    assert "report.out" not in project.git("ls-files")


def test_a_failed_audit_becomes_a_task_and_another_audit_follows(project, crew):
    project.plan(job("T1"))
    crew.script({"test-engineer": [{"say": {"findings": [{"severity": "Critical", "detail": "No receipt."}]}}]})
    ended = crew.run("--qa", "--approve", "close")
    assert ([task["taskId"] for task in ended["passed"]], len(crew.briefs("test-engineer"))) == (["T1", "E1"], 2)


def test_a_document_becomes_a_closed_sprint_and_a_person_decides_at_each_gate(project, crew):
    project.write("needs.md", "# Shop\n\n- R1. It must sell things.\n")
    project.commit()
    analysis = scope_plan(spec={"requirements": [{"id": "R1", "statement": "It sells."}], "openQuestions": ["Tax?"]})
    decision = dict.fromkeys(("title", "context", "decision"), "Cents") | {"consequences": ["a"], "alternatives": ["b"]}
    crew.script(
        {
            "analyst": [{"say": analysis}],
            "product-manager": [
                {"say": sprint_plan(job("T1", depends_on=["T9"]))},
                {"say": sprint_plan(job("T1", kind="chore"))},
            ],
            "architect": [{"say": {"decisions": [decision | {"tasks": ["T1"]}]}}],
        }
    )
    waiting = crew.run("--from", "needs.md")
    assert (waiting["gate"], project.ok("scope", "list")["scopes"]) == ("analysis", [])
    assert "R1 (no priority) It sells." in waiting["details"]
    assert crew.run("--from", "needs.md", "--approve", "analysis")["gate"] == "questions"
    project.ok("clarify", "--question", "1", "--answer", "None is due.")
    waiting = crew.run("--from", "needs.md")
    assert (waiting["gate"], project.state()["activeSprint"]) == ("plan", None)
    assert "will run: test -f T1.txt" in waiting["details"]
    assert all(text in crew.briefs("product-manager")[1] for text in ("None is due.", "T9"))
    [draft] = project.home.glob(".local/run/drafts/shop/plan-1.json")
    draft.write_text(draft.read_text().replace("Do T1", "Build the cart"))
    assert crew.run("--approve", "plan,close")["stopped"] == "done"
    assert crew.subjects() == ["Build the cart (T1)"]
    assert [len(crew.briefs(role)) for role in ("analyst", "product-manager", "architect")] == [1, 2, 1]
    assert project.state()["adrs"][0]["links"] == {"tasks": ["T1"]}


def test_each_role_can_have_its_own_command(project, crew):
    project.plan(job("T1"))
    approval = json.dumps({"findings": [{"severity": "suggestion", "detail": "From the other."}], "met": [1]})
    crew.run("--command", f"checker=echo '{approval}'")
    assert project.task("T1")["verdict"]["findings"][0]["detail"] == "From the other."


def test_cost_is_totalled_and_what_is_unknown_stays_unknown(project, crew):
    project.plan(job("T1"), job("T2"))
    usage = {"inputTokens": 1000, "outputTokens": 50, "costUsd": 0.75}
    crew.script(
        {f"implementer {name}": [{"say": {"status": "done", "summary": "S.", "usage": usage}}] for name in ("T1", "T2")}
    )
    assert crew.run("--max-cost", "1", code=1)["stopped"] == "limit"
    narrative = crew.run("--approve", "close")["closed"][0]["narrative"]
    spent = project.ok("cost")
    assert [(row["role"], row["costUsd"]) for row in spent["byRole"]] == [("implementer", 1.5), ("checker", None)]
    assert [(row["taskId"], row["runs"], row["inputTokens"]) for row in spent["byTask"]] == [
        ("T1", 2, 1000),
        ("T2", 2, 1000),
    ]
    assert "at least $1.50" in project.text("cost")
    assert "at least $1.50" in (project.root / narrative).read_text().replace("\\", "")
