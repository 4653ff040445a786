"""Reading the hosts' output. The events are from Claude Code 2.1.358 and Copilot CLI 1.0.102, less unused keys."""

import json
import subprocess
import sys

import pytest

from kyro.domain.errors import KyroError
from kyro.hosts.runners import claude, copilot, copilot_permit
from kyro.hosts.runners.runner import CHECK_COMMAND, Job, Printed, Reply
from tests import running

BOTH = pytest.mark.parametrize("runner", [claude.RUNNER, copilot.RUNNER], ids=lambda runner: runner.name)


@pytest.fixture
def job(tmp_path):
    return Job("implementer", True, None, None, tmp_path)


def printed(*events, code=0, stderr=""):
    lines = [json.dumps(event, ensure_ascii=False) for event in events]
    return Printed(code, "\r\n".join(['the end of a cut line"}', *lines, ""]), stderr)


def test_claude_gives_its_last_words_its_denials_and_every_models_tokens(job):
    usage = {"inputTokens": 350, "outputTokens": 35, "cacheReadInputTokens": 7000, "cacheCreationInputTokens": 1400}
    result = {
        "type": "result",
        "terminal_reason": "completed",
        "result": "I wrote the rate limiter.\u2028Done.",
        "total_cost_usd": 0.0021,
        "modelUsage": {"one": usage, "another": usage},
        "permission_denials": [{"tool_name": "Bash", "tool_input": {"command": "touch z"}}],
    }
    assert claude.RUNNER.read(job, printed(result)) == Reply(
        result["result"], None, ["Bash(touch z)"], 17500, 70, 0.0021
    )


def test_copilot_gives_its_last_words_its_denials_and_no_price(job):
    usage = {"inputTokens": 8750, "outputTokens": 35, "cacheReadTokens": 7000, "cacheWriteTokens": 1400}
    (job.scratch / copilot.USAGE_FILE).write_text(json.dumps({"modelMetrics": {"one": {"usage": usage}}}))
    call = {"toolCallId": "toolu_0002", "toolName": "create", "arguments": {"path": "../out", "file_text": "x"}}
    output = printed(
        {"type": "assistant.message", "data": {"content": "First I will look."}},
        {"type": "tool.execution_start", "data": call},
        {"type": "tool.execution_complete", "data": {"toolCallId": "toolu_0002", "error": {"code": "denied"}}},
        {"type": "assistant.message", "data": {"content": "I wrote the rate limiter."}},
        {"type": "result", "exitCode": 0},
    )
    assert copilot.RUNNER.read(job, output) == Reply("I wrote the rate limiter.", None, ["create(../out)"], 8750, 35)


@pytest.mark.parametrize(
    ("status", "said", "trouble"),
    [
        (429, "No.", "a rate limit"),
        (401, "No.", "a missing login"),
        (402, "No.", "a spent balance"),
        (500, "No.", "an error from its model's provider"),
        (400, "Your credit balance is too low.", "a spent balance"),
        (400, "This organization has been disabled.", "an error from its model's provider"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", None),
        (413, "No.", None),
    ],
)
def test_an_api_error_is_the_hosts_trouble_unless_the_task_outgrew_the_context(job, status, said, trouble):
    result = {"type": "result", "terminal_reason": "api_error", "api_error_status": status, "result": said}
    error = {"type": "session.error", "data": {"statusCode": status, "message": said}}
    assert claude.RUNNER.read(job, printed(result, code=1))[:2] == (said, trouble)
    assert copilot.RUNNER.read(job, printed(error, code=1))[:2] == (said, trouble)


@BOTH
def test_a_failure_to_start_is_the_hosts_and_a_later_crash_is_a_failed_round(runner, job):
    assert runner.read(job, printed(code=1, stderr="error: unknown option")).trouble == "a failure to start"
    crashed = runner.read(job, printed({"type": "assistant.turn_start"}, code=-9))
    assert (crashed.trouble, crashed.input_tokens, crashed.cost_usd) == (None, None, None)


@BOTH
def test_a_missing_program_stops_the_run(runner, project, crew, monkeypatch):
    project.plan(running.job("T1"))
    monkeypatch.setattr("shutil.which", lambda name, **options: str(project.root / "absent" / name))
    ended = crew.run("--runner", runner.name, code=1)
    assert (ended["stopped"], ended["blocked"]) == ("host", [])
    assert "put it on PATH" in ended["remedy"]


@BOTH
def test_a_batch_file_is_not_given_a_model_name_that_cmd_would_run(runner, job, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: f"C:\\npm\\{name}.CMD")
    assert runner.command_line(job._replace(model="opus"))[:2] == [f"C:\\npm\\{runner.name}.CMD", "--model=opus"]
    with pytest.raises(KyroError, match="batch file"):
        runner.command_line(job._replace(model="opus&calc"))


@pytest.mark.parametrize(
    ("rest", "allowed"),
    [("", True), (" T1.2 --timeout 60 2>&1", True), (" T1; ls", False), (" $(ls)", False), ("\nls", False)],
)
def test_copilots_hook_allows_the_check_command_and_nothing_joined_to_it(rest, allowed):
    call = json.dumps({"tool_input": {"command": CHECK_COMMAND + rest}})
    words = [sys.executable, "-m", copilot_permit.__name__]
    reply = subprocess.run(words, input=call, capture_output=True, text=True, check=True).stdout
    assert reply.strip() == ('{"permissionDecision": "allow"}' if allowed else "")
