"""The board shows what is unbuilt, partly met, only proposed or at risk."""

import pytest
from playwright.sync_api import expect

from tests.calls import ADR
from tests.commands.test_requirements import start
from tests.support import task
from tests.web.browsing import press

pytestmark = pytest.mark.slow


def test_an_unbuilt_and_a_partly_met_requirement_and_who_confirmed_done(project, visit):
    start(project, task("T1", scenario_refs=["S1"], checks=["true"]), task("T2", scenario_refs=["S1"]))
    project.ok("record-evidence", "T1", "--summary", "Made")
    project.set_result("T1", grade="proven", failedBefore=["test_shop.py::test_sells"])
    project.ok("review", "T1", "--verdict", "pass")
    project.ok("record-evidence", "T2", "--disposition", "deferred", "--reason", "Later")
    project.ok("close-sprint", "--yes", "--met", "1::Ana")
    expect(visit().locator(".callout")).to_contain_text(["R2 must be built, and has no passed work"])
    first = visit("matrix").locator(".requirement").first
    expect(first.locator(".badge")).to_have_text("partly met")
    expect(first).to_contain_text("test_shop.py::test_sells")
    expect(visit("closed").get_by_text("confirmed by Ana")).to_be_visible()


def test_a_proposed_decision_is_labelled_and_accepted(project, visit):
    project.plan()
    project.ok("adr", "add", "--title", "Cents", *ADR.split(), "--status", "proposed")
    expect(visit("search", "cents").locator(".hit")).to_contain_text("proposed")
    page = visit("decisions")
    expect(page.locator("summary .badge")).to_have_text("proposed")
    press(page, "Accept")
    expect(page.locator("summary .badge")).to_have_text("accepted")


def test_a_risk_is_settled(project, visit):
    project.plan()
    project.ok("risk", "add", "--title", "Slow", "--response", "Measure", "--task", "T1")
    page = visit("debt", "risk-1")
    page.get_by_label("Why it no longer threatens").fill("It is fast.")
    press(page, "Settle")
    expect(page.locator("summary .badge")).to_have_text("settled")
    assert project.state()["risks"][0]["settled"]["note"] == "It is fast."
