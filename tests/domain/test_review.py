import pytest

from kyro.domain.model import Files
from kyro.domain.sprint.review import draft_verdict, judge, parse_finding, pass_on_checks, repeats
from kyro.domain.sprint.tasks import standing
from kyro.domain.sprint.verdicts import task_digest
from tests.domain.states import ACT, disposed, done, evidence, passed, policy, refused, task, verdict

NO_FILES = Files({})


def draft(subject, result="pass", checked=(), waived=(), findings=(), by=ACT.by):
    return draft_verdict(subject, result, checked, waived, findings, ACT._replace(by=by))


def test_a_finding_is_split_at_its_first_colon_and_tidied():
    assert parse_finding(" Warning : a.py:3 is slow ") == {"severity": "warning", "detail": "a.py:3 is slow"}


@pytest.mark.parametrize(
    ("given", "met"),
    [
        ({}, ["It adds.", "It rounds."]),
        ({"result": "fail"}, []),
        ({"waived": ["1::Not here."]}, ["It rounds."]),
        ({"checked": ["2", "it adds."]}, ["It adds.", "It rounds."]),
        ({"checked": ["2"]}, ["It rounds."]),
    ],
)
def test_a_verdict_covers_the_criteria_named_and_a_bare_pass_all_that_are_not_waived(given, met):
    assert draft(done(), **given)["checked_criteria"] == met


def test_a_waiver_may_have_double_colons_on_both_sides():
    drafted = draft(done(acceptance_criteria=["Uses std::io"]), waived=["Uses std::io::core::fmt is enough"])
    assert drafted["waived_criteria"] == [{"criterion": "Uses std::io", "reason": "core::fmt is enough"}]


@pytest.mark.parametrize(
    ("given", "saying"),
    [
        ({"findings": ["fatal:It breaks."]}, "is not a finding"),
        ({"findings": ["critical: "]}, "is not a finding"),
        ({"checked": ["3"]}, "has no criterion"),
        ({"waived": ["3::Not here."]}, "has no criterion"),
        ({"waived": ["1"]}, "gives no reason"),
        ({"checked": ["1"], "waived": ["1::Not here."]}, "both met and waived"),
    ],
)
def test_a_malformed_verdict_is_refused(given, saying):
    with refused("INVALID_INPUT", saying):
        draft(done(), **given)


def test_a_verdict_sent_again_later_is_a_repeat_but_not_under_another_name():
    assert repeats(passed(), draft(passed()) | {"reviewedAt": "later"})
    assert not repeats(passed(), draft(passed(), by="another"))
    assert not repeats(done(), draft(done()))


@pytest.mark.parametrize(
    ("subject", "given", "rules", "code", "saying"),
    [
        (task(), {}, {}, "CHECKER_FAILED", "has no evidence"),
        (task(status="done"), {}, {}, "CHECKER_FAILED", "has no evidence"),
        (done(status="blocked"), {}, {}, "CHECKER_FAILED", "is blocked, not done"),
        (disposed(evidence=evidence()), {"result": "fail"}, {}, "CHECKER_FAILED", "is cancelled, not done"),
        (done(), {"findings": ["critical:It breaks."]}, {}, "CHECKER_FAILED", "critical finding"),
        (done(), {"checked": ["1"]}, {}, "CHECKER_FAILED", "neither met nor waived: 2. It rounds"),
        (done(), {"by": "Maker"}, {"separate_checker": True}, "SELF_REVIEW_BLOCKED", "another checker"),
        (done(grade="claimed"), {}, {"require_proof": True}, "POLICY_BLOCKED", "requires proof"),
        (done(), {}, {"minimum_grade": "proven"}, "POLICY_BLOCKED", "only checked"),
        (done(evidence=evidence(fingerprint={"a.py": "old"})), {}, {}, "EVIDENCE_STALE", "a.py"),
    ],
)
def test_a_verdict_that_is_not_earned_or_allowed_is_refused_and_not_stored(subject, given, rules, code, saying):
    with refused(code, saying):
        judge(subject, draft(subject, **given), Files({"a.py": "new"}), policy(**rules))
    assert subject["verdict"] is None


@pytest.mark.parametrize("given", [{"by": "maker"}, {"findings": ["warning:Slow."]}, {"waived": ["2::Not here."]}])
def test_an_earned_pass_is_stored_with_the_digest_of_what_it_judged(given):
    subject = done(evidence=evidence(fingerprint={"a.py": "same"}))
    judge(subject, draft(subject, **given), Files({"a.py": "same"}), policy())
    assert (standing(subject), subject["verdict"]["seal"]) == ("passed", task_digest(subject))


@pytest.mark.parametrize(
    ("earlier", "unblocks", "status"), [(1, [], "pending"), (2, [], "blocked"), (3, [{"afterFailures": 3}], "pending")]
)
def test_a_fail_sends_the_task_back_and_the_third_since_an_unblock_blocks_it(earlier, unblocks, status):
    subject = done(pastVerdicts=[verdict("fail")] * earlier, unblocks=unblocks)
    judge(subject, draft(subject, "fail"), NO_FILES, policy())
    assert subject["status"] == status


def test_a_fail_needs_no_fresh_files_or_proof_and_replaces_a_pass():
    subject = passed(evidence=evidence("claimed", fingerprint={"a.py": "old"}))
    judge(subject, draft(subject, "fail"), NO_FILES, policy(require_proof=True))
    assert (standing(subject), subject["pastVerdicts"][0]["result"]) == ("pending", "pass")


def test_a_low_risk_task_whose_checks_ran_passes_on_them():
    pass_on_checks(subject := done(risk="low"), policy(), ACT)
    assert (standing(subject), subject["verdict"]["by"], subject["verdict"]["automatic"]) == (
        "passed",
        "its checks",
        True,
    )


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({"risk": "medium"}, {}),
        ({"grade": "claimed"}, {}),
        ({"evidence": evidence(reviewBecause=["it broke a test"])}, {}),
        ({"pastVerdicts": [verdict("fail")]}, {}),
        ({}, {"review_low_risk": True}),
        ({}, {"separate_checker": True}),
        ({}, {"minimum_grade": "proven"}),
    ],
)
def test_any_doubt_in_the_task_or_demand_of_the_policy_leaves_it_to_a_reviewer(fields, rules):
    pass_on_checks(subject := done(**{"risk": "low", **fields}), policy(**rules), ACT)
    assert standing(subject) == "in_review"
