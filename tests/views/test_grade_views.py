"""Every view shows the grade, what it rests on, and what a reviewer must weigh first."""

import json

import pytest
from markdown_it import MarkdownIt

from tests.support import task

TEST = "tests/test_cart.py::test_total[<b>*half*|`up]"
REASON = "It is <img src=x> a [constant](http://example.test) @someone\n# Heading"
PROVEN = {"grade": "proven", "failedBefore": [TEST], "failedBeforeCount": 3}
EXCUSED = {
    "grade": "checked",
    "why": "Every test passes on the old code too.",
    "unproven": REASON,
    "brokenTests": ["tests/test_cart.py::test_old"],
    "reviewBecause": ["it broke a test"],
}


def record(project, task_id, result=None):
    project.write(f"{task_id}.txt", "made\n")
    project.ok("record-evidence", task_id, "--summary", "Made.")
    if result:
        project.set_result(task_id, **result)


@pytest.fixture
def shop(project):
    """T1 is proven, T2 checked and T3 claimed, and all are in review. R1 rests on T1, and R2 on T1 and T2."""
    requirements = [{"id": f"R{n}", "statement": f"Need {n}."} for n in (1, 2)]
    scenarios = [{"id": f"S{n}", "requirement": f"R{n}", "given": "a", "when": "b", "then": "c"} for n in (1, 2)]
    project.plan(
        task("T1", checks=["true"], scenario_refs=["S1", "S2"], acceptance_criteria=["It adds.", "It rounds."]),
        task("T2", checks=["true"], scenario_refs=["S2"]),
        task("T3"),
        spec={"requirements": requirements},
        scenarios=scenarios,
    )
    project.commit()
    record(project, "T1", PROVEN | {"proves": [{"criterion": 1, "test": TEST, "failedBefore": True}]})
    record(project, "T2", EXCUSED)
    record(project, "T3")
    return project


def pass_all(shop):
    return [shop.ok("review", name, "--verdict", "pass")["message"] for name in ("T1", "T2", "T3")]


def assert_stays_text(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "&lt;b&gt;*half*|`up]" in html and "&lt;img src=x&gt;" in html
    assert not any(tag in html for tag in ("<b>", "<img", "<a ", "<em>", "Heading</h1>"))


def test_people_read_the_grade_and_programs_keep_proof(shop):
    assert pass_all(shop) == ["T1 passed (proven)", "T2 passed (checked)", "T3 passed (claimed)"]
    assert "3 of 3 passed, 1 proven, 1 checked, 1 claimed" in shop.text("status")
    for view in (["status", "full"], ["graph"], ["graph", "--format", "mermaid"], ["qa"]):
        [line] = [line for line in shop.text(*view).splitlines() if "Do T2" in line]
        assert "checked" in line and "proven" not in line
    status = shop.ok("status", "full")
    assert (status["taskSummary"]["proven"], status["taskSummary"]["grades"]["proven"]) == (2, 1)
    for rows in (status["tasks"], shop.ok("graph")["nodes"], shop.ok("diff", "HEAD")["finished"]):
        assert (rows[1]["proof"], rows[1]["grade"]) == ("proven", "checked")


def test_a_requirement_is_as_strong_as_its_weakest_task(shop):
    assert [row["grade"] for row in shop.ok("why", "T1")["scopes"][0]["requirements"]] == [None, None]
    pass_all(shop)
    matrix = shop.ok("analyze", "--matrix")["matrix"]
    found = [(row["status"], row["grade"]) for row in matrix["requirements"]]
    assert (found, matrix["summary"]["proven"]) == ([("proven", "proven"), ("proven", "checked")], 2)
    assert "2 requirements, 1 proven, 1 checked" in shop.text("analyze", "--matrix")
    text = shop.text("why", "R2")
    for part in ("R2 (checked)", f"fails without the change: {TEST}, and 2 more", f"not proven: {EXCUSED['why']}"):
        assert part in text
    assert_stays_text(shop.text("why", "R2", "--format", "markdown"))


def test_the_review_brief_opens_with_the_cautions_and_names_the_tests(shop):
    _, heading, reason, broken, *rest = shop.text("next", "--task", "T2").splitlines()
    assert (heading, " ".join(REASON.split()) in reason, "test_old" in broken) == ("Weigh first:", True, True)
    assert {"  it broke a test", f"  {EXCUSED['why']}"} <= set(rest)
    text = shop.text("next", "--task", "T1")
    assert f"(3 tests failed without the change):\n  {TEST}" in text
    assert f"  1. {TEST} (fails without the change)\n  Criteria with no test tied by --proves: 2" in text
    assert "Weigh first" not in text
    assert shop.text("qa").splitlines()[1:3] == ["Weigh first:", f"  T2: {reason.strip()}"]


def test_work_that_was_sent_back_shows_no_result(shop):
    shop.ok("review", "T2", "--verdict", "fail", "--finding", "critical:It can be tested.")
    assert shop.ok("next", "--task", "T2")["taskCautions"] == shop.ok("diff", "HEAD")["cautions"] == []
    assert shop.ok("status", "full")["tasks"][1]["why"] is None


def test_a_diff_opens_with_the_cautions_of_work_in_review_and_again_when_it_passes(shop):
    opening = shop.text("diff", "HEAD").split("\n\n")[1]
    assert opening.startswith("Work that is not proven (2)\n  shop sprint 1, T2: Do T2 (checked, in review)")
    assert_stays_text(shop.text("diff", "HEAD", "--format", "markdown"))
    shop.commit()
    assert shop.ok("diff", "HEAD")["cautions"] == []
    pass_all(shop)
    text = shop.text("diff", "HEAD")
    assert "3 tasks finished: 1 proven, 1 checked, 1 claimed.\n\nWork that is not proven (2)" in text
    assert TEST in text and EXCUSED["why"] in text


def test_the_narrative_opens_with_the_cautions(shop):
    pass_all(shop)
    closed = shop.ok("close-sprint", "--summary", "It sells.", "--yes")
    story = (shop.root / closed["narrative"]).read_text(encoding="utf-8")
    assert "1 proven, 1 checked, 1 claimed.\n\n**Weigh first:**\n\n- T2: Not proven, says its maker" in story
    assert f"**Checked** by `true`. {EXCUSED['why']}\n" in story and " and 2 more.\n" in story
    assert_stays_text(story)


def test_a_kind_is_given_in_any_letter_case_and_has_no_default(project):
    project.plan(task("T1", kind="Feature", checks=["true"]), task("T2", checks=["true"]))
    project.ok("add-emergent", "--title", "Tidy", "--acceptance", "Tidy.", "--kind", "CHORE", "--check", "true")
    project.ok("add-emergent", "--title", "More", "--acceptance", "More.")
    tasks = project.ok("status", "full")["tasks"]
    assert [project.task(row["id"]).get("kind") for row in tasks] == ["feature", None, "chore", None]
    briefs = [project.text("next", "--task", row["id"]) for row in tasks]
    assert ["Write the failing test first" in brief for brief in briefs] == [True, False, False, False]
    assert "(pending, feature, medium risk," in briefs[0]
    assert project.ok("quick", "Round half up", "--kind", "fix")["next"]["taskKind"] == "fix"
    assert project.ok("quick", "Round half down")["next"]["taskKind"] is None


def test_the_preview_of_a_plan_shows_each_kind(project):
    example = project.text("plan", "--example")
    assert "(feature, medium risk)" in project.text("plan", "--from", "-", "--dry-run", stdin=example)
    assert all("kind" in row for phase in json.loads(example)["phases"] for row in phase["tasks"])


def test_changing_a_kind_is_an_amendment_that_warns_when_it_asks_for_less(shop):
    pass_all(shop)
    raised = shop.amend(tasks=[{"id": "T1", "kind": "feature"}, {"id": "T2", "kind": "feature"}])
    assert (raised["invalidatedTaskIds"], raised["warnings"]) == (["T1", "T2"], [])
    shop.commit()
    lowered = shop.amend(tasks=[{"id": "T1", "kind": "chore"}, {"id": "T2", "kind": "fix"}])
    assert lowered["warnings"] == ["no longer a feature or fix, so no test has to fail first: T1"]
    assert "task T1: kind\n    was: feature\n    now: chore" in shop.text("diff", "HEAD")
