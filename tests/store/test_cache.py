"""What reads keep in the user's cache folder, for a clone that nothing has written to."""

import json
import os
import shutil

import pytest

from kyro.store import cache, state_backup, user_folders
from kyro.store.workspace import Workspace
from tests.support import Project, task


@pytest.fixture
def fresh(project, home):
    project.plan()
    project.commit()
    project.git("clean", "-qxdf")
    return project


def kept(project):
    return [path for path in cache.folder(Workspace(project.root)).rglob("*") if path.is_file()]


def test_damage_after_a_read_is_still_refused(fresh):
    fresh.ok("status")
    assert kept(fresh)
    with fresh.editing() as state:
        state["activeSprint"]["phases"] = "none"
    fresh.refused("INVALID_SPRINT_SHAPE", "status")


def test_a_damaged_or_unwritable_cache_changes_no_answer(fresh):
    answer = fresh.ok("status")
    for file in kept(fresh):
        file.write_bytes(b"\xff")
    assert fresh.ok("status") == answer
    shutil.rmtree(user_folders.cache())
    user_folders.cache().write_text("Not a folder.")
    assert fresh.ok("status") == answer


def test_a_write_moves_the_cache_into_the_clone(fresh):
    fresh.ok("status")
    assert cache.folder(Workspace(fresh.root)).is_relative_to(user_folders.cache())
    fresh.ok("debt", "add", "--title", "Mine")
    assert cache.folder(Workspace(fresh.root)) == fresh.home / ".cache"
    assert ".cache" not in fresh.git("status", "--porcelain")


def test_a_cache_folder_inside_the_repository_is_not_taken_for_work(fresh, monkeypatch):
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(fresh.root / "ci-cache"))
    fresh.ok("status")
    assert cache.folder(Workspace(fresh.root)).is_relative_to(fresh.root / "ci-cache")
    assert kept(fresh)
    assert not fresh.git("status", "--porcelain")


def test_an_account_without_a_home_keeps_nothing(fresh, monkeypatch):
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)
    monkeypatch.delenv("LOCALAPPDATA")
    files = set(fresh.root.rglob("*"))
    fresh.ok("status")
    assert set(fresh.root.rglob("*")) == files


def test_only_the_newest_clones_are_kept(fresh, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CLONES_KEPT", 2)
    clones = [Project(shutil.copytree(fresh.root, tmp_path / f"clone-{n}")) for n in range(3)]
    for second, clone in enumerate(clones):
        clone.ok("status")
        os.utime(cache.folder(Workspace(clone.root)), (second, second))
    assert [bool(kept(clone)) for clone in clones] == [False, True, True]


def assert_json_files_parse(project):
    for path in project.home.rglob("*.json"):
        json.loads(path.read_bytes())


def test_every_file_named_json_is_json(project):
    project.plan(scope="blog")
    project.ok("quick", "Fix it", "--check", "true")
    project.write("a.py", "")
    project.ok("record-evidence", "T1", "--summary", "Fixed.")
    project.ok("status")
    state_backup.set_aside(Workspace(project.root), "sprint.json", b"{ half")
    assert_json_files_parse(project)


def test_an_earlier_kyros_files_that_are_not_json_go_before_a_check_can_fail_on_them(project):
    project.plan(task("T1", checks=["test ! -e .agents/kyro/.cache/validated"]))
    shutil.rmtree(project.home / ".cache")
    for name in ("summaries.json", "changes.json", "validated/project.json", "validated/scopes/gone/sprint.json"):
        project.write(f".agents/kyro/.cache/{name}", "1.0 0123")
    edit = project.write(".agents/kyro/.local/run/discarded/1-sprint.json", "{ half")
    project.ok("record-evidence", "T1", "--summary", "Made.")
    assert_json_files_parse(project)
    assert edit.with_suffix(".json.txt").read_text() == "{ half"


@pytest.mark.parametrize("link", [".cache", ".cache/validated", ".local/run/discarded"])
def test_clearing_old_files_follows_no_link(project, link):
    mine = [project.write(f"src/{name}", "{}") for name in ("summaries.json", "validated/a.json")]
    shutil.rmtree(project.home / link, ignore_errors=True)
    (project.home / link).parent.mkdir(exist_ok=True)
    (project.home / link).symlink_to(project.root / "src")
    project.plan()
    assert all(path.exists() for path in mine)
