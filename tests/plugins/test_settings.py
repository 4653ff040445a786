"""A plugin's own settings, and its log."""

import json
import re
import shutil

import pytest

EXEMPT = "plugin.changelog.exempt"
TOKEN = "plain words only"
ADD_DEBT = ("debt", "add", "--title", "Slow")
PROBE = """
    def kyro_settings():
        return [
            Setting("retries", {"type": "integer", "minimum": 0, "default": 2}, personal=True),
            Setting("loud", {"type": "boolean"}, personal=True),
            Setting("apiToken", {"type": "string", "maxLength": 20}, personal=True),
            Setting("limit", {"type": "integer", "default": 5}),
        ]

    def kyro_listeners():
        return [Listener("tell", [DebtAdded], notify)]

    def notify(event):
        log(f"got {[setting(name) for name in ('retries', 'loud', 'apiToken', 'limit')]}\\nghp_" + "a1B2" * 9)
        if setting("loud"):
            raise OSError(f"refused {setting('apiToken')}")
"""


def value(project, key):
    [row] = project.ok("config", "show", key)["settings"]
    return row["value"], row["layer"]


def put(project, file, plugin, **settings):
    path = project.home / file
    held = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(held | {"plugin": {plugin: settings}}))


def problems(project):
    result = json.loads(project.spawn("doctor", "--json").out)
    checks = (result.get("data") or result["error"]["details"])["checks"]
    return [f"{row['status']} {row['detail']}" for row in checks if row["name"] == "config" and row["status"] != "PASS"]


@pytest.fixture
def closing(project, example):
    """A sprint that changed a script, and that the example's gate holds."""
    project.ok("plugin", "enable", "changelog")
    project.plan()
    project.write("scripts/tidy.py", "done = 1\n")
    project.finish("T1")


def test_only_the_team_can_loosen_the_examples_gate(project, closing, home, monkeypatch):
    assert value(project, EXEMPT) == ([], "default")
    for layer in ("local", "user"):
        error = project.refused("INVALID_INPUT", "config", "set", EXEMPT, '["*"]', "--layer", layer)
        assert error["remedy"].endswith("--layer project")
    put(project, "local.json", "changelog", exempt=["*"])
    monkeypatch.setenv("KYRO_PLUGIN__CHANGELOG__EXEMPT", '["*"]')
    held = project.spawn("close-sprint", "--yes", "-v")
    assert held.code == 1 and "scripts/tidy.py changed" in held.err
    assert 'plugin name="changelog" message="files that need an entry: scripts/tidy.py"' in held.err
    assert sum("has no effect" in line for line in problems(project)) == 2
    assert project.spawn("config", "set", EXEMPT, '["scripts/*"]', "--layer", "project").code == 0
    assert value(project, EXEMPT) == (["scripts/*"], "project")
    closed = project.spawn("close-sprint", "--yes")
    assert closed.code == 0 and "need an entry" not in closed.out + closed.err


def test_the_policy_guards_the_teams_settings(project, closing):
    project.ok("config", "set", EXEMPT, '["a"]', "--layer", "project")
    project.policy(operations={"change_checks": {"level": "blocked"}})
    project.refused("POLICY_BLOCKED", "config", "set", EXEMPT, '["*"]', "--layer", "project")
    project.refused("POLICY_BLOCKED", "config", "unset", EXEMPT, "--layer", "project")
    project.refused("POLICY_BLOCKED", "undo", "--yes")


def test_a_bad_value_in_a_file_is_named_and_blocks_but_never_suspends(project, closing):
    put(project, "project.json", "changelog", exempt="scripts/*", exemt=[])
    assert problems(project) == [
        f"FAIL {EXEMPT} in .agents/kyro/project.json is not valid: 'scripts/*' is not of type 'array'",
        f"WARN plugin.changelog.exemt in .agents/kyro/project.json has no effect: it is not a setting; "
        f"did you mean {EXEMPT}?",
    ]
    for _ in range(4):
        assert f"cannot use the value of {EXEMPT}" in project.refused("GATE_FAILED", "close-sprint", "--yes")["message"]
    project.ok("config", "set", EXEMPT, '["scripts/*"]', "--layer", "project")
    project.ok("close-sprint", "--yes")


@pytest.mark.parametrize(
    ("key", "given", "said"),
    [
        ("plugin.probe.retries", "-1", "-1 is less than the minimum of 0"),
        ("plugin.probe.retries", "many", "'many' is not of type 'integer'"),
        ("plugin.probe.loud", "null", "is not of type 'boolean'"),
        ("plugin.probe.apiToken", TOKEN * 2, r"'\*\*\*' is too long"),
        ("plugins.probe.retries", "1", r"did you mean plugin.probe.retries\?"),
        ("plugin.absent.colour", "1", "no plugin that is enabled here"),
    ],
)
def test_a_bad_value_or_name_is_refused(project, enable, key, given, said):
    enable(PROBE)
    assert re.search(said, project.refused("INVALID_INPUT", "config", "set", key, given)["message"])


def test_personal_settings_are_layered_and_reach_the_plugin_with_their_types(project, enable, home):
    enable(PROBE)
    project.plan()
    assert "got [2, None, None, 5]" in project.spawn(*ADD_DEBT, "-v").err
    project.ok("config", "set", "plugin.probe.retries", "3", "--layer", "user")
    project.ok("config", "set", "plugin.probe.api-token", "123", "--layer", "user")
    project.ok("config", "set", "plugin.probe.loud", "off")
    project.refused("INVALID_INPUT", "config", "set", "plugin.probe.retries", "1", "--layer", "project")
    assert "got [3, False, '123', 5]" in project.spawn(*ADD_DEBT, "-v").err
    assert "got [0, " in project.spawn(*ADD_DEBT, "-v", env={"KYRO_PLUGIN__PROBE__RETRIES": "0"}).err
    project.ok("plugin", "disable", "probe")
    assert [line.split()[1] for line in problems(project)] == ["plugin.probe.loud"]
    project.ok("config", "unset", "plugin.probe.retries", "--layer", "user")


def test_the_log_follows_the_format_and_no_output_holds_a_secret(project, enable, home):
    enable(PROBE)
    project.plan()
    project.ok("config", "set", "plugin.probe.loud", "true")
    results = [project.spawn("config", "set", "plugin.probe.apiToken", TOKEN, "-v"), project.spawn("config", "-v")]
    results.append(added := project.spawn(*ADD_DEBT, "-v", "--json", env={"KYRO_LOG__FORMAT": "json"}))
    [line] = [line for line in map(json.loads, added.err.splitlines()) if line["event"] == "plugin"]
    assert (line["name"], line["message"]) == ("probe", "got [2, True, '***', 5]\n***")
    assert "refused ***" in json.loads(added.out)["data"]["warnings"][-1]
    logs = [path.read_text() for path in (*home.rglob("kyro.log"), *project.home.glob(".cache/plugins/*.log"))]
    assert len(logs) == 2 and "got [2" in logs[0] and "got [2" not in added.out
    assert TOKEN not in "".join([*logs, *(result.out + result.err for result in results)])


@pytest.mark.parametrize(("name", "said"), [("loud", "only the team's settings"), ("lost", "a setting among")])
def test_a_gate_cannot_read_a_personal_or_undeclared_setting(project, enable, name, said):
    project.plan()
    enable(f"{PROBE}\n    def kyro_gates(): return [Gate('mine', ('review',), 'block', lambda _: setting({name!r}))]")
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.refused("GATE_FAILED", "review", "T1", "--verdict", "pass")
    assert said in project.text("plugin", "list")


def test_the_settings_of_a_missing_plugin_are_left_alone(project, enable):
    site = enable(PROBE)
    project.ok("config", "set", "plugin.probe.limit", "9", "--layer", "project")
    shutil.rmtree(site)
    assert problems(project) == []
    assert "is missing" in project.refused("PLUGIN_FAILED", "config", "set", "plugin.probe.limit", "1")["message"]
