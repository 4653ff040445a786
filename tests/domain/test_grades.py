import pytest

from kyro.domain.evidence import grades
from kyro.domain.evidence.grades import Finding, Reasons
from tests.domain.states import done, evidence, policy, task, verdict

PROVEN = Finding(failed_before=["test_total"])
BROKEN = Finding(broken={"test_old": "1 != 2"})
UNNOTICED = Finding(is_unnoticed=True)
NONE, UNPROVEN, CHANGED = Reasons(), Reasons(unproven="By eye."), Reasons(changed_tests="New rule.")


@pytest.mark.parametrize(
    ("finding", "checks_ran", "result"),
    [
        (PROVEN, True, {"grade": "proven", "failedBefore": ["test_total"], "failedBeforeCount": 1}),
        (Finding("No test."), True, {"grade": "checked", "why": "No test."}),
        (Finding("No check."), False, {"grade": "claimed", "why": "No check."}),
    ],
)
def test_a_test_that_failed_before_proves_and_a_check_alone_only_checks(finding, checks_ran, result):
    assert grades.graded(finding, checks_ran=checks_ran) == {"failedBefore": [], "brokenTests": [], **result}


def test_a_long_list_of_tests_is_cut_and_still_counted_in_full():
    result = grades.graded(Finding(dropped=[f"t{n}" for n in range(30)]), checks_ran=True)
    assert len(result["droppedTests"]) == grades.NAMES_KEPT
    assert grades.test_names(result, "droppedTests") == "t0, t1, t2, t3, t4 and 25 more"


@pytest.mark.parametrize(
    ("kind", "finding", "reasons", "code"),
    [
        (None, BROKEN, NONE, None),
        ("docs", BROKEN, NONE, "TESTS_BROKEN"),
        ("fix", BROKEN, UNPROVEN, "TESTS_BROKEN"),
        ("fix", BROKEN, CHANGED, None),
        ("chore", Finding(changes_files=False), NONE, "NOT_PROVEN"),
        ("chore", Finding(changes_files=False), UNPROVEN, None),
        ("tests", Finding(changes_tests=False), NONE, "NOT_PROVEN"),
        ("tests", Finding(), NONE, None),
        ("docs", Finding(changes_tests=False), NONE, None),
        ("feature", UNNOTICED, NONE, "NOT_PROVEN"),
        ("fix", UNNOTICED, CHANGED, "NOT_PROVEN"),
        ("fix", UNNOTICED, UNPROVEN, None),
        ("fix", Finding(is_unclear=True), NONE, None),
        ("refactor", UNNOTICED, NONE, None),
    ],
)
def test_evidence_is_refused_for_a_shown_fault_of_its_kind_unless_the_matching_reason_is_given(
    kind, finding, reasons, code
):
    refusal = grades.refusal(task(kind=kind), finding, reasons)
    assert (refusal and refusal.code) == code


def test_the_way_out_of_a_refusal_repeats_the_reason_already_given():
    assert "--unproven 'By eye.' --changed-tests" in grades.refusal(task(kind="fix"), BROKEN, UNPROVEN).remedy


@pytest.mark.parametrize(
    ("kind", "finding", "reasons", "because"),
    [
        ("fix", PROVEN, NONE, []),
        ("fix", Finding(), NONE, ["it is a fix that is not proven"]),
        ("fix", PROVEN, CHANGED, ["its maker gave a reason in place of proof"]),
        (None, Finding(changes_files=False), NONE, ["it changed no file"]),
        (None, BROKEN._replace(dropped=["test_gone"]), NONE, ["it broke a test", "it dropped a test"]),
        ("docs", Finding(changes_source=True), NONE, ["it is of the kind docs and changed source code"]),
        ("docs", PROVEN._replace(changes_source=True), NONE, []),
        ("refactor", Finding(changes_source=True), NONE, []),
        ("chore", Finding(doubts=["a doubt"], named_files=["a file"]), NONE, ["a doubt", "a file"]),
        (None, Finding(doubts=["a doubt"], named_files=["a file"]), NONE, ["a doubt"]),
    ],
)
def test_each_doubt_is_a_reason_for_a_review(kind, finding, reasons, because):
    assert grades.review_reasons(task(kind=kind), finding, reasons) == because


@pytest.mark.parametrize(
    ("severity", "earlier", "now", "is_unchanged"),
    [
        ("critical", {}, {}, True),
        ("warning", {}, {}, False),
        ("warning", {"unchangedSinceReview": True}, {}, True),
        ("critical", {}, {"fingerprint": {"a.py": "new"}}, False),
        ("critical", {"executable": []}, {"executable": ["a.py"]}, False),
        ("critical", {}, {"executable": ["a.py"]}, True),
    ],
)
def test_the_same_files_handed_in_after_a_critical_finding_are_noticed(severity, earlier, now, is_unchanged):
    same = evidence(fingerprint={"a.py": "old"})
    sent_back = task(evidence=same | earlier, verdict=verdict("fail", findings=[{"severity": severity}]))
    assert grades.is_unchanged_since_review(sent_back, same | now) is is_unchanged


@pytest.mark.parametrize(
    ("subject", "minimum", "is_below"),
    [
        (done(grade="claimed"), "claimed", False),
        (done(grade="claimed", kind="docs"), "checked", True),
        (done(evidence=evidence("claimed", unproven="By eye.")), "checked", True),
        (done(), "checked", False),
        (done(), "proven", True),
        (done(kind="fix"), "proven", True),
        (done(kind="docs"), "proven", False),
        (done(kind="fix", evidence=evidence(unproven="By eye.")), "proven", False),
        (done(grade="proven"), "proven", False),
    ],
)
def test_only_checked_work_can_be_excused_from_the_minimum_grade(subject, minimum, is_below):
    refusal = grades.below_minimum(subject, policy(minimum_grade=minimum))
    assert (refusal and refusal.code) == ("POLICY_BLOCKED" if is_below else None)


@pytest.mark.parametrize(
    ("subject", "warnings"),
    [
        (done(grade="proven"), []),
        (done(kind="docs"), []),
        (done(evidence=evidence(unproven="By eye.", changedTests="New rule.")), []),
        (done(kind="fix"), ["checked, not proven. No test failed before"]),
        (done(grade="claimed"), ["no check from the plan or the project ran, so this is only claimed"]),
    ],
)
def test_a_maker_is_warned_of_a_weak_grade_but_not_of_their_own_reasons(subject, warnings):
    assert [line.split(". To ")[:-1] for line in grades.for_the_maker(subject, policy())] == [[w] for w in warnings]


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({"unproven": "By eye."}, "Not proven, says its maker: By eye."),
        ({"changedTests": "New rule."}, "Tests changed, says its maker: New rule."),
        ({"brokenTests": ["t"]}, "as they stood: t"),
        ({"droppedTests": ["t"]}, "no longer run: t"),
        ({"flakyTests": ["t"]}, "count for nothing: t"),
        ({"unchangedSinceReview": True}, "with a critical finding"),
    ],
)
def test_each_weakness_of_the_evidence_is_one_caution_for_its_reviewer(fields, ending):
    (caution,) = grades.cautions(evidence(**fields))
    assert caution.endswith(ending)


@pytest.mark.parametrize(("test", "name"), [("a.py::Till::test_sum", "Till::test_sum"), ("TestSum", "TestSum")])
def test_a_test_that_moved_is_known_by_its_name_without_the_file(test, name):
    assert grades.without_file(test) == name


@pytest.mark.parametrize(
    ("subject", "numbers"), [(task(), [1, 2]), (done(evidence=evidence(proves=[{"criterion": 1}])), [2])]
)
def test_criteria_that_no_test_is_tied_to_are_listed_by_number(subject, numbers):
    assert grades.criteria_without_a_test(subject) == numbers
