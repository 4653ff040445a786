"""What went wrong for users of other tools, each as the check that it implies."""

import json
import shutil

import pytest

from kyro.domain.errors import KyroError
from kyro.domain.sprint.tasks import all_tasks
from kyro.store.locks import held_lock
from tests import faults
from tests.following import diagnoses
from tests.support import ROOT, Project, find, task

RECORD = ("record-evidence", "T1", "--summary", "Made.")
CLOSE = ("close-sprint", "--summary", "Done.", "--yes")
IS_GOOD = "git grep -q --untracked good -- app.txt"


def clone(project, name, *options):
    project.git("clone", "-q", *options, ".", project.root.with_name(name))
    copy = Project(project.root.with_name(name))
    copy.ok("init")
    return copy


@pytest.fixture
def passed(project):
    project.plan(task("T1", checks=[IS_GOOD]))
    project.write("app.txt", "good\n")
    project.finish("T1")
    return project


@pytest.fixture
def two_clones(project):
    project.plan(task("T1"), task("T2"))
    project.commit()
    return project, clone(project, "other")


def test_a_task_whose_files_are_missing_or_untouched_does_not_pass_unnoticed(project):
    project.plan(task("T1", files_to_touch=["missing.py", "README.md"]))
    project.refused("INVALID_INPUT", *RECORD, "--file", "missing.py")
    [gap] = [line for line in project.text(*RECORD).splitlines() if "missing.py, README.md" in line and "not" in line]
    assert gap in project.text("next")


def test_done_needs_a_check_that_kyro_ran_and_made_is_not_passed(project):
    project.plan(task("T1", checks=[IS_GOOD]))
    project.refused("CHECK_FAILED", *RECORD, "--validation", "All tests pass.")
    project.write("app.txt", "good\n")
    assert project.ok(*RECORD)["nextAction"] == "review_task"
    assert project.run(*CLOSE).code == 1


def test_code_broken_after_its_pass_stops_the_close_and_a_harmless_edit_is_listed(passed):
    passed.write("app.txt", "bad\n")
    passed.refused("CHECK_FAILED", *CLOSE)
    passed.write("app.txt", "good still\n")
    assert passed.ok(*CLOSE)["unreviewedFiles"] == ["app.txt"]


def test_bookkeeping_stales_no_verdict_and_closed_work_stays_closed(passed):
    passed.ok("debt", "add", "--title", "Later", "--priority", "low")
    passed.commit()
    assert passed.ok(*CLOSE)["unreviewedFiles"] == []
    ledger, route = passed.state()["ledger"], passed.route()
    passed.write("app.txt", "bad\n")
    passed.ok("rule", "add", "--rule", "Be good.")
    assert (passed.state()["ledger"], passed.route(), diagnoses(passed)) == (ledger, route, [])


def test_a_stored_status_cannot_outvote_the_facts(project):
    project.plan()
    with project.editing() as state:
        state["activeSprint"]["phases"][0]["status"] = find(state, "T1")["status"] = "done"
        state["handoff"]["nextAction"] = "close_sprint"
    assert project.route()[1] == "T1"
    assert project.run(*CLOSE).code == 1


def test_import_counts_nested_boxes(project):
    project.write("openspec/changes/a/tasks.md", "## 1. Core\n- [x] 1.1 Index\n    - [ ] 1.1.1 Stem\n")
    assert project.ok("import", "openspec")["source"] == {"format": "openspec", "tasks": 2, "done": 1}


def test_two_clones_each_add_and_update_a_task_and_the_merge_keeps_both_with_their_references(two_clones):
    for side, name in zip(two_clones, ("T1", "T2"), strict=True):
        side.ok("start", name)
        added = side.ok("add-emergent", "--title", f"{name} first", "--acceptance", "Works.")["id"]
        side.ok("add-emergent", "--title", f"{name} second", "--acceptance", "Works.", "--depends-on", added)
        side.commit()
    project, other = two_clones
    other.git("pull", "-q", "--no-rebase")
    tasks = {one["title"]: one for one in all_tasks(other.state())}
    assert len({one["id"] for one in tasks.values()}) == 6
    for name in ("T1", "T2"):
        assert tasks[f"Do {name}"]["status"] == "in_progress"
        assert tasks[f"{name} second"]["depends_on"] == [tasks[f"{name} first"]["id"]]
    assert project.task("T2")["status"] == "pending"


def test_conflict_markers_give_a_clear_error_and_a_way_out(two_clones):
    for side in two_clones:
        side.ok("debt", "add", "--title", side.root.name)
        side.commit()
    _, other = two_clones
    other.git("config", "--remove-section", "merge.kyro")
    other.git("pull", "-q", "--no-rebase", check=False)
    error = other.refused("INVALID_JSON", "next")
    assert "conflict markers" in error["message"]
    other.ok(*error["remedy"].split()[1:])
    assert {item["title"] for item in other.state()["debt"]} == {"project", "other"}


def test_a_write_after_a_pull_loses_nothing_that_was_pulled(two_clones):
    project, other = two_clones
    other.ok("recall", "pulled")
    project.ok("debt", "add", "--title", "Pulled")
    project.commit()
    other.git("pull", "-q")
    other.ok("debt", "add", "--title", "Own")
    assert [item["title"] for item in other.state()["debt"]] == ["Pulled", "Own"]


def test_a_read_from_any_depth_finds_the_root_and_creates_nothing(project):
    project.plan()
    deep = project.write("a/b/c/file.txt", "").parent
    assert project.ok("next", cwd=deep)["nextTaskId"] == "T1"
    assert len(list((project.root / "a").rglob("*"))) == 3


def test_reads_create_nothing_in_a_fresh_clone(passed):
    passed.plan(scope="blog")
    passed.commit()
    passed.git("clean", "-qxdf")
    files = set(passed.root.rglob("*"))
    for words in ("status", "status full --scope shop", "next --scope shop", "scope list"):
        passed.ok(*words.split())
    assert set(passed.root.rglob("*")) == files


def test_no_verb_touches_the_index_or_the_users_files(passed):
    passed.write("README.md", "Staged.\n")
    passed.git("add", "README.md")
    passed.write("README.md", "Not staged.\n")
    index = passed.git("ls-files", "--stage")
    passed.ok(*CLOSE)
    passed.ok("resolve")
    assert (passed.git("ls-files", "--stage"), (passed.root / "README.md").read_text()) == (index, "Not staged.\n")


@faults.needs_fork
def test_of_sixteen_writers_every_success_is_on_disk_under_its_own_id(project):
    project.plan()
    writers = [faults.start(lambda n=n: project.ok("debt", "add", "--title", n)["id"]) for n in range(16)]
    given = {result(): str(n) for n, result in enumerate(writers)}
    assert len(given) == 16
    assert {item["id"]: item["title"] for item in project.state()["debt"]} == given


@faults.needs_fork
def test_a_killed_writer_holds_no_lock_and_a_wait_for_a_live_one_ends(project):
    project.plan()
    assert faults.in_child(lambda: (faults.die_at_step(4), project.ok("debt", "add", "--title", "A"))) == faults.KILLED
    project.ok("debt", "add", "--title", "B")
    lock = project.home / ".local" / "writer.lock"
    with held_lock(lock, wait=0), pytest.raises(KyroError, match="writer lock"), held_lock(lock, wait=0.01):
        pass


def test_import_takes_a_number_and_its_text_for_one_id(project):
    rows = [{"id": 1, "title": "One"}, {"id": "2", "title": "Two", "dependencies": ["1"]}]
    project.write("tasks.json", json.dumps({"tasks": [*rows, {"id": 3, "title": "Three", "dependencies": [2]}]}))
    state = project.state(project.ok("import", "tasks.json")["scope"])
    assert [one["depends_on"] for one in all_tasks(state)] == [[], ["T1"], ["T2"]]


def test_a_bom_and_crlf_read_the_same_and_digests_survive_autocrlf(passed):
    passed.ok(*CLOSE)
    passed.commit()
    assert diagnoses(clone(passed, "windows", "--config", "core.autocrlf=true")) == []
    text, answers = "# Needs\n\n## Requirements\n\n- It must sell.\n", []
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        passed.write("needs.md", saved)
        answers.append(passed.ok("import", "needs.md", "--dry-run"))
    assert answers[0] == answers[1]


def test_setting_up_twice_keeps_the_users_text(project):
    claude, agents = (project.write(name, b"Mine.\r\n") for name in ("CLAUDE.md", "AGENTS.md"))
    project.ok("init")
    once = agents.read_bytes()
    assert project.ok("init")["written"] == []
    assert (claude.read_bytes(), agents.read_bytes()) == (b"Mine.\r\n", once)
    assert once.startswith(b"Mine.\r\n")


def test_tools_skills_and_briefs_stay_small_at_500_tasks(project):
    project.plan(*(task(f"T{n}") for n in range(500)))
    assert len(project.text("next")) < 2_000
    assert len(project.text("next", "--json")) < 10_000
    assert len(json.dumps(project.ok("mcp", "tools"))) < 16_000
    assert max(len(path.read_bytes()) for path in ROOT.glob("skills/*/SKILL.md")) < 7_000


def test_an_amendment_resets_only_the_approvals_that_it_affects(project):
    project.plan(task("T1"), task("T2"))
    project.finish("T1")
    project.finish("T2")
    project.amend(tasks=[{"id": "T2", "acceptance_criteria": ["It is quick."]}])
    assert (project.task("T1")["verdict"]["result"], project.task("T2")["verdict"]) == ("pass", None)


def test_a_small_change_takes_three_commands_and_no_document(project):
    project.ok("quick", "Make it good", "--check", IS_GOOD)
    project.write("app.txt", "good\n")
    project.ok(*RECORD)
    assert project.ok(*CLOSE)["outcome"] == "shipped"
    assert project.git("ls-files", "--others", "--exclude=.agents") == "app.txt"


def test_a_fresh_copy_works_with_nothing_but_its_files(project):
    project.plan()
    project.commit()
    project.git("clone", "-q", ".", project.root.with_name("fresh"))
    fresh = Project(project.root.with_name("fresh"))
    shutil.rmtree(project.root)
    assert fresh.finish("T1")["nextAction"] == "qa_or_close"
