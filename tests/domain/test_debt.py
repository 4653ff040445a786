import pytest

from kyro.domain.records import debt
from tests.domain.states import closed, owed, refused, scope, sprint


def ids(items):
    return [item["id"] for item in items]


@pytest.mark.parametrize(
    ("old", "fields"),
    [
        ({}, {"title": "debt-1", "origin": 0}),
        (
            {"detail": "Slow", "addedSprint": 1, "severity": "high"},
            {"priority": "high", "detail": "Slow", "addedSprint": 1, "severity": "high"},
        ),
        (owed(status=None, resolvedSprint=2), {"status": "resolved", "resolvedSprint": 2}),
        (owed(priority="urgent", status="someday", targetSprint="next", note=None), {}),
    ],
)
def test_an_item_of_an_early_version_is_read_with_every_field_and_is_not_changed(old, fields):
    stored = {"id": "debt-1", **old}
    assert debt.filled(stored) == owed(**fields)
    assert stored == {"id": "debt-1", **old}


def test_only_debt_from_an_earlier_sprint_that_is_neither_resolved_nor_deferred_is_overdue():
    items = [owed(status, status=status, targetSprint=1) for status in debt.STATUSES]
    state = scope(activeSprint=sprint(n=2), debt=[*items, owed("now", targetSprint=2), owed("undated")])
    assert ids(debt.unresolved(state)) == ["open", "in_progress", "deferred", "now", "undated"]
    assert ids(debt.open_debt(state)) == ["open", "in_progress", "now", "undated"]
    assert ids(debt.due_by(state, 2)) == ["open", "in_progress", "deferred", "now"]
    assert ids(debt.overdue(state)) == ["open", "in_progress"]


@pytest.mark.parametrize(
    ("fields", "origin"), [({"ledger": []}, 1), ({"ledger": [{"n": 2}]}, 2), ({"activeSprint": sprint(n=3)}, 3)]
)
def test_new_debt_is_open_takes_the_next_id_and_names_the_latest_sprint(fields, origin):
    state = closed(debt=[owed("debt-7")], **fields)
    item = debt.add(state, "Slow", "low", 4, "Why.")
    assert state["debt"][1] == owed(
        "debt-8", origin=origin, priority="low", targetSprint=4, note="Why.", uid=item["uid"]
    )


def test_an_id_is_found_in_any_case_and_an_unknown_one_is_refused_with_those_that_exist():
    state = scope(debt=[owed()])
    assert debt.find_debt(state, "DEBT-1") is state["debt"][0]
    with refused("DEBT_NOT_FOUND", "the debt is: debt-1"):
        debt.find_debt(state, "debt-2")


CHANGES = {
    "start": (debt.start, {"status": "in_progress"}),
    "defer": (
        lambda item: debt.defer(scope(), item, 2, "Later."),
        {"status": "deferred", "targetSprint": 2, "note": "Later."},
    ),
    "escalate": (lambda item: debt.escalate(item, "high"), {"priority": "high"}),
}


@pytest.mark.parametrize(("change", "fields"), CHANGES.values(), ids=CHANGES)
def test_open_debt_can_change_and_resolved_debt_cannot(change, fields):
    change(item := owed())
    assert item == owed(**fields)
    with refused("INVALID_INPUT", "is resolved"):
        change(owed(status="resolved"))


@pytest.mark.parametrize(("note", "kept"), [(None, "Old."), ("New.", "Old.\nNew."), ("Old.", "Old.")])
def test_resolving_adds_its_note_to_the_earlier_one(note, kept):
    debt.resolve(item := owed(note="Old."), note)
    assert item == owed(status="resolved", note=kept)


@pytest.mark.parametrize("target", [1, 2])
def test_deferring_to_this_sprint_or_an_earlier_one_is_refused(target):
    with refused("INVALID_INPUT", "not a later sprint"):
        debt.defer(scope(activeSprint=sprint(n=2)), owed(), target, "Later.")


@pytest.mark.parametrize("priority", ["medium", "low"])
def test_escalating_to_the_same_priority_or_a_lower_one_is_refused(priority):
    with refused("INVALID_INPUT", "already medium"):
        debt.escalate(owed(), priority)
