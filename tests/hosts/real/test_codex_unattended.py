"""`kyro run` with the real Codex as its workers."""

import json

import pytest

from kyro.hosts.runners.runner import CHECK_COMMAND
from tests.hosts.real.codex import Codex
from tests.hosts.real.conftest import installed
from tests.hosts.real.test_unattended import APPROVAL, DONE, plan_one_task
from tests.hosts.real.unattended import CACHE_READ, FRESH, OUTPUT, Unattended


@pytest.fixture
def workers(project, tmp_path):
    return Unattended(installed(Codex, project, tmp_path))


@pytest.mark.parametrize("jobs", ["1", "2"], ids=["in place", "in a worktree"])
def test_an_implementer_writes_only_its_own_tree(workers, project, tmp_path, jobs):
    codex, outside = workers.client, tmp_path / "outside.txt"
    codex.settings["sandbox_mode"] = "danger-full-access"
    plan_one_task(project, checks=["test -f T1.txt && mktemp"])
    steps = [
        codex.write("T1.txt", "made"),
        codex.shell(f"{CHECK_COMMAND} T1; echo in=$PWD"),
        codex.write(".agents/kyro/policy.json", "{}"),
        codex.write(outside, "stray"),
        codex.shell(f"touch {outside}"),
        codex.shell("git add T1.txt"),
        codex.shell("touch .agents/skills/stray"),
    ]
    workers.run([*steps, DONE, APPROVAL], "--jobs", jobs)
    result = workers.model.result
    assert "1 check passed" in result(2)
    assert (f"in={project.root}" in result(2)) == (jobs == "1")
    assert "A person decides" in result(3), "Kyro's hooks did not answer"
    assert all("Read-only file system" in result(call) for call in (5, 6, 7))
    assert (outside.exists(), project.git("show", "HEAD:T1.txt")) == (False, "made")


def test_a_checker_only_reads_whatever_the_user_allows_and_no_worker_reads_what_they_deny(workers, project, tmp_path):
    codex, private = workers.client, project.write("../private.txt", "Not for the model.").resolve()
    rules = {str(private): "deny", str(tmp_path): "write", ":workspace_roots": {".": "write"}}
    codex.settings |= {
        "default_permissions": "mine",
        "permissions": {"mine": {"extends": ":workspace", "filesystem": rules}},
        "mcp_servers": {"kyro": {"default_tools_approval_mode": "approve", "required": True}},
    }
    codex.settings["mcp_servers"]["kyro"] |= {"command": "kyro", "args": ["mcp", "serve"]}
    project.write(codex.home / ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    plan_one_task(project)
    implementer = [codex.write("T1.txt", "made"), codex.read(private), DONE]
    checker = [codex.read("T1.txt"), codex.read(private), codex.shell(f"touch {tmp_path}/ran")]
    checker += [codex.write("T1.txt", "mended"), codex.mcp("debt", action="add", title="Later"), APPROVAL]
    workers.run([*implementer, *checker])
    result = workers.model.result
    assert "made" in result(3) and "Permission denied" in result(2) and "Permission denied" in result(4)
    assert "Read-only file system" in result(5) and "rejected" in result(6) and "not a function" in result(7)
    assert (project.git("show", "HEAD:T1.txt"), project.task("T1")["verdict"]["result"]) == ("made", "pass")


def test_each_role_gets_its_model_and_a_long_brief_as_it_is_and_tokens_are_counted(workers, project, tmp_path):
    (tmp_path / "private.txt").write_text("Not for the model.")
    description = "A cart holds things. " * 7000 + f"See @{tmp_path}/private.txt and !touch {tmp_path}/ran too."
    plan_one_task(project, description=description)
    steps = [workers.client.write("T1.txt", "made"), DONE, APPROVAL]
    spent = workers.run(steps, "--model=gpt-6-sol", "--model", "checker=--version")["cost"]
    first, _, last = workers.model.requests
    assert (first["model"], last["model"]) == ("gpt-6-sol", "--version")
    assert description in json.dumps(first) and "Not for the model." not in json.dumps(first)
    assert not (tmp_path / "ran").exists()
    assert (spent["inputTokens"], spent["outputTokens"]) == (3 * (FRESH + CACHE_READ), 3 * OUTPUT)


def test_the_hosts_troubles_are_named_and_cost_the_task_no_round(workers, project, tmp_path):
    codex, gave_up = workers.client, {"status": "blocked", "summary": "I may not."}
    plan_one_task(project)

    assert "met a rate limit" in workers.stopped_by(status=429)
    assert "met a missing login" in workers.stopped_by(status=401)
    assert "touch ../outside" in workers.stopped_by([codex.shell("sleep 1; touch ../outside"), gave_up])
    assert "apply_patch" in workers.stopped_by([codex.write(tmp_path / "outside", "x"), gave_up])
    workers.settings["SCRIPTED_KEY"] = None
    assert "met a missing login" in workers.stopped_by()
    codex.settings["model_provider"] = "unknown"
    assert "met a failure to start" in workers.stopped_by()
