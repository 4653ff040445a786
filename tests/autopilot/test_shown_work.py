"""What a run shows of its work, and what it keeps as `forge` would."""

import os
import pty
import subprocess

from tests.running import REJECT, job, until, wait_for
from tests.support import KYRO, scope_plan, sprint_plan

TOKEN = "ghp_" + "A1b2" * 9


def test_each_workers_brief_and_output_are_kept_masked_and_out_of_git(project, crew):
    project.plan(job("T1"), job("T2"))
    crew.script({"implementer T1": [{"shell": f"touch T1.txt; echo using {TOKEN}; echo slow >&2"}]})
    crew.run()
    assert [(log["taskId"], log["role"]) for log in project.ok("logs")["workers"]] == [
        (name, role) for name in ("T1", "T2") for role in ("implementer", "checker")
    ]
    shown = project.text("logs", "t1")
    assert all(text in shown for text in ("1. T1 works.", "using ***", "--- errors\nslow", "checker: finished"))
    assert "T2 works" not in shown
    assert [log["taskId"] for log in project.ok("logs", "checker")["workers"]] == ["T1", "T2"]
    assert not any(TOKEN.encode() in path.read_bytes() for path in project.home.rglob("*") if path.is_file())
    assert project.git("status", "--porcelain") == ""


def test_status_shows_a_run_for_as_long_as_it_lives(project, crew):
    project.plan(job("T1"), job("T2"))
    crew.script({"implementer T1": [{"shell": until("never")}], "checker T2": [{"shell": until("never")}]})
    running = crew.start("--jobs", "2")
    wait_for(lambda: crew.briefs("checker T2") and crew.briefs("implementer T1"))
    shown, steps = project.text("status"), project.ok("status")["run"]["steps"]
    assert "has not ended" in project.text("logs", "T1")
    running.kill()
    running.wait()
    assert sorted((step["taskId"], step["doing"]) for step in steps) == [("T1", "implementer"), ("T2", "checker")]
    assert all(text in shown for text in ("kyro run is live on shop", "1 worker finished", "T2: checker, "))
    assert "run" not in project.ok("status")


def test_a_terminal_shows_each_worker_with_the_time_and_cost_so_far(project, crew):
    project.plan(job("T1"))
    paid = {"say": {"status": "done", "summary": "S.", "usage": {"costUsd": 1.25}}}
    crew.script({"implementer T1": [paid], "checker T1": [{"shell": until(crew.folder / "go")}]})
    ours, theirs = pty.openpty()
    words, shown = [KYRO, "run", *crew.flags, "--approve", "close"], b""
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(words, cwd=project.root, stdin=theirs, stderr=theirs, env=variables) as running:
        os.close(theirs)
        while b"T1: checker, " not in shown:
            shown += os.read(ours, 4096)
        (crew.folder / "go").touch()
        while b"committed as" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert (running.returncode, b"1 worker finished, $1.25" in shown) == (0, True)


def test_a_high_risk_task_is_reviewed_through_five_lenses(project, crew):
    project.plan(job("T1", risk="high"))
    silent = {"say": {"findings": [], "met": []}}
    crew.script({"checker T1": [{}, silent, silent, REJECT, silent, {}, *[silent] * 4]})
    crew.run()
    lenses = [log["lens"] for log in project.ok("logs", "checker")["workers"]]
    assert lenses == ["spec", "decisions", "code", "security", "tests"] * 2
    assert "# Your lens\n\nsecurity" in crew.briefs("checker T1")[3]
    assert [finding["detail"] for finding in project.task("T1")["pastVerdicts"][0]["findings"]] == ["It rounds twice."]


def test_the_analysis_the_risks_and_the_audits_warnings_are_kept(project, crew):
    project.write("needs.md", "# Shop\n\n- R1. It must sell things.\n")
    project.commit()
    early = {"title": "Nobody may buy.", "response": "Ask first.", "requirements": ["R1"]}
    risk = {"risk": "Prices may drift.", "response": "Keep cents.", "tasks": ["T1"]}
    crew.script(
        {
            "analyst": [{"say": scope_plan(observations=["cart.py:3 has a <float> total."], risks=[early])}],
            "product-manager": [
                {"say": sprint_plan(job("T1", kind="chore", checks=checks))} for checks in ([], ["true"])
            ],
            "architect": [{"say": {"decisions": [], "risks": [risk]}}],
            "test-engineer": [{"say": {"findings": [{"severity": "warning", "detail": "No index on orders."}]}}],
        }
    )
    assert "Prices may drift." in crew.run("--from", "needs.md", "--approve", "analysis")["details"]
    assert "have no check" in crew.briefs("product-manager")[1]
    crew.run("--qa", "--approve", "plan,close")
    findings = {path.name: path.read_text() for path in project.home.glob("scopes/shop/findings/*")}
    assert sorted(findings) == ["01-analysis.md", "qa-sprint-1.md"]
    assert "- cart.py:3 has a \\<float\\> total." in findings["01-analysis.md"]
    risks = [(risk["title"], risk["response"], risk["status"]) for risk in project.ok("risk", "list")["risks"]]
    assert risks == [("Nobody may buy.", "Ask first.", "carried"), ("Prices may drift.", "Keep cents.", "carried")]
    assert "Prices may drift. Response: Keep cents." in crew.briefs("implementer T1")[0]
    assert [item["title"] for item in project.state()["debt"]] == ["No index on orders."]
    assert project.git("status", "--porcelain") == ""
