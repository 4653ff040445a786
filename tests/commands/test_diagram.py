import json
import re
from typing import get_args

from kyro.domain.sprint.routing import Action
from tests.support import ROOT, Project, scope_plan, sprint_plan

EVIDENCE = ("record-evidence", "T1", "--summary", "Made.")
FAIL = ("review", "T1", "--verdict", "fail")
PASS = ("review", "T1", "--verdict", "pass")
QA = ("record-qa", "--verdict", "pass")
CLOSE = ("close-sprint", "--yes")
UNBLOCK = ("unblock", "T1", "--reason", "Go on.")
JOURNEYS = [
    [scope_plan()],
    [("quick", "Fix it", "--check", "true"), EVIDENCE, CLOSE],
    [
        scope_plan(spec={"requirements": [{"id": "R1", "statement": "It sells.", "priority": "must"}]}),
        *[sprint_plan(), EVIDENCE, PASS, QA, CLOSE, ("scope reopen", "--reason", "R1 is not built.", "--yes")],
    ],
    [
        scope_plan(sprints=("first", "second"), spec={"openQuestions": ["Which?"]}),
        ("clarify", "--question", "1", "--answer", "That one."),
        sprint_plan(),
        *[(*EVIDENCE, "--status", "blocked"), UNBLOCK],
        *[EVIDENCE, FAIL] * 3,
        *[UNBLOCK, EVIDENCE, PASS, ("record-qa", "--verdict", "fail", "--reopen", "T1"), EVIDENCE, PASS, QA, CLOSE],
        *[sprint_plan(slug="second"), ("debt", "add", "--title", "Owed"), EVIDENCE, PASS, QA, CLOSE],
        ("scope complete", "--accept-open-debt", "--reason", "It can stay.", "--yes"),
        ("scope reopen", "--reason", "More.", "--yes"),
    ],
]


def walk(project, journey):
    project.ok("init")
    for step in journey:
        verb, *words = ("plan", "--from", "-") if isinstance(step, dict) else step
        before = project.route()[0]
        after = project.ok(*verb.split(), *words, stdin=json.dumps(step))["nextAction"]
        if after != before:
            yield before, after, verb


def test_the_manuals_diagram_has_every_route_and_exactly_the_arrows_that_the_verbs_take(tmp_path):
    drawn = set(re.findall(r"(\w+) --> (\w+): (.+)", (ROOT / "docs/sprints.md").read_text(encoding="utf-8")))
    walked = {arrow for n, journey in enumerate(JOURNEYS) for arrow in walk(Project(tmp_path / str(n)), journey)}
    assert drawn == walked
    assert {route for arrow in drawn for route in arrow[:2]} == set(get_args(Action))
