"""Gemini CLI, without the client. The events are from version 0.72.0, less unused keys."""

import hashlib
import json
import tomllib

import pytest

from kyro.hosts.runners.gemini import RUNNER
from kyro.hosts.runners.runner import Job, Reply
from tests.hooks.test_hooks import hook
from tests.hosts.test_runners import printed

SETTINGS = ".gemini/settings.json"
THEIR_SETTINGS = """{
  // Ours.
  "hooks": {
    "AfterTool": [{"matcher": "replace", "hooks": [{"type": "command", "command": "make format"}]}]
  },
  "mcpServers": {"docs": {"command": "docs"}} /* for the API */
}
"""


def answer(project, event, **payload):
    return hook(project, event, "--from", "gemini", **{"session_id": "one", **payload})


def warnings(project):
    found = [check for check in project.ok("doctor")["checks"] if check["name"] == "gemini"]
    return " ".join(f"{check['detail']}: {check['remedy']}" for check in found)


def test_init_and_uninstall_keep_the_users_settings_and_approve_nothing(project):
    settings, notes = project.write(SETTINGS, THEIR_SETTINGS), project.write("GEMINI.md", "Use tabs.\n")
    project.ok("init", "--agent", "gemini")
    assert "--from gemini" in settings.read_text() and '"kyro"' not in settings.read_text()
    project.ok("init", "--agent", "gemini", "--mcp")
    text = settings.read_text()
    assert all(part in text for part in ("// Ours.", "/* for the API */", "make format", '"kyro"'))
    assert "trust" not in text and "allowed" not in text and "kyro next" in notes.read_text()
    project.ok("uninstall")
    assert (settings.read_text(), notes.read_text()) == (THEIR_SETTINGS, "Use tabs.\n")
    assert not list(project.root.glob(".gemini/*/**/*.*"))


def test_a_command_takes_its_request_as_text(project):
    project.ok("init", "--agent", "gemini")
    prompts = {file.stem: tomllib.loads(file.read_text())["prompt"] for file in project.root.glob(".gemini/**/*.toml")}
    assert "Request: {{args}}" in prompts["forge"]
    assert not [name for name, text in prompts.items() if any(sign in text for sign in ("!{", "@{", "$"))]


def test_an_overlays_tools_get_the_clients_names_or_are_left_out(project):
    project.ok("init", "--agent", "gemini")
    tools = "WebSearch, mcp__docs__find, mcp__db, mcp_web_get, web_fetch, NotebookEdit, Bash(git *)"
    project.write(".agents/kyro/overlays/checker.md", f"---\ntools: {tools}\n---\n")
    project.ok("sync")
    added = '"run_shell_command", "google_web_search", "mcp_docs_find", "mcp_db_*", "mcp_web_get", "web_fetch"]'
    assert added in (project.root / ".gemini/agents/kyro-checker.md").read_text()


def test_only_the_session_that_started_is_greeted_and_only_once(project):
    project.plan()
    assert answer(project, "PreCompact", source="startup") is None
    assert answer(project, "UserPromptSubmit", session_id="another") is None
    assert "execute_task T1" in answer(project, "UserPromptSubmit")["hookSpecificOutput"]["additionalContext"]
    assert answer(project, "UserPromptSubmit") is None


def test_what_needs_a_person_is_denied_with_their_command(project):
    project.plan()
    command = "kyro unblock T1 --reason Mended"
    said = answer(project, "PreToolUse", tool_name="run_shell_command", tool_input={"command": command})
    assert said["decision"] == "deny" and said["reason"].endswith(f"in their own terminal: {command}")
    assert answer(project, "PreToolUse", tool_name="mcp_kyro_context_pack", tool_input={}) is None


def test_a_file_of_the_users_that_is_named_as_state_is_may_be_edited(project):
    project.plan()
    edit = {"tool_name": "replace", "tool_input": {"file_path": "sprint.json", "new_string": "{}"}}
    assert answer(project, "PreToolUse", **edit)["decision"] == "deny"
    project.write("sprint.json", "[]")
    assert answer(project, "PreToolUse", **edit) is None


def test_doctor_leads_from_an_untrusted_folder_to_enabled_agents(project, home):
    project.ok("init", "--agent", "gemini")
    assert warnings(project) == ""
    (home / ".gemini" / "acknowledgments").mkdir(parents=True)
    assert "trust the folder" in warnings(project)
    rules = {str(project.root.parent / "sibling"): "TRUST_PARENT"}
    (home / ".gemini/trustedFolders.json").write_text(json.dumps(rules))
    assert "Acknowledge and Enable" in warnings(project)
    agreed = {
        file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in project.root.glob(".gemini/agents/*")
    }
    (home / ".gemini/acknowledgments/agents.json").write_text(json.dumps({str(project.root): agreed}))
    assert warnings(project) == ""
    project.write(".agents/kyro/overlays/checker.md", "Mind SQL.\n")
    project.ok("sync")
    assert "not enabled kyro-checker:" in warnings(project)
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project.root): "DO_NOT_TRUST"}))
    assert "trust the folder" in warnings(project)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"hooksConfig": {"enabled": False}}, "remove hooksConfig.enabled from"),
        ({"hooksConfig": {"disabled": ["kyro hook Stop --from gemini; exit 0"]}}, "from hooksConfig.disabled in"),
        ({"experimental": {"enableAgents": False}}, "remove experimental.enableAgents from"),
        ({"mcp": {"excluded": ["kyro"]}}, "remove kyro from mcp.excluded in"),
        ({"mcp": {"allowed": ["docs"]}}, "add kyro to mcp.allowed in"),
    ],
)
def test_doctor_names_the_setting_that_switches_kyro_off(project, settings, remedy):
    project.write(SETTINGS, json.dumps(settings))
    project.ok("init", "--agent", "gemini", "--mcp")
    assert f"{remedy} {SETTINGS}" in warnings(project)


def test_the_runner_joins_the_last_words_and_counts_thinking_as_output(tmp_path):
    said = {"type": "message", "role": "assistant", "delta": True}
    events = [
        said | {"content": "I will look."},
        {"type": "tool_use", "tool_name": "run_shell_command", "tool_id": "a", "parameters": {"command": "touch z"}},
        {"type": "tool_result", "tool_id": "a", "status": "error", "error": {"type": "policy_violation"}},
        said | {"content": "I wrote the rate "},
        said | {"content": "limiter."},
        {"type": "result", "stats": {"total_tokens": 4228, "input_tokens": 4200, "output_tokens": 20}},
    ]
    reply = RUNNER.read(Job("implementer", True, None, None, tmp_path), printed(*events))
    assert reply == Reply("I wrote the rate limiter.", None, ["run_shell_command(touch z)"], 4200, 28)


@pytest.mark.parametrize(
    ("code", "kind", "message", "trouble"),
    [
        (429, "Error", "Not today.", "a rate limit"),
        (403 % 256, "Error", "Not today.", "a denied permission"),
        (500 % 256, "Error", "Not today.", "an error from its model's provider"),
        (400 % 256, "Error", "The input token count exceeds the maximum", None),
        (53, "FatalTurnLimitedError", "Reached max session turns", None),
    ],
)
def test_the_runner_tells_the_hosts_trouble_from_the_tasks(tmp_path, code, kind, message, trouble):
    ended = printed({"type": "result", "status": "error", "error": {"type": kind, "message": message}}, code=code)
    assert RUNNER.read(Job("checker", False, None, None, tmp_path), ended).trouble == trouble
