"""Risks as records, and the lenses that a task's concerns call for."""

import json

import pytest

from tests.support import repository, scope_plan, sprint_plan, task

SCENARIO = {"id": "S1", "requirement": "R1", "given": "g", "when": "w", "then": "t"}
RISKS = [
    {"title": "Cards may be charged twice.", "response": "Use a key.", "requirements": ["R1"]},
    {"title": "The feed may be slow.", "response": "Measure it.", "tasks": ["T2"]},
    {"title": "The team may shrink.", "response": "Write things down."},
]


def in_brief(project, *words):
    return [(risk["id"], risk["status"]) for risk in project.ok("next", *words)["risks"]]


def plan(project, given):
    return project.ok("plan", "--from", "-", stdin=json.dumps(given))


@pytest.fixture
def shop(project):
    tasks = task("T1", scenario_refs=["S1"]), task("T2")
    project.plan(*tasks, sprints=("first", "second"), scenarios=[SCENARIO], risks=RISKS)
    return project


def test_a_risk_reaches_the_briefs_of_the_tasks_that_it_bears_on(shop):
    assert in_brief(shop, "--task", "T1") == [("risk-1", "open"), ("risk-3", "open")]
    assert in_brief(shop, "--task", "T2") == [("risk-2", "open"), ("risk-3", "open")]
    assert "risk-1 (open) Cards may be charged twice. Response: Use a key." in shop.text("next")
    shop.ok("risk", "settle", "RISK-1", "--note", "Tested.")
    assert in_brief(shop, "--task", "T1") == [("risk-3", "open")]
    assert "already settled" in shop.refused("INVALID_INPUT", "risk", "settle", "risk-1", "--note", "n")["message"]
    assert shop.ok("recall", "charged")["hits"][0]["id"] == "risk-1"


def test_the_close_carries_what_is_not_settled_into_the_next_plan(shop):
    shop.finish("T1")
    shop.finish("T2")
    assert "the close carries any that you do not settle" in shop.text("next")
    shop.ok("risk", "settle", "risk-3", "--note", "We hired.", "--by", "Ana")
    closed = shop.ok("close-sprint", "--yes")
    statuses = {risk["id"]: risk["status"] for risk in closed["risks"]}
    assert statuses == {"risk-1": "carried", "risk-2": "carried", "risk-3": "settled"}
    story = (shop.root / closed["narrative"]).read_text()
    assert "Settled by Ana: We hired." in story and story.count("Still open, and carried.") == 2
    assert in_brief(shop) == [("risk-1", "carried"), ("risk-2", "carried")]

    second = sprint_plan(task("T1"), task("T2"), slug="second")
    plan(shop, second)
    # The old T2 is gone, so until the plan says where it applies, the risk reaches every task.
    assert in_brief(shop, "--task", "T1") == [("risk-2", "carried")]
    shop.ok("undo", "--yes")
    plan(shop, second | {"risks": [{"id": "risk-2", "tasks": ["T1"]}]})
    assert (in_brief(shop, "--task", "T1"), in_brief(shop, "--task", "T2")) == ([("risk-2", "carried")], [])


def test_an_analysis_records_risks_before_there_is_a_task_and_completing_names_them(project):
    plan(project, scope_plan(risks=RISKS[:1]))
    assert project.text("risk", "list") == "risk-1 (open) Cards may be charged twice. Response: Use a key. (R1)\n"
    assert project.ok("scope", "complete", "--yes")["openRisks"] == ["risk-1"]


def test_a_risk_needs_a_response_and_links_that_exist(project):
    given = scope_plan(risks=[{"title": "Slow.", "tasks": ["T9"], "requirements": ["R9"]}, {"id": "risk-7"}])
    message = project.refused("INVALID_INPUT", "plan", "--from", "-", stdin=json.dumps(given | sprint_plan()))[
        "message"
    ]
    for problem in ("risks[0].response: is missing", "no task T9", "no requirement R9", "no open risk is risk-7"):
        assert problem in message


def test_risks_of_two_branches_merge_and_show_in_the_diff(tmp_path):
    shop = repository(tmp_path / "shop")
    shop.plan()
    shop.commit()
    for branch in ("left", "right"):
        shop.git("switch", "-q", "-c", branch, "main")
        shop.ok("add-emergent", "--title", branch, "--acceptance", "Works")
        shop.ok("risk", "add", "--title", branch, "--response", "Watch", "--task", "E1")
        shop.commit()
    shop.git("merge", "-q", "left", "-m", "Merge", check=False)
    shop.run("resolve")
    state = shop.state()
    task_ids = {one["title"]: one["id"] for one in state["activeSprint"]["emergentTasks"]}
    assert {risk["id"] for risk in state["risks"]} == {"risk-1", "risk-2"}
    assert {risk["title"]: risk["tasks"] for risk in state["risks"]} == {name: [task_ids[name]] for name in task_ids}
    assert "risk-2 added" in shop.text("diff", "main")


@pytest.mark.parametrize(
    ("fields", "lenses"),
    [
        ({}, []),
        ({"concerns": ["Interface"]}, ["spec", "decisions"]),
        ({"risk": "high", "concerns": ["security", "money"]}, ["spec", "code", "security", "tests"]),
        ({"risk": "high"}, ["spec", "decisions", "code", "security", "tests"]),
    ],
)
def test_a_review_asks_only_for_the_lenses_that_the_concerns_call_for(project, fields, lenses):
    project.plan(task("T1", **fields))
    brief = project.ok("record-evidence", "T1", "--summary", "Made")["next"]
    assert (brief["reviewLenses"], brief["taskRisk"]) == (lenses, "high" if lenses else "medium")
    assert (f"Lenses, one checker each: {', '.join(lenses)}\n" in project.text("next")) == bool(lenses)


def test_concerns_are_given_by_flag_and_a_new_one_voids_a_pass(project):
    project.plan()
    project.finish("T1")
    assert project.ok("task", "edit", "T1", "--concern", "data", "--yes")["invalidatedTaskIds"] == ["T1"]
    assert "high risk for data" in project.text("task", "show", "T1")
    emergent = ("add-emergent", "--title", "More", "--acceptance", "Works", "--concern", "money")
    assert "this one's risk is low" in project.refused("INVALID_INPUT", *emergent, "--risk", "low")["message"]
    project.ok(*emergent)
    assert project.task("E1")["risk"] == "high"
