"""A program written against the release keeps working."""

import json
import shlex

import pytest

from kyro import Kyro, KyroError
from tests.release import lifecycles, python_api, servers
from tests.release.command_lines import OTHER_FORMS
from tests.release.facts import assert_kept, released
from tests.release.inputs import scope, sprint, task
from tests.support import Project

pytestmark = pytest.mark.slow

DONE, REFUSED, WRONG_USAGE, BUG, INTERRUPTED = 0, 1, 2, 70, 130
COMMAND_LINES = released("command_lines")
COMMON_FLAGS = ("--scope", "shop", "--kyro-scope", "shop", "--verbose", "-v", "--json")
# Raises inside Kyro, wherever it opens the file.
FAULT = """
import sys

def fail(event, arguments):
    if event == "open" and str(arguments[0]).endswith("plan.json"):
        raise {}

sys.addaudithook(fail)
"""


@pytest.fixture
def nowhere(tmp_path, home, monkeypatch):
    """A folder with no workspace, where a call that is understood has next to nothing to do."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return Project(tmp_path / "nowhere")


def not_understood(folder, lines):
    results = {line: folder.run(*shlex.split(line)) for line in lines}
    return {line: result for line, result in results.items() if result.code not in (DONE, REFUSED)}


@pytest.mark.parametrize("verb", COMMAND_LINES)
def test_a_verb_takes_its_released_flags_and_requires_no_more(nowhere, verb):
    shortest = min(COMMAND_LINES[verb], key=len)
    assert not_understood(nowhere, [*COMMAND_LINES[verb], f"{verb} --help"]) == {}
    assert nowhere.run(*shlex.split(shortest), "--no-such-flag").code == WRONG_USAGE


def test_the_other_forms_of_a_call_are_understood(nowhere):
    assert not_understood(nowhere, OTHER_FORMS) == {}


@pytest.mark.parametrize("name", lifecycles.LIFECYCLES)
def test_answers_keep_their_keys_values_and_exit_statuses(tmp_path, home, name):
    assert_kept(f"answers_{name}", lifecycles.transcribe(name, tmp_path))


def test_the_answer_of_every_released_verb_is_held():
    held = {subject for name in lifecycles.LIFECYCLES for subject in released(f"answers_{name}")}
    assert {verb for verb in COMMAND_LINES if f"keys of {verb}" not in held} == {"next", "install"}


def test_a_bug_and_an_interrupt_keep_their_exit_statuses(project, home, tmp_path):
    def plan_with(fault):
        site = Project(tmp_path / fault)
        site.write("sitecustomize.py", FAULT.format(fault))
        return project.spawn("plan", "--from", "plan.json", "--json", env={"PYTHONPATH": str(site.root)})

    project.write("plan.json", json.dumps(scope()))
    bug = plan_with("ZeroDivisionError")
    assert (bug.code, json.loads(bug.out)["error"]["code"]) == (BUG, "INTERNAL")
    assert plan_with("KeyboardInterrupt").code == INTERRUPTED


def test_the_public_modules_keep_their_names_and_signatures():
    assert_kept("python_api", python_api.facts())


def test_an_sdk_error_keeps_its_attributes(project):
    project.write(".agents/kyro/policy.json", "{")
    with pytest.raises(KyroError) as raised:
        Kyro(project.root).doctor()
    error = raised.value
    assert all(isinstance(text, str) for text in (error.code, error.message, error.remedy))
    assert isinstance(error.details, dict | None)
    assert "FAIL" in {check["status"] for check in error.data["checks"]}


def test_mcp_tools_keep_their_arguments(project):
    assert_kept("mcp", servers.mcp_facts(project))


def test_the_mcp_server_takes_the_common_flags(project, home):
    assert project.spawn("mcp", "serve", *COMMON_FLAGS).code == DONE


def test_rest_routes_keep_their_parameters_and_answer(project, home):
    Kyro(project.root).plan(scope() | sprint(task("T1")))
    with servers.rest_client(project, *COMMON_FLAGS) as client:
        assert_kept("rest", servers.rest_facts(client))
        assert client.post("/api/v1/debt/add", json={"title": "Slow"}).json()["phase"] == "applied"
        assert client.get("/api/v1/status?mode=full").json()["data"] == project.ok("status", "full", "--scope", "shop")
        missing = client.post("/api/v1/review", json={"task_id": "T9", "verdict": "pass"})
        assert (missing.status_code, missing.json()["error"]["code"]) == (404, "TASK_NOT_FOUND")
