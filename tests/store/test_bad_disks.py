"""A disk that is full or read-only, and Kyro's own scratch files lost, damaged or replaced by links and pipes."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from tests import calls, faults
from tests.faults import files_in, in_child, needs_fork
from tests.support import KYRO, Project, repository

pytestmark = [pytest.mark.slow, needs_fork]
EVERYDAY = ["status", "recall old", "undo", "debt add --title New", f"{calls.RECORD} --run true", "undo --yes", "trace"]


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """It has every kind of scratch file."""
    project = calls.furnish(repository(tmp_path_factory.mktemp("used")))
    project.ok("plan", "--from", "other.json")
    project.ok("scope", "set-active", "shop", "--yes")
    for line in EVERYDAY:
        project.ok(*shlex.split(line))
    shutil.rmtree(project.root / ".git")
    return project.root


@pytest.fixture
def project(used, tmp_path):
    return Project(shutil.copytree(used, tmp_path / "project"))


def scratch_files(project):
    found = [path for folder in (".local", ".cache") for path in (project.home / folder).rglob("*") if path.is_file()]
    return [path for path in found if path.name != "learnings.json" or ".cache" in path.parts]


def outcomes(project, lines=EVERYDAY):
    """Each call's error, or None. It runs in a child, where a hang or a flood of memory ends it."""

    def work():
        faults.cap_memory(400)
        return {line: json.loads(project.run(*shlex.split(line), "--json").out).get("error") for line in lines}

    errors = in_child(work)
    assert not [error for error in errors.values() if error and error["code"] == "INTERNAL"]
    return errors


def test_as_a_real_disk_fills_a_write_is_whole_or_refused(project, tmp_path):
    disk = Project(tmp_path / "disk")
    project.finish("T1")

    def work():
        faults.mount_small_disk(disk.root, 1024)
        shutil.copytree(project.root, disk.root, dirs_exist_ok=True)
        free = shutil.disk_usage(disk.root).free
        for refusals, spared in enumerate(range(0, free, 4096)):
            disk.write("filler", bytes(free - spared))
            before = disk.snapshot()
            result = disk.run(*calls.CLOSE.split())
            if result.code == 0:
                return refusals, disk.run("doctor", "--artifacts").code, len(disk.state()["ledger"])
            assert "No space left" in result.err
            assert "free some space" in result.err
            assert disk.snapshot() == before
        return None

    refusals, *closed = in_child(work)
    assert refusals > 2
    assert closed == [0, 1]


def test_an_answer_that_cannot_be_written_says_that_the_command_ran(project):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        words = [KYRO, "debt", "add", "--title", "Kept"]
        done = subprocess.run(words, cwd=project.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 2)
    assert "the command ran, but its answer could not be written" in done.stderr
    assert project.state()["debt"][-1]["title"] == "Kept"


@pytest.mark.parametrize("scratch", ["kept", "deleted"])
def test_in_a_read_only_folder_reads_and_previews_work_and_a_write_is_refused(project, scratch):
    for folder in (".local", ".cache") if scratch == "deleted" else ():
        shutil.rmtree(project.home / folder)

    def work():
        faults.make_read_only(project.root)
        for line in (*calls.READS, "debt add --title New --dry-run"):
            project.ok(*line.split())
        return project.refused("WRITE_NOT_PERMITTED", "debt", "add", "--title", "New")

    error = in_child(work)
    assert ".local" in error["message"]
    assert "permissions" in error["remedy"]


@pytest.mark.parametrize(
    "content", [None, b"", b"\xff\0junk", b"[]", b"{}", b'{"scope": 1}', b"[" * 5000], ids=lambda c: repr(c)[:12]
)
def test_lost_or_damaged_scratch_files_change_no_answer(project, content):
    reads = ["status", "next", "scope list", "recall old"]
    before = [project.ok(*line.split()) for line in reads]
    for path in scratch_files(project):
        path.unlink() if content is None else path.write_bytes(content)
    assert [project.ok(*line.split()) for line in reads] == before
    assert [line for line, error in outcomes(project).items() if error] == ["undo"]


def test_one_changed_byte_in_the_cache_changes_no_answer(project):
    before, cached = project.ok("scope", "list"), project.home / ".cache" / "summaries.cache"
    cached.write_bytes(cached.read_bytes().replace(b"status", b"statue"))
    assert project.ok("scope", "list") == before


def test_damaged_learnings_are_named_with_a_way_out_that_needs_no_git(project):
    project.write(".agents/kyro/.local/learnings.json", "{")
    assert "delete it" in project.refused("INVALID_JSON", "learn", "list")["remedy"]


@pytest.mark.parametrize("kind", ["pipe", "device", "loop", "folder", "huge"])
def test_nothing_in_place_of_one_of_kyros_files_hangs_or_crashes_it(project, tmp_path, kind):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(2**32)

    def replace(path):
        path.unlink(missing_ok=True)
        target = {"device": "/dev/zero", "loop": path.name}.get(kind, tmp_path / kind)
        path.mkdir() if kind == "folder" else path.symlink_to(target)

    for path in [*scratch_files(project), project.home / "trace/shop/events.ndjson"]:
        if path.name not in ("writer.lock", ".gitignore"):
            replace(path)
    errors = outcomes(project, [*EVERYDAY, "doctor --artifacts"])
    assert not any(errors[line] for line in ("status", "recall old", "debt add --title New", "trace"))
    for name in ("scopes/shop/sprint.json", "policy.json", "local.json", "project.json"):
        replace(project.home / name)
    assert ".json" in outcomes(project, ["next", "doctor", "init"])["next"]["message"]


WRITTEN_IN_PLACE = [
    *(".local", ".local/writer.lock", ".local/.gitignore", ".local/staged-0", ".local/staged-journal", ".local/undo"),
    *(".cache", ".cache/.gitignore", ".cache/logs", ".cache/summaries.cache", ".cache/recall-2.sqlite"),
    *(".cache/stamps", ".cache/report.html", "trace", "trace/shop/events.ndjson"),
]
ELSEWHERE = ["scopes/shop", "scopes/shop/archive", "scopes/tasks", "../../out", "../../kyro.xml", "../../.github"]


@pytest.mark.parametrize(
    ("name", "victims"),
    [
        *((name, "../outside") for name in WRITTEN_IN_PLACE + ELSEWHERE),
        *((name, "src") for name in WRITTEN_IN_PLACE[1::3]),
    ],
)
def test_no_link_leads_a_write_out_of_the_workspace_or_into_the_users_code(project, name, victims):
    victims, link = (project.root / victims).resolve(), (project.home / name).resolve()
    victims.mkdir()
    if link.is_dir():
        link.rename(victims / "target")
    elif name in ("scopes/shop/archive", "scopes/tasks", "../../out", "../../.github"):
        (victims / "target").mkdir()
    link.unlink(missing_ok=True)
    link.symlink_to(victims / "target")
    before = files_in(victims)
    special = {
        "../../out": ["verify --junit out/kyro.xml"],
        "../../kyro.xml": ["verify --junit kyro.xml"],
        "../../.github": ["init --agent copilot"],
        "scopes/tasks": ["import tasks.json --scope tasks"],
        "scopes/shop/archive": [calls.RECORD, calls.PASS, calls.CLOSE],
        ".cache/report.html": ["report"],
    }
    errors = outcomes(project, special.get(name, [*EVERYDAY, "quick Typo"]))
    assert files_in(victims) == before
    if name in special:
        assert "symbolic link" in errors[special[name][-1]]["message"]


def test_a_linked_host_file_cannot_lead_into_gits_own(project):
    config = project.write(".git/config", "[core]\n")
    (project.root / "AGENTS.md").symlink_to(".git/config")
    assert ".git" in project.refused("WRITE_NOT_PERMITTED", "init", "--agent", "codex")["message"]
    assert config.read_text() == "[core]\n"


def test_a_committed_undo_entry_or_journal_cannot_touch_the_users_files(project):
    code = project.write("src/a.py", "")
    empty = (project.home / ".cache/stamps/project.json.stamp").read_text().split()[0] + " 0 0"
    about = {"command": "x", "message": "x", "by": "x", "at": "x", "final": False, "scope": None}
    files = [{"path": "src/a.py", "before": None, "after": empty}]
    project.write(".agents/kyro/.local/undo/999999999.json", json.dumps(about | {"files": files}))
    journal = [[0, "absent", None, None], [1, "../../src/a.py", empty, None]]
    project.write(".agents/kyro/.local/staged-journal", json.dumps(journal))
    project.run("undo", "--yes")
    assert code.exists()


@pytest.mark.parametrize("name", ["../../../../x", "..\\..\\x", "..", "a/b", "a\0b"])
def test_a_name_from_input_is_never_a_path(project, name):
    plan = json.loads((project.root / "other.json").read_text())
    project.write("scope.json", json.dumps(plan | {"scope": name}))
    project.write("slug.json", json.dumps(plan | {"scope": "new", "sprint": plan["sprint"] | {"slug": name}}))
    before = project.snapshot()
    named = [
        f"{verb} --scope {shlex.quote(name)}" for verb in ("quick Typo", "import tasks.json", "trace", "undo --yes")
    ]
    assert all(outcomes(project, ["plan --from scope.json", "plan --from slug.json", *named]).values())
    assert project.snapshot() == before
