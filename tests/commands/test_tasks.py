"""Reading and editing tasks at the shell."""

import json
import subprocess

import pytest

from tests.support import KYRO, sprint_plan, task


@pytest.fixture
def shop(project):
    """Sprint 1 is closed. In sprint 2, T1 is in review, ana has started T2, T3 waits for T2, and T4 is free."""
    project.plan(task("T1", title="Weigh parcels"), sprints=("first", "second"))
    project.ok("record-evidence", "T1", "--summary", "Weighed.")
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It loses a gram.")
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    tasks = task("T1"), task("T2"), task("T3", depends_on=["T2"]), task("T4")
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(*tasks, slug="second")))
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.ok("start", "T2", "--by", "ana")
    return project


def listed(project, *flags):
    return [row["key"] for row in project.ok("task", *flags)["tasks"]]


def test_tasks_are_listed_by_status_readiness_owner_and_sprint(shop):
    assert listed(shop) == listed(shop, "list") == ["T1@2", "T2@2", "T3@2", "T4@2"]
    assert listed(shop, "--status", "In Progress", "--status", "in_review") == ["T1@2", "T2@2"]
    assert listed(shop, "--ready") == ["T2@2", "T4@2"]
    assert listed(shop, "--owner", "Ana") == ["T2@2"]
    assert listed(shop, "--sprint", "1") == listed(shop, "--sprint", "all", "--status", "passed") == ["T1@1"]
    shop.refused("INVALID_INPUT", "task", "--sprint", "3")


def test_a_damaged_scope_is_named_and_the_others_are_listed(shop):
    for scope in ("blog", "wiki"):
        shop.plan(scope=scope)
    shop.sprint_file("wiki").write_text("{")
    answer = shop.ok("task", "list", "--all-scopes")
    assert {row["scope"] for row in answer["tasks"]} == {"blog", "shop"}
    assert answer["warnings"][0].startswith("wiki is left out")


def test_a_closed_sprints_task_is_shown_with_its_evidence_and_reviews(shop):
    text = shop.text("task", "show", "t1@1")
    for words in ("Weigh parcels", "(closed)", "Made T1.", "critical: It loses a gram.", "checker: pass"):
        assert words in text
    assert "Do T1" in shop.text("task", "show", "T1")
    shop.refused("TASK_NOT_FOUND", "task", "show", "T9")


def test_an_edit_is_previewed_and_then_recorded_as_an_amendment(shop):
    edit = (
        "task",
        "edit",
        "T4",
        "--title",
        "Ship",
        "--check",
        "true",
        "--depends-on",
        "t2",
        "--reason",
        "It was vague.",
    )
    before = shop.state()
    assert "Would make 3 changes" in shop.text(*edit)
    assert shop.state() == before
    shop.ok(*edit, "--yes")
    edited = shop.task("T4")
    assert (edited["title"], edited["checks"], edited["depends_on"]) == ("Ship", ["true"], ["T2"])
    assert "It was vague." in shop.text("diff", "HEAD")


def test_the_numbers_of_an_edit_mean_the_list_as_it_was(project):
    project.plan(task("T1", acceptance_criteria=["One.", "Two.", "Three."]))
    project.ok("task", "edit", "T1", "--remove-acceptance", "1", "--reword-acceptance", "3::Last.", "--yes")
    assert project.task("T1")["acceptance_criteria"] == ["Two.", "Last."]


@pytest.mark.parametrize(
    "flags", [("--remove-acceptance", "1"), ("--remove-check", "1"), ("--depends-on", "T3"), ("--depends-on", "T9")]
)
def test_an_edit_that_would_break_the_plan_changes_nothing(shop, flags):
    before = shop.state()
    assert shop.run("task", "edit", "T2", *flags, "--yes").code == 1
    assert shop.state() == before


def test_a_new_criterion_voids_the_tasks_pass_but_not_its_dependents(project):
    project.plan(task("T1"), task("T2", depends_on=["T1"]))
    for name in ("T1", "T2"):
        project.finish(name)
    project.ok("task", "edit", "T1", "--acceptance", "Tabs work.", "--reason", "Files have them.", "--yes")
    assert listed(project, "--status", "passed") == ["T2@1"]
    assert "Files have them." in project.text("next")


def test_a_group_with_no_action_lists(shop):
    for title in ("Slow", "Ugly"):
        shop.ok("debt", "add", "--title", title)
    shop.ok("debt", "resolve", "debt-1")
    assert [item["title"] for item in shop.ok("debt", "--status", "open")["debt"]] == ["Ugly"]


def test_status_says_who_is_working_and_watch_follows_it(shop):
    assert "In progress:\n  T2 Do T2 (ana)" in shop.text("status")
    with subprocess.Popen([KYRO, "status", "--watch", "--json"], cwd=shop.root, stdout=subprocess.PIPE) as watching:
        try:
            answers = [watching.stdout.readline()]
            shop.ok("start", "T4", "--by", "bo")
            answers.append(watching.stdout.readline())
        finally:
            watching.kill()
    owners = [[row["owner"] for row in json.loads(answer)["data"]["inProgress"]] for answer in answers]
    assert owners == [["ana"], ["ana", "bo"]]


@pytest.mark.parametrize("words", [(), ("task", "edit"), ("review",), ("adr", "add")])
def test_help_fits_the_terminal(project, monkeypatch, words):
    monkeypatch.setenv("COLUMNS", "60")
    assert max(map(len, project.text(*words, "--help").splitlines())) <= 60


def test_recall_finds_tasks_and_requirements(project):
    spec = {"requirements": [{"id": "R1", "statement": "Parcels are weighed."}]}
    project.plan(task("T1", title="Weigh parcels"), spec=spec)
    assert {(hit["kind"], hit["id"]) for hit in project.ok("recall", "parcels")["hits"]} == {
        ("task", "T1@1"),
        ("requirement", "R1"),
    }


def test_a_tasks_key_names_it_only_in_its_own_sprint(shop):
    shop.ok("task", "edit", "T4@2", "--title", "Ship", "--yes")
    assert shop.task("T4")["title"] == "Ship"
    shop.refused("TASK_NOT_FOUND", "task", "edit", "T1@1", "--title", "Ship", "--yes")


def test_a_tasks_trace_holds_an_undo_of_a_change_to_it(shop):
    shop.ok("undo", "--yes")
    assert [event["command"] for event in shop.ok("trace", "--task", "T2@2")["events"]] == ["start", "undo"]
