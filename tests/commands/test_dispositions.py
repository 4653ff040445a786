import pytest

from tests.support import task


def dispose(name, kind, *more):
    return "record-evidence", name, "--disposition", kind, "--reason", "No time.", *more


@pytest.fixture
def planned(project):
    project.plan(task("T1"), task("T2"), task("T3", depends_on=["T2"]), sprints=("first", "second"))
    project.finish("T1")
    return project


def test_a_deferred_task_stays_as_debt_and_the_sprint_is_partial_never_shipped(planned):
    planned.ok(*dispose("T2", "deferred"))
    planned.ok(*dispose("T3", "deferred", "--target", "sprint:2"))
    planned.refused("INVALID_INPUT", "close-sprint", "--outcome", "Shipped", "--yes")
    closed = planned.ok("close-sprint", "--yes")
    assert closed["outcome"] == "partial"
    assert [(item["title"], item["targetSprint"]) for item in planned.state()["debt"]] == [
        ("Do T2", None),
        ("Do T3", 2),
    ]
    assert [item["title"] for item in closed["next"]["debt"]] == ["Do T3"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("INVALID_INPUT", dispose("T1", "cancelled")),
        ("INVALID_INPUT", dispose("T2", "deferred", "--target", "sprint:9")),
        ("INVALID_INPUT", dispose("T2", "deferred", "--target", "sprint:1")),
        ("INVALID_INPUT", dispose("T2", "deferred", "--target", "debt:debt-1")),
        ("DEBT_NOT_FOUND", dispose("T2", "deferred", "--target", "debt:debt-9")),
        ("INVALID_INPUT", dispose("T2", "superseded")),
        ("INVALID_INPUT", dispose("T2", "superseded", "--target", "task:T2")),
        ("INVALID_INPUT", dispose("T2", "cancelled", "--target", "task:T1")),
    ],
)
def test_a_task_cannot_be_sent_where_it_would_vanish(planned, code, words):
    planned.ok("debt", "add", "--title", "Paid")
    planned.ok("debt", "resolve", "debt-1")
    planned.refused(code, *words)


def test_a_dependent_of_a_cancelled_task_is_blocked_and_told_the_ways_out(planned):
    assert "T3" in planned.ok(*dispose("T2", "cancelled"))["warnings"][0]
    planned.refused("INVALID_INPUT", "record-evidence", "T2", "--summary", "After all.")
    brief = planned.text("next")
    for line in (
        "resolve_blocker",
        "T3 waits for T2, which was cancelled",
        "--update-active",
        "T3 --disposition cancelled",
    ):
        assert line in brief
    planned.amend(tasks=[{"id": "T3", "depends_on": []}])
    assert planned.route() == ("execute_task", "T3")


def test_a_replacement_takes_over_the_dependents_and_the_sprint_may_ship(planned):
    planned.ok("add-emergent", "--title", "Better", "--acceptance", "It works.", "--depends-on", "T2")
    planned.ok(*dispose("T2", "superseded", "--target", "task:E1"))
    assert (planned.task("T3")["depends_on"], planned.route()) == (["E1"], ("execute_task", "E1"))
    planned.finish("E1")
    planned.finish("T3")
    assert planned.ok("close-sprint", "--dry-run")["outcome"] == "partial"
    assert planned.ok("close-sprint", "--outcome", "shipped", "--yes")["outcome"] == "shipped"


def test_two_tasks_cannot_supersede_each_other(planned):
    planned.ok(*dispose("T2", "superseded", "--target", "task:T3"))
    planned.refused("INVALID_INPUT", *dispose("T3", "superseded", "--target", "task:T2"))


def test_debt_with_no_sprint_reaches_the_planner_and_an_unplanned_target_is_called_out(project):
    project.plan(task("T1"), sprints=("first", "second"))
    project.ok("debt", "add", "--title", "Round the totals")
    project.finish("T1")
    assert "Debt with no sprint:\n  debt-1" in project.text("close-sprint", "--yes")
    assert "no sprint 7" in project.ok("debt", "defer", "debt-1", "--target", "7", "--note", "Later.")["warnings"][0]
