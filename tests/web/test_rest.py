"""What REST offers, and what it leaves out."""

import pytest
from openapi_spec_validator import validate

from kyro.commands import every_command
from kyro.web.endpoints import endpoints
from tests.calls import ADR
from tests.support import task
from tests.web.sample import record_worker

READS = {endpoint.name for endpoint in endpoints() if endpoint.method == "GET"}
WRITES = {endpoint.name for endpoint in endpoints() if endpoint.method == "POST"}

NEEDED = {"recall": {"query": "shop"}, "why": {"name": "T1"}, "task show": {"task_id": "T1"}, "diff": {"base": "HEAD"}}
NEEDED |= {"adr show": {"adr_id": "ADR-1"}}


def path_of(name):
    return name.replace(" ", "/")


@pytest.fixture
def api(project, server):
    project.plan()
    return server.api


def test_the_openapi_document_is_valid_and_names_every_endpoint(api):
    document = api.get("/openapi.json").json()
    validate(document)
    assert set(document["paths"]) == {f"/api/v1/{path_of(name)}" for name in READS | WRITES}


def test_every_read_answers_and_changes_nothing(project, api):
    project.ok("adr", "add", "--title", "Cents", *ADR.split())
    before = project.snapshot()
    for name in READS:
        assert "data" in api.get(path_of(name), params=NEEDED.get(name)).json(), name
    assert project.snapshot() == before


def test_no_read_view_or_review_runs_a_check(project, server):
    project.ok("check", "add", "--run", "echo ran > ran.log")
    project.plan(task("T1", checks=["echo ran > ran.log"]))
    project.ok("record-evidence", "T1", "--summary", "Made.", "--file", "README.md")
    (project.root / "ran.log").unlink()
    for name in READS:
        server.api.get(path_of(name), params=NEEDED.get(name))
    server.view("task", "T1@1")
    assert server.api.post("/review", json={"task_id": "T1", "verdict": "pass"}).json()["ok"]
    assert not (project.root / "ran.log").exists()


def test_a_read_gives_the_data_that_the_cli_gives(project, api):
    record_worker(project, "T1", costUsd=0.5)
    assert api.get("/status?mode=full").json()["data"] == project.ok("status", "full")
    assert api.get("/cost?sprint=1").json()["data"] == project.ok("cost", "--sprint", 1)


def test_a_write_lands_under_the_name_given(project, api):
    assert api.post("/debt/add", json={"title": "Slow", "actor": "tester"}).json()["phase"] == "applied"
    assert project.state()["debt"][0]["title"] == "Slow"
    assert project.ok("trace")["events"][-1]["actor"] == "tester"


def test_a_dry_run_writes_nothing(project, api):
    assert api.post("/debt/add", json={"title": "Slow", "dry_run": True}).json()["phase"] == "preview"
    assert project.state()["debt"] == []


def test_a_rule_is_added_and_removed_after_a_preview(project, api):
    assert api.post("/rule/add", json={"text": "Keep cents.", "rule_id": "money-1"}).json()["ok"]
    digest = api.post("/rule/remove", json={"rule_id": "money-1", "dry_run": True}).json()["data"]["digest"]
    assert project.ok("rule", "list")["rules"]
    assert api.post("/rule/remove", json={"rule_id": "money-1", "digest": digest, "yes": True}).json()["ok"]
    assert project.ok("rule", "list")["rules"] == []


def test_an_adr_is_recorded(project, api):
    given = {"title": "Ledger", "context": "Audits.", "decision": "Append.", "consequences": ["Sums."]}
    assert api.post("/adr/add", json=given | {"alternatives": ["Update."]}).json()["ok"]
    assert project.state()["adrs"][0]["title"] == "Ledger"


@pytest.mark.parametrize(
    ("given", "status", "code"),
    [
        ({"task_id": "T9", "verdict": "pass"}, 404, "TASK_NOT_FOUND"),
        ({"task_id": "T1", "verdict": "pass"}, 409, "CHECKER_FAILED"),
        ({"task_id": "T1", "verdict": "maybe"}, 400, "INVALID_INPUT"),
    ],
)
def test_a_verbs_refusal_keeps_its_code(api, given, status, code):
    answer = api.post("/review", json=given)
    assert (answer.status_code, answer.json()["error"]["code"]) == (status, code)


def test_a_verb_that_is_not_listed_is_not_served(api):
    for name in every_command().keys() - READS - WRITES:
        assert {api.get(path_of(name)).status_code, api.post(path_of(name), json={}).status_code} == {404}, name


def test_a_read_takes_no_post_and_a_write_no_get(api):
    assert {api.post(path_of(name), json={}).status_code for name in READS} == {405}
    assert {api.get(path_of(name)).status_code for name in WRITES} == {405}


@pytest.mark.parametrize(
    "path", ["/recall?query=a&semantic=true", "/gate?name=coverage&mode=off", "/trace?clear=true", "/handoff?note=a"]
)
def test_an_option_that_would_make_a_read_do_more_is_refused(api, path):
    assert "is unknown; there are" in api.get(path).json()["error"]["message"]


@pytest.mark.parametrize(("path", "given"), [("/clarify", {"source": "README.md"}), ("/review", {"overrides": ["a"]})])
def test_a_write_cannot_name_a_file_or_override_a_gate(api, path, given):
    assert "is unknown; there are" in api.post(path, json=given).json()["error"]["message"]


def test_a_revision_is_never_an_option_of_git(project, api):
    assert api.get("/diff?base=--output=made").status_code == 400
    assert not (project.root / "made").exists()


@pytest.mark.parametrize("path", ["/status?mode=full&mode=brief", "/why?name=a%00b", "/cost?sprint=first", "/why"])
def test_a_malformed_query_is_a_bad_request(api, path):
    assert api.get(path).status_code == 400


@pytest.mark.parametrize("body", ["", "{", "[]", '{"title": {}}', "[" * 100_000], ids=lambda body: body[:14])
def test_a_malformed_body_is_a_bad_request(api, body):
    assert api.post("/debt/add", content=body, headers={"Content-Type": "application/json"}).status_code == 400


def test_a_write_with_a_query_is_refused_rather_than_misread(project, api):
    assert api.post("/debt/add?dry_run=true", json={"title": "Slow"}).status_code == 400
    assert project.state()["debt"] == []
