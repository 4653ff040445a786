"""What the views and the report hold, read without a browser."""

import json
import shutil
from pathlib import Path

import pytest
from markupsafe import escape

from kyro.web.pages import MENU
from tests.support import ROOT, task
from tests.web.sample import record_worker

pytestmark = pytest.mark.slow

OLD_WORKSPACES = sorted((ROOT.parent / "shared" / "data" / "states").glob("*/"))
REFUSAL = "This view cannot be shown"


def report(project):
    return Path(project.ok("report")["path"]).read_text(encoding="utf-8")


def test_no_cost_is_shown_until_a_worker_has_run(project):
    project.plan()
    assert 'class="cost"' not in report(project)


def test_a_sprint_shows_the_total_and_a_task_its_own_cost(project, server):
    project.plan(task("T1"), task("T2"), task("T3"))
    record_worker(project, "T1", costUsd=1.25)
    record_worker(project, "T2", costUsd=2)
    assert "2 workers, $3.25" in server.view("sprint")
    assert "1 worker, $1.25" in server.view("task", "T1@1")
    assert "1 worker, $2.00" in server.view("trace")
    assert "worker" not in server.view("task", "T3@1")


def test_a_price_that_was_not_reported_stays_unknown(project, server):
    project.plan(task("T1"), task("T2"))
    record_worker(project, "T1", durationMs=1500)
    record_worker(project, "T2", costUsd=2)
    assert "price unknown" in server.view("task", "T1@1")
    assert "at least $2.00" in server.view("sprint")


def test_a_closed_sprint_keeps_its_cost_from_the_next(project, server):
    project.plan(sprints=("first", "second"))
    record_worker(project, "T1", costUsd=1.25)
    record_worker(project, "T1", sprint=2, costUsd=2)
    project.finish("T1")
    project.ok("close-sprint", "--summary", "Done.", "--yes")
    assert "1 worker, $1.25" in server.view("closed")
    assert "1 worker, $1.25" in report(project)


def test_a_damaged_scope_leaves_the_switcher_to_lead_on(project, server):
    project.plan(scope="blog")
    project.plan(scope="shop")
    project.sprint_file("shop").write_text("{")
    page = server.get("/board/page?scope=shop").text
    assert REFUSAL in page
    assert 'value="blog"' in page


@pytest.mark.parametrize("place", [("nowhere", ""), ("task", "T9@1"), ("graph", "9"), ("graph", "first")])
def test_an_address_that_names_nothing_is_explained(project, server, place):
    project.plan()
    assert REFUSAL in server.view(*place)


def test_a_report_does_not_replace_a_file_that_is_not_html(project):
    project.plan()
    project.refused("INVALID_INPUT", "report", "--html", "README.md")
    assert (project.root / "README.md").read_text() == "A shop.\n"


@pytest.mark.parametrize("workspace", OLD_WORKSPACES, ids=lambda path: path.name)
def test_every_view_of_a_version_4_workspace_opens(bare, server, workspace):
    shutil.copytree(workspace / ".agents", bare.root / ".agents", copy_function=shutil.copyfile)
    title = str(escape(bare.ok("status")["title"]))
    for page in (report(bare), *map(server.view, MENU), server.view("search", "list")):
        assert title in page
        assert REFUSAL not in page


class Markup(dict):
    """`markup["title"]` is text for that field that would leave any element or attribute if it were not escaped."""

    def __missing__(self, field):
        self[field] = f"\"'></textarea><script>{field}()</script>"
        return self[field]


def plan_with(project, text):
    fields = {key: text[f"task_{key}"] for key in ("title", "description", "context")}
    fields |= {"acceptance_criteria": [text["criterion"], text["waived"]], "scenario_refs": ["S1"]}
    tasks = [task("T1", **fields), task("T2", **fields), task("T3", checks=[text["check"]]), task("T4")]
    scenario = {"id": "S1", "requirement": "R1"} | {key: text[key] for key in ("given", "when", "then")}
    sprint = {"slug": "first", "title": text["sprint"], "objective": text["goal"]}
    plan = {"sprint": sprint, "phases": [{"id": "P1", "title": text["phase"], "tasks": tasks}]}
    plan["definitionOfDone"] = [text["done"]]
    scope = {"scope": "shop", "title": text["scope"], "objective": text["objective"], "successCriteria": ["It works."]}
    scope |= {"spec": {"requirements": [{"id": "R1", "statement": text["requirement"]}]}, "scenarios": [scenario]}
    scope["roadmap"] = {"sprints": [{"slug": "first", "title": text["sprint"]}, {"slug": "b", "title": text["later"]}]}
    project.ok("plan", "--from", "-", stdin=json.dumps(scope | plan))


def work_with(project, text):
    def say(*words, **flags):
        project.ok(*words, *(part for flag, field in flags.items() for part in (f"--{flag}", text[field])))

    for name in ("T1", "T2"):
        say("record-evidence", name, summary="evidence", validation="validation", notes="notes", by="maker")
    judgement = ("--finding", f"warning:{text['finding']}", "--waive-criterion", f"2::{text['waiver']}")
    say("review", "T1", "--verdict", "pass", *judgement, by="checker")
    say("record-evidence", "T3", "--status", "blocked", summary="blocked")
    say("record-evidence", "T4", "--disposition", "cancelled", reason="disposition")
    say("debt", "add", title="debt", note="debt_note")
    say("rule", "add", rule="rule")
    say("adr", "add", title="adr", context="forces", decision="choice", consequence="result", alternative="other")
    say("decision", "add", decision="decision", rationale="rationale")
    say("handoff", note="handoff", blocker="blocker", assumption="assumption")
    say("clarify", question="question")


def assert_stays_text(pages, text):
    whole = "".join(pages)
    assert REFUSAL not in whole
    assert "\"'><" not in whole
    assert [field for field in text if f"<script>{field}" in whole] == []
    assert [field for field in text if escape(text[field]) not in whole] == []


def test_markup_in_any_field_stays_text_in_every_view_and_the_report(project, server):
    text = Markup()
    plan_with(project, text)
    work_with(project, text)
    assert_stays_text([report(project)], text)
    tasks = [server.view("task", f"T{number}@1") for number in range(1, 5)]
    searches = [server.view("search", "script"), server.view("search", text["query"])]
    assert_stays_text([*map(server.view, MENU), *tasks, *searches], text)


def test_markup_in_a_closed_sprint_stays_text(project, server):
    text = Markup()
    project.plan(task("T1", title=text["title"]))
    project.finish("T1")
    retro = ("--summary", text["summary"], "--learning", text["learning"], "--recommendation", text["advice"])
    project.ok("close-sprint", *retro, "--yes")
    assert_stays_text([server.view("closed"), server.view("search", "script")], text)
    assert_stays_text([report(project)], text)


@pytest.mark.parametrize("part", ["scope", "view", "item"])
def test_markup_in_the_address_stays_text(project, server, part):
    project.plan()
    page = server.get("/board/page", params={"view": "task", part: Markup()[part]}).text
    assert REFUSAL in page
    assert "<script>" not in page


def test_the_board_and_rest_show_the_result_and_the_cautions_as_text(project, server):
    test, reason = "test_total[<b>half</b>]", "It is <img src=x> a constant."
    project.plan(task("T1", checks=["true"]), task("T2", checks=["true"]))
    results = {
        "T1": {"grade": "proven", "failedBefore": [test], "failedBeforeCount": 4},
        "T2": {"grade": "checked", "why": "No <i>test</i> notices.", "unproven": reason},
    }
    for name, result in results.items():
        project.ok("record-evidence", name, "--summary", "Made.")
        project.set_result(name, **result)
        project.ok("review", name, "--verdict", "pass")
    assert all(text in server.view("task", "T1@1") for text in (escape(test), "and 3 more"))
    excused = server.view("task", "T2@1")
    assert excused.index(escape(reason)) < excused.index("Acceptance criteria") < excused.index("No &lt;i&gt;test")
    assert all(text in server.view("sprint") for text in (escape(reason), "1 proven, 1 checked, of 2"))
    assert all(text in server.view("roadmap") for text in ("2 passed<", "1 proven<"))
    first, second = server.get("/api/v1/status?mode=full").json()["data"]["tasks"]
    assert (first["failedBefore"], second["why"], second["grade"]) == ([test], results["T2"]["why"], "checked")
