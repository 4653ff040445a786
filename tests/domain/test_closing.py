from copy import deepcopy

import pytest

from kyro.domain.digests import digest
from kyro.domain.model import Files
from kyro.domain.sprint.closing import Retro, after_close, archive_stem, check_qa, choose_outcome, require_closable
from tests.domain.states import (
    TODAY,
    audited,
    closed,
    disposed,
    done,
    handoff,
    owed,
    passed,
    policy,
    refused,
    roadmap,
    scope,
    spec,
    sprint,
    task,
)

FILES = Files({"a.py": "seen"})
AUDITED = audited(passed(), files=digest(FILES.fingerprint)[:16])
RETRO = Retro("shipped", "Closed.", None, [], [])


@pytest.mark.parametrize(
    ("state", "code", "saying"),
    [
        (closed(), "NO_ACTIVE_SPRINT", "no active sprint"),
        (scope(), "BLOCKING_FINDINGS", "has no tasks"),
        (scope(task(), task("T2", status="blocked"), passed("T3")), "BLOCKING_FINDINGS", "not finished: T1, T2$"),
        (scope(done()), "BLOCKING_FINDINGS", "cannot close:\n  T1 is marked done and has no passing review"),
        (scope(activeSprint=sprint(passed(), n=2), debt=[owed(targetSprint=1)]), "BLOCKING_FINDINGS", "debt-1 was due"),
        (scope(passed(), spec=spec("Units?")), "CLARIFICATION_REQUIRED", "Units"),
    ],
)
def test_a_sprint_with_something_left_open_cannot_close(state, code, saying):
    with refused(code, saying):
        require_closable(state, {}, policy())


def test_claimed_work_closes_unless_the_policy_requires_proof():
    state = scope(passed(grade="claimed"), disposed("T2"))
    require_closable(state, {}, policy())
    with refused("BLOCKING_FINDINGS", "requires proof"):
        require_closable(state, {}, policy(require_proof=True))


@pytest.mark.parametrize(
    ("active", "files", "required", "warnings"),
    [
        (sprint(passed()), FILES, False, []),
        (AUDITED, FILES, True, []),
        (AUDITED, Files({"a.py": "edited"}), False, ["work changed after QA passed"]),
    ],
)
def test_qa_that_is_current_or_optional_at_most_warns(active, files, required, warnings):
    assert check_qa(active, files, policy(require_qa=required)) == warnings


@pytest.mark.parametrize(
    ("active", "required", "saying"),
    [
        (sprint(passed()), True, "the policy requires QA"),
        (AUDITED | {"definitionOfDone": ["More."]}, True, "work changed after QA passed"),
        (sprint(passed(), qa=[{"verdict": "fail"}]), False, "QA failed"),
    ],
)
def test_qa_that_is_required_or_has_failed_stops_the_close_until_it_passes(active, required, saying):
    with refused("BLOCKING_FINDINGS", saying):
        check_qa(active, FILES, policy(require_qa=required))


@pytest.mark.parametrize(
    ("other", "asked", "outcome"),
    [
        (passed("T2"), None, "shipped"),
        (disposed("T2"), None, "partial"),
        (disposed("T2"), " Abandoned ", "abandoned"),
        (disposed("T2", "superseded"), None, "partial"),
        (disposed("T2", "superseded"), "shipped", "shipped"),
    ],
)
def test_the_outcome_is_the_one_asked_for_or_else_follows_from_the_tasks(other, asked, outcome):
    assert choose_outcome(sprint(passed(), other), asked) == outcome


@pytest.mark.parametrize("kind", ["cancelled", "deferred"])
def test_a_sprint_that_left_work_out_is_not_shipped(kind):
    with refused("INVALID_INPUT", "leaves out T2"):
        choose_outcome(sprint(passed(), disposed("T2", kind)), "shipped")


@pytest.mark.parametrize(
    ("slug", "name"), [("first", "first"), ("../a b", "..-a-b"), ("x" * 300, "x" * 100)], ids=["plain", "path", "long"]
)
def test_any_slug_gives_one_short_name_inside_the_archive(slug, name):
    assert archive_stem(sprint(n=7, slug=slug)) == f"archive/sprint-007-{name}"


def test_a_close_moves_the_sprint_to_the_ledger_and_leaves_the_earlier_state_alone():
    before = scope(passed(), roadmap=roadmap("active", "planned"))
    kept, facts, stem = deepcopy(before), {"n": 1, "slug": "first", "outcome": "shipped"}, "archive/sprint-001-first"
    after = after_close(before, RETRO, TODAY, None)
    files = {"archive": f"{stem}.md", "snapshot": f"{stem}.json", "checkpoint": f"{stem}.checkpoint.json"}
    assert after["ledger"] == [facts | files | {"closedAt": TODAY}]
    assert after["previousSprint"] == facts | {"summary": "Deliver it."}
    assert (after["activeSprint"], after["roadmap"]) == (None, roadmap("closed", "planned"))
    assert after["handoff"] == handoff(nextAction="plan_sprint", note="Closed.", lastUpdated=TODAY)
    assert before == kept


@pytest.mark.parametrize(("fields", "start"), [({"git": {"startCommit": "abc"}}, "abc"), ({}, None)])
def test_a_close_keeps_the_summary_advice_and_commits_that_it_is_given(fields, start):
    retro = RETRO._replace(summary="It sells.", recommendations=["Go slower."])
    after = after_close(scope(activeSprint=sprint(passed(), **fields)), retro, TODAY, {"endCommit": "def"})
    assert (after["previousSprint"]["summary"], after["ledger"][0]["recommendations"]) == ("It sells.", ["Go slower."])
    assert after["ledger"][0]["git"] == {"startCommit": start, "endCommit": "def"}
