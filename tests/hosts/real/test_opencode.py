"""What is particular to OpenCode, in the real client. Each start takes seconds, so a test covers several steps."""

import json

import pytest

from kyro.hosts.runners.runner import CHECK_COMMAND
from tests.hosts.real.conftest import installed
from tests.hosts.real.model import Exchange
from tests.hosts.real.opencode import OpenCode
from tests.hosts.real.test_clients import LEAKED_KEY
from tests.hosts.real.test_stopping import SENT_BACK, SPRINT_FILE
from tests.hosts.real.test_unattended import APPROVAL, DONE, plan_one_task
from tests.hosts.real.unattended import CACHE_READ, CACHE_WRITTEN, FRESH, OUTPUT, Unattended
from tests.support import task

DENIED = "a rule which prevents you"


@pytest.fixture
def opencode(project, tmp_path):
    return installed(OpenCode, project, tmp_path)


def offered(request):
    return {tool["name"] for tool in request["tools"]}


def test_a_delegate_is_scanned_kept_from_writing_verbs_and_sent_back_and_a_checker_is_told_apart(opencode, project):
    project.plan()
    delegated = [
        opencode.write("shop.txt", "open\n"),
        opencode.write(".agents/kyro/.local/keys.py", f'KEY = "{LEAKED_KEY}"\n'),
        opencode.shell("kyro record-evidence T1 --summary Mine"),
    ]
    steps = [
        opencode.delegate("kyro-implementer"),
        opencode.shell("kyro record-evidence T1 --summary Made"),
        opencode.delegate("kyro-checker"),
        opencode.shell("kyro review T1 --verdict pass"),
    ]
    model = opencode.play("Delegate", steps, delegated)
    assert model.result(3).count("likely secret (AWS Access Key)") == 1
    assert "A delegate neither writes" in model.result(4)
    [told] = [request for request in map(json.dumps, model.requests) if SENT_BACK in request]
    assert "Before you report" in told and "You make one task's criteria true" in told
    [checker] = [request for request in model.requests if "You judge work" in json.dumps(request["system"])]
    assert offered(checker) & {"read", "bash", "edit", "write", "task"} == {"read", "bash"}
    assert "reviewed by a separate agent" in project.text("diff", "HEAD")


def test_the_guard_reads_patches_a_commands_folder_and_mcp_calls_and_allows_nothing(opencode, project):
    project.plan(task("T1"))
    project.ok("record-evidence", "T1", "--summary", "No key.", "--status", "blocked")
    project.write("opencode.jsonc", '{\n  // Mine\n  "permission": {"kyro_debt": "ask"},\n}\n')
    project.ok("init", "--agent", "opencode", "--mcp")
    before = project.snapshot()
    # OpenCode gives a model with such a name its patch tool.
    opencode.configure(provider={"anthropic": {"models": {"gpt-5": {}}}})
    opencode.model = "anthropic/gpt-5"
    steps = [
        ("apply_patch", {"patchText": f"*** Begin Patch\n*** Delete File: {SPRINT_FILE}\n*** End Patch"}),
        opencode.shell("rm sprint.json", workdir=".agents/kyro/scopes/shop"),
        opencode.mcp("unblock_task", task_id="T1", reason="I say so"),
        opencode.mcp("debt", action="add", title="Later"),
    ]
    model = opencode.play("Go", steps)
    assert all("kyro record-evidence" in model.result(call) for call in (1, 2))
    assert "in their own terminal: kyro unblock T1" in model.result(3)
    assert "The user rejected permission" in opencode.output
    assert project.snapshot() == before


class FullAfterTwoCalls(Exchange):
    def send(self, kind, text):
        is_full = "toolu_0002" in text
        super().send(kind, text.replace('"input_tokens": 50', '"input_tokens": 5000000') if is_full else text)


def test_the_greeting_is_given_anew_after_a_compaction_and_on_resuming(opencode, project):
    project.plan()
    # Without snapshots, the plugin has the least time to send the agent back.
    opencode.configure(snapshot=False)
    opencode.exchange = FullAfterTwoCalls
    model = opencode.play("Go on", [opencode.shell("kyro next"), opencode.write("shop.txt", "open\n")])
    told = [json.dumps(request).count("with no evidence yet: shop.txt") for request in model.requests]
    assert told == [0, 0, 1, 1]
    project.write("shelf.txt", "full\n")
    opencode.flags = ["--continue"]
    resumed = opencode.play("Where were we?").last_request()
    assert SENT_BACK in resumed and "with no evidence yet: shelf.txt, shop.txt" in resumed


def test_an_implementer_edits_its_worktree_and_runs_the_check_and_a_checker_only_reads(opencode, project, tmp_path):
    outside, checked_in, shell = tmp_path / "outside.txt", tmp_path / "checked-in", opencode.shell
    (tmp_path / "private.txt").write_text("Not for the model.")
    description = "A cart holds things. " * 7000 + f"See @{tmp_path}/private.txt and !`touch {outside}` too."
    project.write("hidden.txt", "Not for the model.")
    plan_one_task(project, checks=[f"test -f T1.txt && pwd >> {checked_in}"], description=description)
    mine = {"bash": {"echo *": "allow"}, "edit": "ask", "read": {"hidden.txt": "deny"}}
    opencode.configure(permission={"*": "allow", **mine})
    workers = Unattended(opencode)
    workers.settings["PWD"] = str(project.root)
    allowed = [opencode.write("T1.txt", "made"), shell(f"{CHECK_COMMAND} T1 2>&1"), shell("echo mine")]
    denied = [
        opencode.write(outside, "stray"),
        opencode.read("hidden.txt"),
        shell(f"{CHECK_COMMAND} T1 && touch {outside}"),
        shell(f"{CHECK_COMMAND} T1 > {outside} 2>&1"),
        shell("kyro verify"),
    ]
    implementer = [*allowed, *denied, opencode.write(".agents/kyro/policy.json", "{}"), DONE]
    checker = [opencode.read("T1.txt"), opencode.write("T1.txt", "mended"), shell(f"echo > {outside}"), APPROVAL]

    ended = workers.run([*implementer, *checker], "--jobs", "2", "--model", "checker=anthropic/claude-opus-4-5")

    result, (first, *_, last) = workers.model.result, workers.model.requests
    assert "test -f T1.txt" in result(2) and result(3).startswith('"mine')
    assert checked_in.read_text().splitlines()[0] != str(project.root)
    assert [call for call in range(1, 10) if DENIED in result(call)] == [4, 5, 6, 7, 8]
    assert "A person decides" in result(9), "Kyro's hooks did not answer"
    assert (offered(last), "made" in result(10)) == ({"read", "grep", "glob"}, True)
    assert (outside.exists(), project.git("show", "HEAD:T1.txt")) == (False, "made")
    assert project.git("show", "--name-only", "--format=", "HEAD", "--", ":!.agents") == "T1.txt"
    assert (first["model"], last["model"]) == ("claude-sonnet-4-5", "claude-opus-4-5")
    assert description in json.dumps(first) and "Not for the model." not in json.dumps(workers.model.requests)
    spent, requests = ended["cost"], len(implementer + checker)
    assert (spent["inputTokens"], spent["outputTokens"]) == (
        requests * (FRESH + CACHE_READ + CACHE_WRITTEN),
        requests * OUTPUT,
    )
    assert spent["costUsd"] > 0


def test_the_hosts_troubles_are_named(opencode, project):
    plan_one_task(project)
    workers = Unattended(opencode)

    assert "met a rate limit" in workers.stopped_by(status=429)
    gave_up = [opencode.shell("make install"), {"status": "blocked", "summary": "I may not install."}]
    assert "bash(make install)" in workers.stopped_by(gave_up)
    workers.settings["ANTHROPIC_API_KEY"] = None
    assert "met a missing login" in workers.stopped_by()
