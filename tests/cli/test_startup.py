"""Start-up is most of a call's cost, so each verb imports only the libraries that it uses."""

import pytest

from tests.support import task

HEAVY = {"git", "jinja2", "jsonschema", "pathspec", "psutil", "rich"}
ON_REQUEST = {"kyro.store.logfile", "platformdirs", "tomlkit", "tomllib"}
FOR_WRITING = {"filelock", "jsonschema_rs"}


def imported(project, *words):
    result = project.spawn(*words, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.code == 0, result.err
    modules = {line.split("|")[-1].strip() for line in result.err.splitlines() if line.startswith("import time:")}
    assert "kyro.cli.main" in modules
    return modules


@pytest.mark.parametrize("words", ["status", "status full --json", "context-pack", "next --task T1 --json"])
def test_a_read_imports_no_heavy_library_and_nothing_for_writing(project, words):
    project.plan()
    assert not imported(project, *words.split()) & (HEAVY | FOR_WRITING | ON_REQUEST | {"logging", "subprocess"})


def test_everyday_writes_import_no_heavy_library(project):
    project.plan(task("T1", checks=["exit 0"]))
    assert not imported(project, "debt", "add", "--title", "Slow") & (HEAVY | ON_REQUEST)
    for words in ("record-evidence T1 --summary Made", "review T1 --verdict pass"):
        assert not imported(project, *words.split()) & (HEAVY - {"git"} | ON_REQUEST), words


@pytest.mark.parametrize("is_fresh_clone", [False, True])
def test_state_that_git_brought_is_validated_once(project, is_fresh_clone):
    project.plan()
    if is_fresh_clone:
        project.commit()
        project.git("clean", "-qxdf")
    with project.editing() as state:
        state["title"] = "Pulled"
    assert "jsonschema_rs" in imported(project, "status")
    assert not imported(project, "status") & (FOR_WRITING | ON_REQUEST)


def test_the_cached_overview_of_scopes_follows_every_change_and_survives_damage(project):
    project.plan()
    project.plan(scope="blog")
    assert "Blog" in project.text("status")
    with project.editing("blog") as state:
        state["title"] = "Blug"
    assert "Blug" in project.text("status")
    (project.home / ".cache" / "summaries.cache").write_text("[1")
    assert "Blug" in project.text("status")
