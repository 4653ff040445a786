import csv
import io
from datetime import UTC, datetime

import pytest

from kyro.domain.errors import KyroError
from kyro.domain.moments import parse_span
from tests.support import task

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
DECIDE = ("decision", "add", "--decision=Cents", "--rationale=Floats round")


@pytest.mark.parametrize(
    ("spellings", "first"),
    [
        ("2026-01-31|2026/1/31|20260131|31 Jan 2026|January 31st, 2026|31.01.2026|1/31/2026", "2026-01-31T00:00"),
        ("2026-01-31T14:30:00.000Z|2026-01-31 15:30+01:00|31 jan 2026 2:30 PM UTC", "2026-01-31T14:30"),
        ("Yesterday 12pm|24h|1 day ago|1440m", "2026-03-09T12:00"),
        ("today|00:00|12am", "2026-03-10T00:00"),
    ],
)
def test_times_as_people_type_them(spellings, first):
    assert {parse_span(text, NOW).first for text in spellings.split("|")} == {datetime.fromisoformat(f"{first}Z")}


@pytest.mark.parametrize(
    "text", ["01/02/2026", "1/2/26", "5", "3M", "2026-02-30", "14:30 CST", "25:00", "9" * 30 + "d"]
)
def test_a_time_with_two_readings_or_none_is_refused(text):
    with pytest.raises(KyroError, match=r"could be|does not name"):
        parse_span(text, NOW)


def test_filters_combine(project):
    project.plan(task("T1"), task("T2"))
    project.ok("start", "T1", "--by=Night")
    project.ok(*DECIDE, "--task=T1", "--task=T2", "--by=day")

    def commands(*filters):
        return [event["command"] for event in project.ok("trace", *filters)["events"]]

    assert commands("--actor=night") == commands("--task=t1", "--type=start") == ["start"]
    assert commands("--task=T2@1") == commands("--type=decision") == ["decision add"]
    assert commands("--task=T2@2") == commands("--until=1h") == []
    moment = project.ok("trace", "--type=start")["events"][0]["ts"]
    assert commands("--since", moment, "--until", moment) == ["start"]
    assert commands("--since", moment, "--until", moment[:10], "--task=T1")[0] == "start"
    project.refused("INVALID_INPUT", "trace", "--since=today", "--until=yesterday")


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", "\x01=", "\u202e="])
def test_a_spreadsheet_finds_no_formula(project, start):
    project.plan()
    project.ok("decision", "add", "--decision=d", f'--rationale={start}A1,\n"x";=B1')
    [row] = csv.DictReader(io.StringIO(project.text("trace", "--format=csv", "--tail=1")))
    assert row["reason"] == f"'{start[-1]}A1, \"x\";'=B1"


def test_a_decision_is_kept_without_the_trace(project, monkeypatch):
    project.plan()
    monkeypatch.setenv("KYRO_TRACE", "0")
    project.ok(*DECIDE, "--confidence=80%", "--alternative=Decimal", "--task=t1")
    assert "T1@1, confidence 0.8) Cents\n  because: Floats round\n  not chosen: Decimal" in project.text("decision")
    assert project.ok("decision", "list", "--task=T2")["decisions"] == []
    project.refused("INVALID_INPUT", *DECIDE, "--confidence=8")
    project.refused("TASK_NOT_FOUND", *DECIDE, "--task=T9")


def test_decisions_of_two_branches_merge_and_keep_their_tasks(project):
    project.plan()
    project.commit()
    project.git("branch", "side")
    for branch in ("side", "main"):
        project.git("switch", "-q", branch)
        project.ok("add-emergent", "--title", branch, "--acceptance=It works.")
        project.ok("decision", "add", "--decision", branch, "--rationale=r", "--task=E1")
        project.commit()
    project.git("merge", "side")
    logged = project.ok("decision", "list")["decisions"]
    found = [(entry["id"], entry["decision"], project.task(*entry["tasks"])["title"]) for entry in logged]
    assert found == [("D1", "main", "main"), ("D2", "side", "side")]
