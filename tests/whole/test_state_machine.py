"""Random verbs through the command line. To cover another verb, add its words to CALLS."""

import json
import tempfile

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from jsonschema_rs import Draft202012Validator

from tests.following import diagnoses, follow_to_the_end, take_step
from tests.support import ROOT, Project, sprint_plan, task

pytestmark = pytest.mark.slow

SHOP = ("--scope", "shop")
SCHEMA = Draft202012Validator(json.loads((ROOT / "schemas" / "sprint.json").read_bytes()))


def either(*choices):
    return st.sampled_from(choices)


def call(verb, *words):
    return st.tuples(*(st.just(word) if isinstance(word, str) else word for word in (*verb.split(), *words)))


TASK = either("T1", "T2", "T3", "E1")
DEBT = either("debt-1", "debt-2")
SPRINT = either("1", "2", "9")
PRIORITY = either("low", "high", "critical")
TEXT = either("Plain.", 'Crème "日本語"\n$HOME', "Pay in [NEEDS CLARIFICATION: which currency?]", " ")
CALLS = [
    call("start", TASK),
    call("record-evidence", TASK, "--summary", TEXT, "--run", either("exit 0", "exit 1")),
    call("record-evidence", TASK, "--summary", TEXT, "--status", either("done", "blocked")),
    call("review", TASK, "--verdict", either("pass", "fail"), "--finding", either("warning:Slow.", "critical:Wrong.")),
    call("review", TASK, "--verdict", "pass", "--waive-criterion", "1::Moot."),
    call("unblock", TASK, "--reason", TEXT),
    call("add-emergent", "--title", TEXT, "--acceptance", TEXT, "--depends-on", TASK),
    call("clarify", "--question", TEXT),
    call("clarify", "--question", "1", "--answer", TEXT),
    call("debt add", "--title", TEXT, "--priority", PRIORITY, "--target", SPRINT),
    call("debt", either("start", "resolve"), DEBT),
    call("debt defer", DEBT, "--target", SPRINT, "--note", TEXT),
    call("debt escalate", DEBT, "--priority", PRIORITY),
    call("rule add", "--rule", TEXT, either("--global", "--tag=testing")),
    call("adr add", "--title", TEXT, "--context=c", "--decision", TEXT, "--consequence=c", "--alternative=a"),
    call("adr supersede", "ADR-0001", "--with", "ADR-0002"),
    call("scenario add", "--requirement", either("R1", "R9"), "--given", TEXT, "--when=w", "--then=t"),
    call("scenario link", "--task", TASK, "--scenario", "S1"),
    call("handoff", either("--note", "--blocker", "--assumption"), TEXT),
    call("close-sprint", "--summary", TEXT, "--outcome", either("shipped", "partial"), "--yes"),
    call("record-evidence", TASK, "--disposition", either("deferred", "cancelled"), "--reason", TEXT),
    call(
        "record-evidence",
        TASK,
        "--disposition=deferred",
        "--reason=r",
        either("--target=sprint:2", "--target=debt:debt-1"),
    ),
    call(
        "record-evidence",
        TASK,
        "--disposition=superseded",
        "--reason=r",
        either("--target=task:T2", "--target=task:E1"),
    ),
    call("record-qa", "--verdict", either("pass", "fail"), "--finding", either("warning:Slow.", "critical:Wrong.")),
    call("record-qa", "--verdict=fail", "--reopen", TASK),
    call("qa"),
    call("rule", either("update", "replace"), either("process-1", "testing-1"), "--rule", TEXT),
    call("rule remove", either("process-1", "testing-1")),
    call("scope complete", either("--summary=s", "--accept-open-debt"), "--reason", TEXT, "--yes"),
    call("scope reopen", "--reason", TEXT, "--yes"),
    call("repair", "--yes"),
    call("status", either("brief", "full", "debt")),
    call("analyze"),
]
EDIT = st.one_of(
    st.fixed_dictionaries({"id": TASK, "action": st.just("cancel")}),
    st.fixed_dictionaries(
        {"id": TASK},
        optional={
            "title": TEXT,
            "description": TEXT,
            "depends_on": st.lists(TASK, max_size=1),
            "risk": st.just("low"),
            "checks": either([], ["exit 0"]),
        },
    ),
)
AMENDMENTS = st.one_of(
    st.tuples(st.just("--update-active"), st.fixed_dictionaries({"tasks": st.lists(EDIT, min_size=1, max_size=2)})),
    st.tuples(
        st.just("--update-active"),
        either(
            {"requirements": [{"id": "R1", "statement": "More."}]}, {"requirements": [{"id": "R1", "action": "remove"}]}
        ),
    ),
    st.tuples(
        st.just("--roadmap"), either({"add": [{"slug": "more", "title": "More"}]}, {"cancel": [2]}, {"order": [3, 2]})
    ),
)


@st.composite
def tasks(draw):
    names = ["T1", "T2", "T3"][: draw(st.integers(1, 3))]
    return [
        task(name, depends_on=[other for other in names[:n] if draw(st.booleans())]) for n, name in enumerate(names)
    ]


class Sprints(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(self.folder.name)
        self.debt, self.ledger, self.archives = [], [], {}

    def attempt(self, *words, stdin="", dry_run=False):
        before = self.project.snapshot()
        result = self.project.run(*words, *["--dry-run"] * dry_run, stdin=stdin)
        assert result.code in (0, 1, 2), result.err
        if result.code or dry_run:
            assert self.project.snapshot() == before

    @initialize(tasks=tasks())
    def begin(self, tasks):
        self.project.ok("init")
        self.project.plan(*tasks, sprints=("first", "second"))

    @rule(calls=st.lists(st.one_of(CALLS), min_size=1, max_size=3), dry_run=either(False, False, False, True))
    def call_verbs(self, calls, dry_run):
        for words in calls:
            self.attempt(*words, dry_run=dry_run)

    @rule(tasks=tasks())
    def plan(self, tasks):
        self.attempt("plan", "--from", "-", stdin=json.dumps(sprint_plan(*tasks, slug="second")))

    @rule(name=TASK, rounds=st.integers(1, 3))
    def fail_reviews(self, name, rounds):
        for _ in range(rounds):
            self.attempt("record-evidence", name, "--summary", "Made.")
            self.attempt("review", name, "--verdict", "fail", "--finding", "critical:Wrong.")

    def preview_then_apply(self, *words, stdin=""):
        before = self.project.snapshot()
        preview = self.project.run(*words, "--json", stdin=stdin)
        assert preview.code in (0, 1), preview.err
        assert self.project.snapshot() == before
        if preview.code == 0:
            self.project.ok(*words, "--digest", json.loads(preview.out)["data"]["digest"], "--yes", stdin=stdin)

    @rule(amendment=AMENDMENTS)
    def amend(self, amendment):
        kind, given = amendment
        self.preview_then_apply("plan", kind, "--from", "-", stdin=json.dumps({"reason": "Learned more.", **given}))

    @precondition(lambda self: self.ledger)
    @rule(verb=either("retire", "discard"))
    def end_for_good(self, verb):
        self.preview_then_apply("scope", verb, "shop", "--reason", "Over.")

    @rule(words=st.one_of(CALLS))
    def call_and_undo(self, words):
        before = self.project.sprint_file().read_bytes()
        self.attempt(*words)
        if self.project.sprint_file().read_bytes() != before and self.project.run("undo", "--yes").code == 0:
            assert self.project.sprint_file().read_bytes() == before

    @rule(title=either("Fix it", "日本語"))
    def interrupt_with_small_work(self, title):
        before = (self.project.home / "local.json").read_bytes()
        scope = self.project.ok("quick", title, "--check", "exit 0")["scope"]
        assert follow_to_the_end(self.project, "--scope", scope) == ["execute_task", "qa_or_close", "done"]
        assert (self.project.home / "local.json").read_bytes() == before

    @rule(steps=st.integers(1, 3))
    def do_as_the_brief_says(self, steps):
        for _ in range(steps):
            take_step(self.project, *SHOP)

    @invariant()
    def state_validates_and_stores_the_route(self):
        state = self.project.state()
        SCHEMA.validate(state)
        assert (state["handoff"]["nextAction"], state["handoff"]["nextTaskId"]) == self.project.route(*SHOP)

    @invariant()
    def debt_and_closed_history_never_disappear(self):
        state = self.project.state()
        debt = [item["id"] for item in state["debt"]]
        archives = {path: path.read_bytes() for path in self.project.home.glob("scopes/*/archive/*")}
        assert debt[: len(self.debt)] == self.debt
        assert state["ledger"][: len(self.ledger)] == self.ledger
        assert self.archives.items() <= archives.items()
        self.debt, self.ledger, self.archives = debt, state["ledger"], archives

    def teardown(self):
        with self.folder:
            if self.project.sprint_file().exists():
                follow_to_the_end(self.project, *SHOP)
                self.debt_and_closed_history_never_disappear()
                assert diagnoses(self.project) == []


TestSprints = Sprints.TestCase
TestSprints.settings = settings(
    max_examples=25,
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # Shrinking a failure takes minutes.
    suppress_health_check=list(HealthCheck),
)


def test_overdue_debt_does_not_send_the_briefs_in_a_circle(project):
    project.plan(sprints=("first", "second"))
    project.ok("debt", "add", "--title", "Late", "--target", "1")
    follow_to_the_end(project)
    assert len(project.state()["ledger"]) == 2
