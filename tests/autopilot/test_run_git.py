"""`kyro run` in repositories as people really have them, with workers that use git."""

import json
import os
import subprocess

import pytest

from tests.running import BOTH_WAYS, Crew, job, until, wait_for
from tests.support import Project, repository, sprint_plan, task

pytestmark = pytest.mark.slow


def in_a_subfolder(folder):
    top = Project(folder)
    top.git("init", "-q")
    project = Project(folder / "apps" / "shop")
    project.home.mkdir(parents=True)
    (project.home / "project.json").write_bytes(
        (repository(folder.parent / "model").home / "project.json").read_bytes()
    )
    top.write("other.txt", "one\n")
    top.commit()
    top.write("other.txt", "staged by the user\n")
    top.git("add", "other.txt")
    return project


def in_a_linked_worktree(folder):
    repository(folder.parent / "main").git("worktree", "add", "-q", "--detach", folder)
    return Project(folder)


def with_state_ignored(folder):
    project = repository(folder)
    project.write(".gitignore", ".agents/\n")
    project.git("rm", "-rq", "--cached", ".agents")
    project.commit()
    return project


def with_autocrlf(folder):
    project = repository(folder)
    project.git("config", "core.autocrlf", "true")
    return project


@BOTH_WAYS
@pytest.mark.parametrize("layout", [in_a_subfolder, in_a_linked_worktree, with_state_ignored, with_autocrlf])
def test_it_reaches_the_close_from_a_subfolder_of_any_layout(tmp_path, layout, jobs):
    project = layout(tmp_path / "project")
    crew = Crew(project, tmp_path / "crew")
    project.plan(job("T1"), job("T2", risk="low"))
    staged = project.git("diff", "--cached")
    (project.root / "docs").mkdir()
    ended = project.ok("run", *crew.flags, "--jobs", jobs, "--approve", "close", cwd=project.root / "docs")
    assert (ended["stopped"], sorted(crew.subjects())) == ("done", ["Do T1 (T1)", "Do T2 (T2)"])
    assert (project.git("status", "--porcelain", "."), project.git("diff", "--cached")) == ("", staged)


@BOTH_WAYS
def test_every_kind_of_change_is_committed(project, crew, jobs):
    for name in ("gone", "old", "tool", "dos", "swap", "folder/file"):
        project.write(name, f"{name}\n")
    project.commit()
    project.plan(job("T1"))
    shell = r"""touch T1.txt ./-rf 'a b' 'é*' ':(x)' 'c\d' "$(printf 'e\nf')"; rm gone; git mv old new; chmod +x tool
        printf 'dos\r\n' > dos; printf '\0\1' > binary; ln -s nowhere link; ln -s swap to-folder
        rm -r swap folder; mkdir swap; touch swap/inner folder"""
    crew.script({"implementer T1": [{"shell": shell}]})
    crew.run("--jobs", jobs, "--max-steps", "1", code=1)
    crew.assert_tidy()
    crew.script({"implementer T1": [{}, {"shell": ":"}]})
    crew.run("--jobs", jobs)
    made = {"T1.txt", "-rf", "a b", "é*", ":(x)", "c\\d", "e\nf", "new", "binary", "link", "to-folder", "swap/inner"}
    assert made | {"folder"} <= set(project.git("ls-files", "-z").split("\0"))
    assert ((project.root / "dos").read_bytes(), os.access(project.root / "tool", os.X_OK)) == (b"dos\r\n", True)
    assert not (project.root / "gone").exists()
    crew.assert_tidy()


@BOTH_WAYS
@pytest.mark.parametrize(
    "shell", ["git clean -fdxq", "git stash -uq", "git reset -q --hard", "git commit -q --amend -m Mine", "sleep 600 &"]
)
def test_a_workers_housekeeping_costs_no_state_and_no_history(project, crew, shell, jobs):
    start = project.git("rev-parse", "HEAD")
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": f"{shell}\ntouch T1.txt"}]})
    assert crew.run("--jobs", jobs, "--approve", "close")["stopped"] == "done"
    assert project.git("rev-parse", "HEAD~2") == start
    assert '"command":"plan"' in (project.home / "trace/shop/events.ndjson").read_text().replace(" ", "")
    crew.assert_tidy()


def test_a_check_that_cleans_ignored_files_costs_no_state(project, crew):
    project.plan(job("T1", checks=["rm -r .agents/kyro/.local"]))
    crew.run()
    assert crew.subjects() == ["Do T1 (T1)"]


def test_runs_still_exclude_each_other_after_a_worker_has_cleaned(project, crew):
    project.plan(job("T1"))
    waiting = {"shell": until(crew.folder / "go")}
    crew.script({"implementer T1": [{"shell": "git clean -fdxq; touch T1.txt"}], "checker T1": [waiting]})
    running = crew.start()
    wait_for(lambda: crew.briefs("checker T1"))
    second = crew.run(code=1)
    (crew.folder / "go").touch()
    assert (second["code"], running.wait()) == ("CHECKPOINT_CONFLICT", 0)


@BOTH_WAYS
def test_a_new_file_that_a_check_formats_is_still_the_work(project, crew, jobs):
    project.plan(job("T1", checks=["sed -i s/ugly/neat/ helper.py"]))
    crew.script({"implementer T1": [{"shell": "echo ugly > helper.py"}]})
    crew.run("--jobs", jobs)
    assert project.git("show", "HEAD:helper.py") == "neat"


def test_a_set_up_that_fails_does_not_replace_parked_work(project, crew):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": "echo half > half.txt; exit 75"}]})
    crew.run("--jobs", "2", code=1)
    crew.run("--jobs", "2", "--setup", "echo more >> README.md; false", code=1)
    crew.assert_tidy()
    crew.run("--jobs", "2")
    assert (project.git("show", "HEAD:half.txt"), project.git("show", "HEAD:README.md")) == ("half", "A shop.")


def test_the_hint_for_uncommitted_code_works_and_keeps_the_plan(project, crew):
    project.plan(job("T1"))
    project.write("mine.py", "x = 1\n")
    project.write("README.md", "Staged.\n")
    project.git("add", "README.md")
    subprocess.run(crew.run(code=1)["remedy"].partition("or: ")[2], shell=True, cwd=project.root, check=True)
    crew.run()
    assert crew.subjects() == ["Do T1 (T1)"]


@BOTH_WAYS
def test_a_question_that_is_opened_meanwhile_is_a_gate(project, crew, jobs):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": f"{until(crew.folder / 'go')}; touch T1.txt"}]})
    running = crew.start("--jobs", jobs)
    wait_for(lambda: crew.briefs("implementer T1"))
    project.ok("clarify", "--question", "Which currency?")
    (crew.folder / "go").touch()
    assert running.wait() == 0
    crew.assert_tidy()
    project.ok("clarify", "--question", "1", "--answer", "Euros.")
    crew.run("--jobs", jobs)
    assert crew.subjects() == ["Do T1 (T1)"]


@BOTH_WAYS
def test_a_strict_policy_is_satisfied(project, crew, jobs):
    project.policy(maker_checker={"requireSeparateChecker": True, "requireQa": True, "requireProof": True})
    project.plan(job("T1", risk="low"))
    assert crew.run("--jobs", jobs, "--approve", "close")["stopped"] == "done"
    assert (len(crew.briefs("checker T1")), len(crew.briefs("test-engineer"))) == (1, 1)


@BOTH_WAYS
def test_done_with_no_change_and_no_check_is_put_to_the_checker_as_that(project, crew, jobs):
    project.plan(task("T1"))
    crew.script({"implementer T1": [{"shell": ":"}]})
    assert crew.run("--jobs", jobs)["passed"][0]["proof"] == "claimed"
    assert "No file changed." in crew.briefs("checker T1")[0]


def test_a_worker_that_cleans_does_not_take_history_that_git_ignores(tmp_path):
    project = with_state_ignored(tmp_path / "project")
    crew = Crew(project, tmp_path / "crew")
    project.plan(job("T1"), sprints=("first", "second"))
    crew.run("--approve", "close")
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(job("T2"), slug="second")))
    crew.script({"implementer T2": [{"shell": "git clean -fdxq; touch T2.txt"}]})
    crew.run()
    crew.assert_tidy()


def test_an_edit_outside_the_workspace_is_reported_and_what_was_staged_there_stays(tmp_path):
    project = in_a_subfolder(tmp_path / "project")
    crew = Crew(project, tmp_path / "crew")
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": "touch T1.txt ../lib.txt; git commit -qm Mine"}]})
    [warning] = crew.run()["warnings"]
    assert warning.endswith("not committed: ../../apps/lib.txt")
    assert project.git("diff", "--cached", "--name-only") == "other.txt"


def test_a_task_that_is_unblocked_meanwhile_is_taken_up(project, crew):
    project.plan(job("T1"), job("T2"))
    stuck = {"say": {"status": "blocked", "summary": "No key."}}
    crew.script(
        {"implementer T1": [stuck], "implementer T2": [{"shell": f"{until(crew.folder / 'go')}; touch T2.txt"}]}
    )
    running = crew.start()
    wait_for(lambda: crew.briefs("implementer T2"))
    project.ok("unblock", "T1", "--reason", "The key is there.")
    (crew.folder / "go").touch()
    assert (running.wait(), crew.subjects()) == (0, ["Do T2 (T2)", "Do T1 (T1)"])
