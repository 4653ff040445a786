"""OpenCode's files, hooks and runner, without the client. The events are from OpenCode 1.19.5, less unused keys."""

import json

import pytest

from kyro.domain.errors import KyroError
from kyro.hosts.documents import read_document
from kyro.hosts.known.opencode import PLUGIN, SCHEMA, SERVER, SETTINGS
from kyro.hosts.runners import opencode
from kyro.hosts.runners.runner import Job, Reply
from tests.hosts.test_runners import printed

MINE = '{\n  // Mine\n  "$schema": "https://opencode.ai/config.json",\n  "mcp": {"other": {"enabled": false}},\n}\n'


@pytest.fixture
def job(tmp_path):
    return Job("implementer", True, None, None, tmp_path)


def settings_files(project):
    return [name for name in SETTINGS if (project.root / name).exists()]


def warnings(project):
    return [check["remedy"] for check in project.ok("doctor")["checks"] if check["name"] == "opencode"]


def test_settings_are_written_only_for_mcp_and_leave_with_it(project):
    project.ok("init", "--agent", "opencode")
    assert (project.root / PLUGIN).exists() and settings_files(project) == []
    project.ok("init", "--agent", "opencode", "--mcp")
    assert json.loads((project.root / "opencode.json").read_text()) == SCHEMA | {"mcp": {"kyro": SERVER}}
    project.ok("uninstall")
    assert not (project.root / PLUGIN).exists() and settings_files(project) == []


@pytest.mark.parametrize("name", SETTINGS)
def test_the_server_joins_the_file_that_the_user_has(project, name):
    project.write(name, MINE)
    project.ok("init", "--mcp")
    assert settings_files(project) == [name]
    assert read_document(project.root / name, name)["mcp"]["kyro"] == SERVER
    project.ok("uninstall")
    assert (project.root / name).read_text() == MINE


def test_the_server_stays_in_its_file_when_another_appears(project):
    project.write("opencode.jsonc", MINE)
    project.ok("init", "--mcp")
    project.write("opencode.json", MINE)
    project.ok("sync")
    assert (project.root / "opencode.json").read_text() == MINE
    project.ok("uninstall")
    assert (project.root / "opencode.jsonc").read_text() == MINE


def test_an_agent_is_denied_what_neither_it_nor_its_overlay_has(project):
    project.write(".agents/kyro/overlays/checker.md", "---\ntools: WebFetch\n---\n")
    project.ok("init", "--agent", "opencode")
    text = (project.root / ".opencode/agents/kyro-checker.md").read_text()
    assert 'permission: {"edit": "deny", "task": "deny", "websearch": "deny"}\n' in text


def test_doctor_says_what_to_mend(project, monkeypatch):
    project.ok("init", "--agent", "opencode", "--mcp")
    assert warnings(project) == []
    project.write("opencode.jsonc", '{"mcp": {"kyro": {"enabled": false}}}')
    monkeypatch.setenv("OPENCODE_PURE", "1")
    assert warnings(project) == [
        "unset OPENCODE_PURE",
        f'add "$schema": "{SCHEMA["$schema"]}" to opencode.jsonc, and commit it',
        "remove mcp.kyro.enabled from opencode.jsonc",
    ]


def test_what_opencode_installs_for_plugins_is_not_a_tasks_work(project):
    project.plan()
    for name in (".gitignore", "package.json", "package-lock.json", "node_modules/zod/index.js", "agents/mine.md"):
        project.write(f".opencode/{name}", "{}\n")
    project.ok("record-evidence", "T1", "--summary", "Made an agent.")
    assert list(project.task("T1")["evidence"]["fingerprint"]) == [".opencode/agents/mine.md"]


def test_a_reply_has_the_last_message_the_denials_and_every_steps_tokens(job):
    tokens = {"input": 50, "output": 5, "reasoning": 2, "cache": {"write": 200, "read": 1000}}
    step = {"type": "step_finish", "part": {"tokens": tokens, "cost": 0}}
    refused = {"input": {"filePath": "../out"}, "error": "The user rejected permission to use this specific tool call."}
    output = printed(
        {"type": "text", "part": {"messageID": "1", "text": "First I will look."}},
        {"type": "tool_use", "part": {"tool": "write", "state": refused}},
        {"type": "tool_use", "part": {"tool": "read", "state": {"input": {}, "error": "File not found"}}},
        step,
        {"type": "text", "part": {"messageID": "2", "text": "I wrote the rate limiter."}},
        step,
    )
    assert opencode.RUNNER.read(job, output) == Reply("I wrote the rate limiter.", None, ["write(../out)"], 2500, 14)


@pytest.mark.parametrize(
    ("name", "details", "trouble"),
    [
        ("APIError", {"statusCode": 401, "message": "No."}, "a missing login"),
        ("APIError", {"statusCode": 400, "message": "Your credit balance is too low."}, "a spent balance"),
        ("ContextOverflowError", {"message": "Too long."}, None),
        ("UnknownError", {"message": "Unexpected server error."}, opencode.OWN_ERROR),
    ],
)
def test_an_error_is_the_hosts_unless_the_task_outgrew_the_model(job, name, details, trouble):
    output = printed({"type": "error", "error": {"name": name, "data": details}}, code=1)
    assert opencode.RUNNER.read(job, output) == Reply(details["message"], trouble, [])


def test_a_model_without_its_provider_is_refused(job):
    with pytest.raises(KyroError, match="PROVIDER/MODEL"):
        opencode.RUNNER.command_line(job._replace(model="sonnet"))


def test_the_workers_settings_join_those_in_the_users_variable(job, monkeypatch):
    monkeypatch.setenv(opencode.SETTINGS, '{"agent": {"mine": {}}, "plugin": ["mine"], /* Mine */}')
    settings = json.loads(opencode.RUNNER.variables(job)[opencode.SETTINGS])
    assert (list(settings["agent"]), settings["plugin"][0]) == (["mine", opencode.AGENT], "mine")
    monkeypatch.setenv(opencode.SETTINGS, '{"plugin": "mine"}')
    with pytest.raises(KyroError, match="`plugin` a list"):
        opencode.RUNNER.variables(job)
