import pytest

from tests.support import find

ADR = [
    "adr",
    "add",
    "--title",
    "Cents",
    "--context",
    "c",
    "--decision",
    "d",
    "--consequence",
    "q",
    "--alternative",
    "a",
]


@pytest.fixture
def shop(project):
    project.plan()
    return project


def test_debt_moves_along_and_stays_on_record(shop):
    shop.ok("debt", "add", "--title", "No refunds", "--note", "")
    assert shop.ok("debt", "start", "DEBT-1")["debt"]["status"] == "in_progress"
    shop.refused("INVALID_INPUT", "debt", "escalate", "debt-1", "--priority", "low")
    shop.refused("INVALID_INPUT", "debt", "defer", "debt-1", "--target", "1", "--note", "Later.")
    shop.ok("debt", "escalate", "debt-1", "--priority", "High")
    shop.ok("debt", "defer", "debt-1", "--target", "2", "--note", "Later.")
    shop.ok("debt", "resolve", "debt-1")
    shop.refused("DEBT_NOT_FOUND", "debt", "start", "debt-2")
    assert shop.text("debt", "list") == "debt-1 (high, resolved, sprint 2) No refunds\n"


def test_a_rule_is_added_once_and_reaches_other_scopes_only_when_global(shop):
    shop.plan(scope="blog")
    shop.ok("rule", "add", "--rule", "Use cents.")
    shop.refused("INVALID_INPUT", "rule", "add", "--rule", "use  cents.")
    assert shop.ok("rule", "list", "--scope", "blog")["rules"] == []
    shop.ok("rule", "add", "--rule", "Use cents.", "--global")
    assert shop.text("rule", "list", "--scope", "blog") == "process-1 (process, global) Use cents.\n"


def test_a_superseded_decision_leaves_the_brief(shop):
    shop.ok(*ADR, "--task", "T1")
    shop.ok(*ADR)
    shop.refused("INVALID_INPUT", "adr", "supersede", "ADR-0001", "--with", "ADR-0001")
    shop.ok("adr", "supersede", "ADR-0001", "--with", "ADR-0002")
    assert [adr["id"] for adr in shop.ok("next")["adrs"]] == ["ADR-0002"]


@pytest.mark.parametrize("link", [("--task", "T9"), ("--debt", "debt-1"), ("--doc", "/a.md"), ("--date", "1/2/2026")])
def test_a_decision_with_a_bad_link_or_date_is_refused(shop, link):
    shop.refused("INVALID_INPUT", *ADR, *link)


def test_a_linked_scenario_brings_its_requirement_into_the_brief(shop):
    steps = ("--given", "a cart", "--when", "paid", "--then", "sold")
    shop.refused("INVALID_INPUT", "scenario", "add", "--requirement", "R9", *steps)
    shop.ok("scenario", "add", "--requirement", "r1", *steps)
    shop.ok("scenario", "link", "--task", "T1", "--scenario", "S1")
    assert "R1 It sells things." in shop.text("next")


def test_an_emergent_task_waits_for_what_it_depends_on(shop):
    add = ("add-emergent", "--title", "Tax", "--acceptance", "Taxed.", "--depends-on")
    shop.refused("TASK_NOT_FOUND", *add, "T9")
    shop.ok(*add, "t1")
    assert shop.finish("T1")["nextTaskId"] == "E1"


def test_a_handoff_reaches_the_brief_until_it_is_cleared(shop):
    shop.refused("INVALID_INPUT", "handoff", "--output-dir", "../out")
    shop.ok("handoff", "--note", "Half way.", "--assumption", "Euros.", "--output-dir", shop.root / "docs")
    assert "Half way.\n  Assumed: Euros.\n  Output folder: docs" in shop.text("next")
    shop.ok("handoff", "--clear", "all")
    assert shop.text("handoff") == "The handoff is empty.\n"


@pytest.mark.parametrize("more", [("--on", "push"), ("--path", "[z-a]"), ("--path", "a\\"), ("tests",)])
def test_a_check_that_could_not_be_used_is_refused(shop, more):
    shop.ok("check", "add", "tests", "--run", "true")
    shop.refused("INVALID_INPUT", "check", "add", "--run", "false", *more)


def test_repair_mends_what_analyze_finds(shop):
    with shop.editing() as state:
        find(state, "T1")["depends_on"] = ["T1", "T9"]
    assert shop.route() == ("resolve_blocker", None)
    assert shop.run("analyze").code == 1
    assert len(shop.ok("repair", "--yes")["repairs"]) == 2
    assert shop.ok("analyze")["blocking"] is False


def test_the_trace_tells_who_did_what_and_cannot_be_cleared(shop):
    shop.ok("start", "T1", "--by", "night-shift")
    assert shop.text("trace", "--tail", "1").endswith(" night-shift start: T1 is in progress, by night-shift\n")
    shop.refused("WRITE_NOT_PERMITTED", "trace", "--clear", "shop")
