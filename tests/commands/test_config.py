import json
import os
import subprocess
from pathlib import Path

import platformdirs
import pytest

from kyro.domain.settings import SETTINGS, variable
from kyro.store import user_folders, userfile
from kyro.store.settings import setting
from kyro.store.workspace import Workspace
from tests.support import KYRO, ROOT

pytestmark = pytest.mark.usefixtures("home")


def shown(project, key):
    row = project.ok("config", "show", key)["settings"][0]
    return row["value"], row["layer"]


def write_user(content):
    userfile.path().parent.mkdir(parents=True, exist_ok=True)
    userfile.path().write_bytes(content if isinstance(content, bytes) else content.encode())


def write_json(project, layer, **fields):
    project.write(f".agents/kyro/{layer}.json", json.dumps({"schemaVersion": 4, **fields}))


def test_each_layer_beats_the_one_below_and_unset_uncovers_it(project, monkeypatch):
    assert shown(project, "run.jobs") == (1, "default")
    for jobs, layer in enumerate(("user", "project", "local"), 2):
        project.ok("config", "set", "run.jobs", jobs, "--layer", layer)
        assert shown(project, "run.jobs") == (jobs, layer)
    monkeypatch.setenv("KYRO_RUN__JOBS", "9")
    assert shown(project, "run.jobs") == (9, "environment")
    assert "KYRO_RUN__JOBS is stronger" in project.text("config", "set", "run.jobs", 5)
    monkeypatch.setenv("KYRO_RUN__JOBS", "")
    for layer, below in (("local", "project"), ("project", "user"), ("user", "default")):
        project.ok("config", "unset", "run.jobs", "--layer", layer)
        assert shown(project, "run.jobs")[1] == below


def test_variables_spell_capitals_and_hyphens_with_underscores(project, monkeypatch):
    assert variable("run.workerTimeout") == "KYRO_RUN__WORKER_TIMEOUT"
    monkeypatch.setenv("KYRO_RUN__WORKER_TIMEOUT", "60")
    monkeypatch.setenv("KYRO_RUN__PRODUCT_MANAGER__MODEL", "small")
    assert setting(Workspace(project.root), "run.workerTimeout") == 60
    assert setting(Workspace(project.root), "run.product-manager.model") == "small"


def test_settings_reach_the_brief_and_the_trace(project, monkeypatch):
    project.plan()
    write_user('actor = "maker"\n[execution]\ndelegation_enabled = true\n')
    assert project.ok("next")["delegationEnabled"] is True
    project.ok("debt", "add", "--title", "By the setting")
    project.ok("debt", "add", "--title", "By the flag", "--by", "checker")
    monkeypatch.setenv("KYRO_TRACE", "0")
    project.ok("debt", "add", "--title", "Untraced")
    assert [event["actor"] for event in project.ok("trace", "--type", "debt add")["events"]] == ["maker", "checker"]


def test_a_cloned_project_cannot_start_a_download(project):
    write_json(project, "project", memory={"semantic": True, "model": "some/model"})
    assert shown(project, "memory.semantic") == (False, "default")
    assert "memory.model in .agents/kyro/project.json has no effect" in project.text("doctor")
    project.refused("INVALID_INPUT", "config", "set", "memory.semantic", "true", "--layer", "project")


def test_personal_layers_cannot_loosen_the_team(project, monkeypatch):
    project.ok("check", "add", "lint", "--run", "exit 1", "--on", "task")
    project.plan()
    write_json(project, "local", checks=[])
    write_user('[gates.coverage]\nmode = "off"\n')
    monkeypatch.setenv("KYRO_POLICY__ALLOW", "close_sprint")
    assert project.run("record-evidence", "T1", "--summary", "Made").err.count("CHECK_FAILED") == 1
    for words in (["config"], ["doctor"]):
        assert project.text(*words).count("has no effect: only the team's files decide") == 3
    project.refused("POLICY_BLOCKED", "config", "set", "gates.coverage.mode", "off")
    project.refused("POLICY_BLOCKED", "config", "unset", "checks", "--layer", "project")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"run": {"jobs": 0}}, "run.jobs in .agents/kyro/local.json must be a whole number"),
        ({"run": {"maxCost": "1,5"}}, "must be a number above 0"),
        ({"actor": 7}, "actor in .agents/kyro/local.json must be text"),
        ({"run": {"job": 2}}, "did you mean run.jobs?"),
        ({"run": 5}, "run in .agents/kyro/local.json has no effect"),
    ],
)
def test_a_complaint_names_the_file_and_its_remedy_works(project, fields, complaint):
    write_json(project, "local", **fields)
    [problem] = json.loads(project.run("config", "--json").out)["data"]["problems"]
    assert complaint in problem["detail"]
    assert project.run("doctor").code == (problem["status"] == "FAIL")
    project.ok(*problem["remedy"].split()[1:])
    assert project.ok("config")["problems"] == []


def test_a_bad_variable_is_refused_by_name_and_other_variables_are_left_alone(project, monkeypatch):
    monkeypatch.setenv("KYRO_SOURCE", "somewhere")
    assert project.ok("config")["problems"] == []
    monkeypatch.setenv("KYRO_EXECUTION__DELEGATION_ENABLED", "maybe")
    assert (
        "KYRO_EXECUTION__DELEGATION_ENABLED must be true or false"
        in project.refused("INVALID_INPUT", "next")["message"]
    )


@pytest.mark.parametrize("content", [b"[run\njobs = 2", "[run]\njobs = 2".encode("utf-16"), b"a = " + b"[" * 5000])
def test_a_damaged_user_file_is_an_error_and_is_never_overwritten(project, content):
    write_user(content)
    for words in (["next"], ["config", "set", "run.jobs", "3", "--layer", "user"]):
        assert str(userfile.path()) in project.refused("INVALID_INPUT", *words)["message"]
    assert userfile.path().read_bytes() == content


def test_the_user_file_keeps_comments_spelling_and_its_link(project, home):
    dotfile = home / "kyro.toml"
    dotfile.write_bytes(b"\xef\xbb\xbf# Mine\r\n[run]\r\nmax_steps = 5 # few\r\n")
    userfile.path().parent.mkdir(parents=True)
    userfile.path().symlink_to(dotfile)
    project.ok("config", "set", "run.maxSteps", 7, "--layer", "user", "--dry-run")
    assert shown(project, "run.maxSteps") == (5, "user")
    project.ok("config", "set", "run.maxSteps", 7, "--layer", "user")
    assert dotfile.read_bytes() == b"# Mine\r\n[run]\r\nmax_steps = 7 # few\r\n"


@pytest.mark.parametrize(
    "content",
    ["run.jobs = 4", "run = {jobs = 4}", "[run]\njobs = 4\n[log]\n[run.analyst]\nmodel = 'm'"],
)
def test_every_way_to_write_a_table_in_toml_can_be_edited(project, content):
    write_user(content)
    wanted = {"run.jobs": 2, "run.checker.model": "large", "run.maxCost": 2.5, "actor": "maker"}
    for key, value in wanted.items():
        project.ok("config", "set", key, value, "--layer", "user")
    assert {key: shown(project, key)[0] for key in wanted} == wanted
    for key in wanted:
        project.ok("config", "unset", key, "--layer", "user")
    assert {shown(project, key)[1] for key in wanted} == {"default"}


def test_a_key_that_tomlkit_would_misplace_is_never_reported_as_saved(project):
    write_user("run.jobs = 4\nrun.model = 'small'")
    saved = project.run("config", "set", "run.checker.model", "large", "--layer", "user").code == 0
    assert shown(project, "run.checker.model")[0] == ("large" if saved else None)
    assert shown(project, "run.model")[0] == "small"


def test_writers_of_the_user_file_lose_nothing(project):
    keys = ("run.jobs", "run.maxSteps", "run.maxCost", "run.workerTimeout")
    writers = [subprocess.Popen([KYRO, "config", "set", key, "7", "--layer", "user"], cwd=project.root) for key in keys]
    assert [writer.wait() for writer in writers] == [0] * len(keys)
    assert {shown(project, key) for key in keys} == {(7, "user")}


def test_a_secret_is_masked_when_shown_and_kept_out_of_the_shared_file(project):
    command = "agent --api-key hunter2 --url https://me:hunter2@example.invalid"
    assert "hunter2" not in project.text("config", "set", "run.command", command) + project.text("config")
    assert setting(Workspace(project.root), "run.command") == command
    project.refused("SECRET_FOUND", "config", "set", "run.command", command, "--layer", "project")
    project.ok("config", "set", "run.command", 'agent --api-key "$API_KEY"', "--layer", "project")


@pytest.mark.parametrize("xdg", ["", "/somewhere"])
def test_the_user_folders_are_the_platforms(monkeypatch, xdg):
    monkeypatch.setenv("XDG_CONFIG_HOME", xdg)
    monkeypatch.setenv("XDG_CACHE_HOME", xdg)
    assert userfile.path().parent == platformdirs.user_config_path("kyro", appauthor=False, roaming=True)
    assert user_folders.cache() == platformdirs.user_cache_path("kyro", appauthor=False)


def test_doctor_notices_another_kyro_and_a_missing_git(project):
    assert "is this installation" in project.text("doctor")
    other = project.write("bin/kyro", "#!/bin/sh\n")
    other.chmod(0o755)
    report = project.spawn("doctor", env={"PATH": str(other.parent)}).out
    assert f"[WARN] command: agents and hooks start {other}" in report
    assert f"put {Path(KYRO).parent} first on PATH" in report
    assert "[WARN] git" in report
    assert "kyro is not on PATH" in project.spawn("doctor", env={"PATH": os.devnull}).out


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [name for name in SETTINGS if name.count(".") < 2 and f"`{name}`" not in manual] == []
