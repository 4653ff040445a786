"""adr accept, reject and show, and the label on a decision that is only proposed."""

import pytest

from tests.calls import ADR

WHY = ("--context", "Floats round.", "--decision", "Use cents.", "--consequence", "Ints.", "--alternative", "Decimals.")
REPLACING = ("--supersedes", "ADR-0001")


@pytest.fixture
def proposed(project):
    project.plan()
    project.ok("adr", "add", "--title", "Floats", *ADR.split())
    added = project.text("adr", "add", "--title", "Cents", *WHY, "--status", "proposed", "--task", "T1", *REPLACING)
    assert added.startswith("Added ADR-0002 (proposed): Cents")
    return project


def statuses(project):
    return [adr["status"] for adr in project.state()["adrs"]]


def test_a_proposal_replaces_nothing_until_it_is_accepted(proposed):
    assert statuses(proposed) == ["accepted", "proposed"]
    assert proposed.ok("adr", "show", "ADR-1")["supersededBy"] == []
    assert proposed.text("adr", "accept", "adr-2", "--by", "Ana") == "ADR-0002 is accepted. It supersedes ADR-0001\n"
    assert statuses(proposed) == ["superseded", "accepted"]
    assert "superseded by: ADR-0002" in proposed.text("adr", "show", "ADR-0001")
    assert "Decided by Ana" in proposed.text("adr", "show", "ADR-0002")
    assert "not proposed" in proposed.refused("INVALID_INPUT", "adr", "reject", "ADR-2", "--reason", "No")["message"]


def test_a_rejected_proposal_stays_on_record_and_leaves_the_briefs(proposed):
    proposed.ok("adr", "reject", "ADR-2", "--reason", "Too late.")
    assert statuses(proposed) == ["accepted", "rejected"]
    shown = proposed.text("adr", "show", "ADR-2")
    assert "Rejected proposal: Use cents." in shown and "Too late." in shown
    assert "ADR-0002" not in proposed.text("next")


def test_why_gives_the_context_and_alternatives(proposed):
    text = proposed.text("why", "ADR-2")
    for line in ("Context: Floats round.", "Proposed, not decided: Use cents.", "Alternatives:\n      Decimals."):
        assert line in text
    proposed.ok("decision", "add", "--decision", "Round up", "--rationale", "Tax law", "--alternative", "Round down")
    assert "Round down" in proposed.text("why", "D1")


@pytest.mark.parametrize(
    "call",
    [
        *("next", "status full", "adr list", "recall cents", "why T1", "checkpoint startup", "analyze --matrix"),
        *("analyze --matrix --format markdown", "why T1 --format mermaid"),
    ],
)
def test_every_line_that_names_a_proposal_says_that_it_is_one(proposed, call):
    lines = [line for line in proposed.text(*call.split()).splitlines() if "0002" in line]
    assert lines and all("proposed" in line for line in lines)
