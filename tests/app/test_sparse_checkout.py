"""A file that a sparse checkout leaves out is not missing, and Kyro must not make it anew."""

import shlex
import subprocess

import pytest

from tests.support import Project

CONE = ("sparse-checkout", "set", "--cone", "app")
WAYS = [
    CONE,
    (*CONE, "--sparse-index"),
    ("sparse-checkout", "set", "--no-cone", "/app/"),
    ("sparse-checkout", "set", "--no-cone", "/*", "!/.agents/kyro/project.json"),
]


@pytest.fixture
def team(project):
    project.ok("check", "add", "tests", "--run", "true")
    project.plan()
    project.write("app/needs.md", "# Needs\n\n## Requirements\n\n- The shop must sell.\n")
    project.commit()
    project.git("clean", "-qxdf")
    return project


def refused_then_mended(project, *words, cwd=None):
    error = project.refused("INVALID_PROJECT_STATE", *words, cwd=cwd)
    assert "sparse checkout" in error["message"]
    assert not project.git("status", "--porcelain")
    subprocess.run(shlex.split(error["remedy"]), cwd=cwd or project.root, check=True)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("folder", [".", "app"])
def test_init_is_refused_with_a_command_that_brings_the_files_back(team, way, folder):
    team.git(*way)
    refused_then_mended(team, "init", "--yes", cwd=team.root / folder)
    assert [check["id"] for check in team.ok("init")["checks"]] == ["tests"]
    assert (team.route()[0], team.git("status", "--porcelain")) == ("execute_task", "")


@pytest.mark.parametrize("words", ["quick Typo", "import app/needs.md", "check add lint --run true", "next", "status"])
def test_no_other_verb_starts_afresh_or_suggests_it(team, words):
    team.git(*CONE)
    refused_then_mended(team, *words.split())
    team.ok(*words.split())
    assert "tests" in team.text("check", "list")


def test_a_scope_that_is_left_out_is_not_started_again(team):
    team.git("sparse-checkout", "set", "--no-cone", "/*", "!/.agents/kyro/scopes/")
    refused_then_mended(team, "quick", "Shop")
    assert team.ok("quick", "Shop")["scope"] == "shop-2"


def test_a_hosts_settings_that_are_left_out_are_not_replaced(team):
    settings = team.write(".claude/settings.json", '{"model": "ours"}')
    team.commit()
    team.git(*CONE, ".agents")
    refused_then_mended(team, "init", "--agent", "claude")
    team.ok("init", "--agent", "claude")
    assert "ours" in settings.read_text()


def test_a_file_that_was_hidden_by_hand_is_restored(team):
    team.git("update-index", "--skip-worktree", ".agents/kyro/project.json")
    (team.home / "project.json").unlink()
    refused_then_mended(team, "init")
    assert "tests" in team.text("check", "list")


def test_a_sparse_checkout_of_a_project_without_kyro_can_be_set_up(tmp_path):
    project = Project(tmp_path)
    project.git("init", "-q")
    project.write("app/a.py", "")
    project.commit()
    project.git(*CONE)
    assert project.ok("next")["nextCommand"] == "kyro init"
    project.ok("init")
