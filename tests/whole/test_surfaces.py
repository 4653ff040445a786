"""One sprint, through the CLI, the SDK and MCP, arrives at one state."""

import json
import re
import shutil

import pytest

from kyro import Kyro, KyroError
from tests.mcp_client import connected
from tests.support import Project, scope_plan, sprint_plan, task

pytestmark = pytest.mark.slow

PLAN = scope_plan(spec={"requirements": [{"id": "R1", "statement": "It sells."}], "openQuestions": ["Which money?"]})
PLAN |= sprint_plan(task("T1", checks=["grep -q open shop.txt"]), task("T2", depends_on=["T1"]), task("T3"))
FINDING = "critical:The sign is missing."

# Each step as a command line, as a method, and as a tool. A step's fourth part is the refusal that it must meet.
# A plain pair is a file to write.
STEPS = [
    (["plan", "--from", "../plan.json"], lambda kyro: kyro.plan(PLAN), ("plan", {"plan": PLAN}), None),
    (
        ["clarify", "--question", "1", "--answer", "Euros."],
        lambda kyro: kyro.clarify(1, "Euros."),
        ("clarify", {"question": "1", "answer": "Euros."}),
        None,
    ),
]


def evidence(task_id, refusal=None):
    words = ["record-evidence", task_id, "--summary", "Made."]
    tool = "record_evidence", {"task_id": task_id, "summary": "Made."}
    return words, lambda kyro: kyro.record_evidence(task_id, "Made."), tool, refusal


def review(task_id, verdict, *findings, refusal=None):
    words = ["review", task_id, "--verdict", verdict, *(f"--finding={finding}" for finding in findings)]
    tool = "review_task", {"task_id": task_id, "verdict": verdict, "findings": findings, "confirm": True}
    return words, lambda kyro: kyro.review(task_id, verdict, findings=findings), tool, refusal


STEPS += [
    evidence("T1", "CHECK_FAILED"),
    ("shop.txt", "open\n"),
    evidence("T1"),
    review("T1", "fail", FINDING),
    evidence("T1"),
    ("shop.txt", "open, with a sign\n"),
    review("T1", "pass", refusal="EVIDENCE_STALE"),
    evidence("T1"),
    review("T1", "pass"),
    evidence("T2"),
    review("T2", "pass"),
    (
        ["record-evidence", "T3", "--disposition", "deferred", "--reason", "No time."],
        lambda kyro: kyro.dispose("T3", "deferred", reason="No time."),
        ("record_evidence", {"task_id": "T3", "disposition": "deferred", "reason": "No time."}),
        None,
    ),
    (
        ["debt", "add", "--title", "No till", "--priority", "high", "--target", "2"],
        lambda kyro: kyro.add_debt("No till", priority="high", target=2),
        ("debt", {"action": "add", "title": "No till", "priority": "high", "target": 2}),
        None,
    ),
    (
        ["rule", "add", "--rule", "Count twice."],
        lambda kyro: kyro.add_rule("Count twice."),
        ("add_rule", {"rule": "Count twice."}),
        None,
    ),
    (["qa"], lambda kyro: kyro.qa(), ("qa", {}), None),
    (["record-qa", "--verdict", "pass"], lambda kyro: kyro.record_qa("pass"), ("record_qa", {"verdict": "pass"}), None),
    (
        ["close-sprint", "--summary", "Open.", "--learning", "Signs matter.", "--yes"],
        lambda kyro: kyro.close_sprint("Open.", learnings=["Signs matter."], confirm=True),
        ("close_sprint", {"summary": "Open.", "learnings": ["Signs matter."], "confirm": True}),
        None,
    ),
    (
        ["scope", "complete", "--accept-open-debt", "--reason", "Sold.", "--yes"],
        lambda kyro: kyro.complete_scope(accept_open_debt=True, reason="Sold.", confirm=True),
        ("scope", {"action": "complete", "accept_open_debt": True, "reason": "Sold.", "confirm": True}),
        None,
    ),
]

# Times, and the digests and identifiers that are made from times or by chance.
VARYING = r'\d{4}-\d\d-\d\d(T[\d:.]+Z)?|(?<="durationMs": )\d+|"(uid|seal|checkpointSha256)": "[^"]*"'


def play(project, perform):
    for step in STEPS:
        if len(step) == 2:
            project.write(*step)
        else:
            assert perform(*step[:3]) == step[3], step[0]
    project.ok("doctor", "--artifacts")
    scope = project.sprint_file().parent
    files = [project.sprint_file(), scope / "archive" / "sprint-001-first.json"]
    return [re.sub(VARYING, "", path.read_text(encoding="utf-8")) for path in files]


def through_cli(project):
    return play(project, lambda words, *_: json.loads(project.run(*words, "--json").out).get("error", {}).get("code"))


def through_sdk(project):
    def perform(words, method, tool):
        try:
            method(Kyro(project.root))
        except KyroError as error:
            return error.code
        return None

    return play(project, perform)


def through_mcp(project):
    with connected(project.root) as server:
        return play(project, lambda words, method, tool: server.begin(*tool).result(60).structured_content.get("code"))


@pytest.mark.parametrize(("surface", "run"), [("sdk", through_sdk), ("mcp", through_mcp)])
def test_a_sprint_arrives_at_the_same_state_as_through_the_cli(project, tmp_path, surface, run):
    (tmp_path / "plan.json").write_text(json.dumps(PLAN))
    twin = Project(shutil.copytree(project.root, tmp_path / "twin"))
    assert run(twin) == through_cli(project)
    assert twin.state()["status"] == "completed"
    assert {event["surface"] for event in twin.ok("trace")["events"] if "surface" in event} == {surface}
