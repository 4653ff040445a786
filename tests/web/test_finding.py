"""Finding a record on the board: search, the graph, the trace and closed sprints."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import sprint_plan, task
from tests.web.browsing import press
from tests.web.sample import record_worker

pytestmark = pytest.mark.slow

ADR = ("adr", "add", "--context", "Why.", "--decision", "So.", "--consequence", "Then.", "--alternative", "Else.")


def begin_second_sprint(project, *tasks):
    project.ok("close-sprint", "--yes")
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(*tasks, slug="second")))


@pytest.fixture
def two_sprints(project):
    project.plan(task("T1", title="Weigh parcels"), sprints=("first", "second"))
    project.ok(*ADR, "--title", "Use pigeons", "--task", "T1")
    project.ok("decision", "add", "--decision", "Round down", "--rationale", "Cheaper.", "--task", "T1")
    project.finish("T1")
    begin_second_sprint(project, task("T1", title="Print labels"))
    project.ok(*ADR, "--title", "Use vans", "--supersedes", "ADR-0001")
    return project


def test_a_hit_opens_its_record_in_any_scope(two_sprints, server, visit):
    spec = {"requirements": [{"id": "R1", "statement": "Posts have permalinks."}]}
    two_sprints.plan(task("T1", title="Draft sonnets"), scope="blog", spec=spec)
    two_sprints.ok("debt", "add", "--title", "Ugly fonts", "--scope", "blog")
    for word, opened in {
        "pigeons": "details[open]",
        "fonts": "details[open]",
        "sonnets": "h1",
        "parcels": "h1",
        "permalinks": ".named",
    }.items():
        page = visit(url=f"{server.url}&scope=shop&view=search&item={word}")
        page.locator("a.row").first.click()
        expect(page.locator(opened)).to_contain_text(word)


def test_a_hit_in_a_report_opens_its_record(two_sprints, visit):
    two_sprints.ok("report", "--html", "out.html")
    page = visit(url=(two_sprints.root / "out.html").as_uri())
    page.keyboard.type("/pigeons")
    page.locator("a.row:visible").click()
    expect(page.locator(".view:visible details[open]")).to_contain_text("Use pigeons")


@pytest.mark.parametrize(
    ("view", "item"), [("decisions", "adr:ADR-0001"), ("decisions", "decision:D1"), ("closed", "1"), ("trace", "T1@1")]
)
def test_a_closed_sprints_record_leads_to_that_sprints_task(two_sprints, visit, view, item):
    page = visit(view, item)
    page.locator("main a[href*='view=task']:visible").first.click()
    expect(page.locator("h1")).to_have_text("T1 · Weigh parcels")


def test_a_graph_of_70_tasks_zooms_and_finds_a_task_with_its_blockers(project, visit):
    project.plan(*(task(f"T{n}", depends_on=[f"T{n - 5}"] if n > 5 else []) for n in range(1, 71)))
    page = visit("graph")
    last, width = page.locator(".node[data-id=T70]"), lambda: page.locator(".graph").bounding_box()["width"]
    expect(page.locator(".path .chip")).to_have_count(14)
    expect(last).not_to_be_in_viewport()
    press(page, "Fit")
    expect(last).to_be_in_viewport()
    fitted = width()
    press(page, "Zoom in")
    project.ok("debt", "add", "--title", "Slow")
    expect(page.locator("nav .count")).to_have_text("1")
    assert width() == pytest.approx(fitted * 1.25, abs=1)
    page.get_by_label("Find a task").fill("t64")
    expect(page.locator(".node[data-id=T64]")).to_be_in_viewport()
    expect(page.locator("[data-about]:visible")).to_have_text(re.compile(r"waits for\s*T59.*needed by\s*T69", re.S))
    page.locator(".node[data-id=T64]").click()
    expect(page.locator("h1")).to_have_text("T64 · Do T64")
    page.go_back()
    expect(page.locator(".node[data-id=T64]")).to_be_in_viewport()


def test_the_burn_up_and_the_roadmap_have_the_same_totals(project, server):
    project.plan(task("T1"), task("T2"), sprints=("first", "second"))
    project.finish("T1")
    project.ok("record-evidence", "T2", "--disposition", "cancelled", "--reason", "No time.")
    begin_second_sprint(project, task("T1"), task("T2"), task("T3"))
    page = server.view("roadmap")
    assert re.findall(r"(\d+) of (\d+) passed", page) == [("1", "1"), ("0", "3")]
    assert ">4 planned<" in page
    assert ">1 passed<" in page


def test_the_trace_shows_every_event_of_one_task_however_old(project, visit):
    project.plan(task("T1"), task("T2"))
    project.finish("T1")
    record_worker(project, "T1", costUsd=0.5)
    for _ in range(300):
        record_worker(project, "T2")
    page = visit("trace")
    page.get_by_label("Task", exact=True).select_option("T1@1")
    expect(page.locator(".event code")).to_have_text(["worker_run", "gate_approved", "review", "record-evidence"])


def test_a_closed_sprint_shows_its_qa_overrides_and_final_checks(project, visit):
    project.ok("gate", "--forbid-path", "*.js")
    project.plan(task("T1", checks=["test -f README.md"]))
    project.write("a.js", "x")
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.ok("review", "T1", "--verdict", "pass", "--override", "architecture_validation::Vendored.")
    project.ok("record-qa", "--verdict", "pass", "--finding", "suggestion:Tidy the names.")
    project.ok("close-sprint", "--yes")
    facts = visit("closed").locator(".facts:visible")
    for text in ("Tidy the names.", "Vendored.", "test -f README.md"):
        expect(facts).to_contain_text(text)


def test_a_damaged_archive_leaves_the_decisions_and_the_reports_search(two_sprints, server, visit):
    for file in (two_sprints.sprint_file().parent / "archive").glob("*.json"):
        file.write_text("{")
    assert "Use pigeons" in server.view("decisions")
    two_sprints.ok("report", "--html", "out.html")
    page = visit(url=(two_sprints.root / "out.html").as_uri())
    page.keyboard.type("/pigeons")
    expect(page.locator("a.row:visible")).to_contain_text("Use pigeons")
