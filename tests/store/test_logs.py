import json

import pytest

from kyro.domain.masking import masked
from kyro.store import logfile
from tests.support import task

pytestmark = pytest.mark.usefixtures("home")

# Joined here, so that no scanner takes this file for a leak.
SECRET = "Zq81" + "xT4vLm92Kd"


def test_verbose_tells_each_step_on_standard_error_and_in_the_file(project):
    project.plan(task("T1", checks=["exit 0"]))
    result = project.run("record-evidence", "T1", "--summary", "Made", "-v", "--json")
    assert json.loads(result.out)["ok"]
    steps = ('scope name="shop"', "git args=", 'ran command="exit 0"', "locked waitedMs=", 'sprint.json"', " end ")
    for step in (f'workspace="{project.root}"', *steps):
        assert step in result.err
        assert step in logfile.path().read_text()
    assert project.run("status").err == ""


def test_without_verbose_there_is_no_log(project):
    project.plan()
    assert not logfile.path().parent.exists()


def test_json_logs_are_one_object_a_line(project, monkeypatch):
    monkeypatch.setenv("KYRO_LOG__VERBOSE", "1")
    project.ok("config", "set", "log.format", "JSON")
    lines = [json.loads(line) for line in project.run("start", "T1", "--json").err.splitlines()]
    assert [line["event"] for line in lines] == ["start", "locked", "refused", "end"]
    assert lines[2]["code"] == "SCOPE_NOT_FOUND"


def test_a_full_log_is_rotated_and_old_ones_are_dropped(project):
    logfile.path().parent.mkdir(parents=True)
    for _ in range(logfile.OLD_FILES_KEPT + 2):
        logfile.path().write_bytes(b"x" * logfile.MAX_BYTES)
        project.text("status", "-v")
    assert logfile.path().stat().st_size < 1000
    assert len(list(logfile.path().parent.iterdir())) == logfile.OLD_FILES_KEPT + 1


@pytest.fixture
def bug(monkeypatch):
    def fail(session):
        raise RuntimeError(f"token={SECRET}")

    monkeypatch.setattr("kyro.commands.context_pack.has_scope", fail)


def test_a_bug_is_two_lines_and_its_traceback_is_in_the_log(project, bug):
    result = project.run("next")
    assert (result.code, len(result.err.splitlines())) == (70, 2)
    assert str(logfile.path()) in result.err
    error = json.loads(project.run("next", "--json").out)["error"]
    assert (error["code"], error["details"]) == ("INTERNAL", {"log": str(logfile.path())})
    logged = logfile.path().read_text()
    assert "in context_pack" in logged
    assert SECRET not in logged + result.err + str(error)


def test_a_log_that_cannot_be_written_stops_nothing_and_loses_no_traceback(project, bug):
    logfile.path().mkdir(parents=True)
    assert project.run("status", "-v").code == 0
    result = project.run("next")
    assert result.code == 70
    assert "in context_pack" in result.err


def test_a_failed_check_shows_no_secret(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    project.plan(task("T1", checks=['echo "sent $DEPLOY_TOKEN"; exit 1']))
    result = project.run("record-evidence", "T1", "--summary", "Made", "-v", "--json")
    details = json.loads(result.out)["error"]["details"]
    assert details["output"] == "sent ***"
    assert (
        SECRET not in result.out + result.err + logfile.path().read_text() + (project.root / details["log"]).read_text()
    )


def test_wrong_usage_does_not_echo_a_secret(project):
    assert "token=***" in project.run("status", "full", f"token={SECRET}").err
    assert SECRET not in project.run("status", f"--token={SECRET}").err


@pytest.mark.parametrize(
    "form",
    [
        "API_KEY={} run",
        "run --password '{} and more'",
        "run --auth-token {}",
        "postgres://me:{}@db/shop",
        "https://example.invalid/?a=1&access_token={}&b=2",
        "curl -H 'Authorization: Basic {}'",
        "curl -u me:{} there",
        '{{"client_secret": "{}"}}',
        "password: {}",
        "got ghp_{0}{0}",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n{0}\n{0}\n-----END",
    ],
)
def test_a_secret_is_masked_wherever_people_put_one(form):
    hidden = masked(form.format(SECRET), {})
    assert SECRET not in hidden
    assert "***" in hidden
    assert masked(hidden, {}) == hidden


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: identifier",
        "assert token == 'abc'; f(token=None, sort_key=name)",
        'TOKEN=$(cat file) run --token "$TOKEN" --max-tokens 4000',
        "http://localhost:8080/a@b git@example.invalid:shop.git",
        "docker run -u 1000:1000 image",
        "task-with-a-long-name-that-has-2-digits-in-it",
    ],
)
def test_ordinary_output_and_what_a_command_runs_stay_readable(text):
    assert masked(text, {"SHORT_TOKEN": "run", "HOSTNAME": "localhost"}) == text
