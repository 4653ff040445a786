"""What every real client must do with Kyro installed. The model is scripted."""

import json

from tests.hosts.real.clients import SYSTEM_PATH
from tests.hosts.real.test_mcp_clients import connect
from tests.hosts.real.test_stopping import SENT_BACK, SPRINT_FILE
from tests.hosts.real.test_unattended import APPROVAL, DONE, plan_one_task
from tests.hosts.real.unattended import Unattended
from tests.support import scope_plan, sprint_plan, task


def test_forge_reaches_the_model_and_takes_a_sprint_from_plan_to_close(any_host, project):
    plan = scope_plan() | sprint_plan(task("T1", checks=["grep -q open shop.txt"]))
    plan_file = ".agents/kyro/.local/plan.json"
    project.write(".agents/kyro/scopes/shop/findings/01-shop.md", "# Shop\n")
    record = any_host.shell('kyro record-evidence T1 --summary "Opened the shop."')
    model = any_host.command(
        "forge",
        "open a shop",
        [
            any_host.read(".agents/skills/kyro-sprint-forge/SKILL.md"),
            any_host.write(plan_file, json.dumps(plan)),
            any_host.shell(f"kyro plan --from {plan_file}"),
            record,
            any_host.write("shop.txt", "open\n"),
            record,
            any_host.shell("kyro review T1 --verdict pass"),
            any_host.shell('kyro close-sprint --summary "It is open." --yes'),
        ],
    )
    seen = model.last_request()
    assert "Conduct this in the present conversation" in seen
    assert "open a shop" in seen
    assert "Kyro derives the next step" in seen
    assert "CHECK_FAILED" in seen
    assert [entry["outcome"] for entry in project.state()["ledger"]] == ["shipped"]
    project.ok("doctor", "--artifacts")


def test_a_direct_edit_of_state_is_denied_and_names_a_verb(any_host, project):
    project.plan()
    before = project.snapshot()
    model = any_host.play(
        "Finish", [any_host.read(SPRINT_FILE), any_host.edit(SPRINT_FILE, '"evidence": null', '"evidence": {}')]
    )
    assert "kyro record-evidence" in model.result(2)
    assert project.snapshot() == before


def test_an_unblock_is_put_to_the_person_so_it_fails_unattended(any_host, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "No key.", "--status", "blocked")
    any_host.play("Go on", [any_host.shell('kyro unblock T1 --reason "I say so"')])
    assert project.task("T1")["status"] == "blocked"


def test_a_teammate_without_kyro_keeps_every_tool(any_host, project):
    any_host.path = SYSTEM_PATH
    any_host.play("Write", [any_host.write("notes.txt", "hello\n")])
    assert (project.root / "notes.txt").read_text() == "hello\n"


def test_an_agent_that_stops_with_unrecorded_work_is_sent_back_once(any_host, project):
    project.plan()
    model = any_host.play("Go on", [any_host.shell("kyro next"), any_host.write("shop.txt", "open\n")])
    assert len(model.requests) == 4
    assert SENT_BACK not in json.dumps(model.requests[2]) and SENT_BACK in model.last_request()
    assert "kyro record-evidence T1" in model.last_request()


def test_an_agent_whose_conversation_never_touched_the_sprint_may_stop(any_host, project):
    project.plan()
    assert len(any_host.play("Write a note", [any_host.write("shop.txt", "open\n")]).requests) == 2


def test_a_sprint_goes_from_plan_to_close_through_mcp(any_host, project):
    connect(any_host, project)
    record = any_host.mcp("record_evidence", task_id="T1", summary="Opened the shop.")
    steps = [
        any_host.mcp("plan", plan=scope_plan() | sprint_plan(task("T1", checks=["grep -q open shop.txt"]))),
        record,
        any_host.write("shop.txt", "open\n"),
        record,
        any_host.mcp("review_task", task_id="T1", verdict="pass", confirm=True),
        any_host.mcp("close_sprint", summary="It is open.", confirm=True),
    ]
    model = any_host.play("Open a shop", steps)
    assert model.result(1).count("taskIds") == 1
    assert "CHECK_FAILED" in model.result(2)
    assert [entry["outcome"] for entry in project.state()["ledger"]] == ["shipped"]


def test_a_new_session_is_told_its_task_and_its_changes(any_host, project):
    project.plan()
    project.write("shop.txt", "open\n")
    assert "with no evidence yet: shop.txt" in any_host.play("Hello").last_request()


def test_a_sprint_closes_under_kyro_run(any_host, project):
    plan_one_task(project, checks=["grep -q made T1.txt"])
    workers = Unattended(any_host)
    made = [any_host.write("T1.txt", "made\n"), any_host.shell("kyro checkpoint task-complete T1"), DONE]
    ended = workers.run([*made, any_host.read("T1.txt"), APPROVAL], "--approve", "close")
    assert "1 check passed" in workers.model.result(2) and "made" in workers.model.result(3)
    assert (ended["stopped"], [entry["outcome"] for entry in project.state()["ledger"]]) == ("done", ["shipped"])
    assert (project.git("show", "HEAD:T1.txt"), project.git("status", "--porcelain")) == ("made", "")
    assert ended["cost"]["outputTokens"] > 0
