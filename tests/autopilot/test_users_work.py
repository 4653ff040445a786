"""The user's work is never lost or taken, whenever they edit and whether or not the run was killed first."""

import json
import random
import sys
from pathlib import Path

import pytest

from tests.running import BOTH_WAYS, SETTLE_CONFLICTS, hook, job, until, wait_for, wait_until_workers_are_gone

pytestmark = pytest.mark.slow

MOMENTS = 24


def everywhere(project, text):
    return project.git("log", "--all", "--reflog", "--oneline", f"-S{text}")


@BOTH_WAYS
@pytest.mark.parametrize("file", ["README.md", "T1.txt"])
@pytest.mark.parametrize("during", ["a check", "a failing check", "a hook", "a hook that stages everything"])
def test_an_edit_outside_a_workers_turn_stops_the_run_and_stays(project, crew, jobs, file, during):
    once = (
        f"if test ${{PWD%/*}} = {project.root.parent} && mkdir {crew.folder}/once; then echo mine >> {file}; THEN; fi"
    )
    if "check" in during:
        project.plan(job("T1", checks=[once.replace("THEN", "false" if "failing" in during else ":")], risk="low"))
    else:
        project.plan(job("T1", risk="low"))
        hook(project, "pre-commit", once.replace("THEN", "git add -u" if "stages" in during else ":"))
    assert file in crew.run("--jobs", jobs, code=1)["message"]
    assert (project.root / file).read_text().endswith("mine\n")
    assert (crew.subjects(), project.task("T1")["verdict"]) == ([], None)
    assert project.git("show", "kyro/shop/1-T1:T1.txt") == "0"


def test_an_edit_that_counted_as_the_tasks_is_kept_even_if_the_next_round_undoes_it(project, crew):
    project.plan(job("T1"))
    crew.script(
        {"implementer T1": [{"shell": "echo mine >> README.md"}, {"shell": "git checkout README.md; touch T1.txt"}]}
    )
    crew.run()
    assert "+mine" in project.git("log", "--walk-reflogs", "--patch", "refs/kyro/work")


def test_conflict_markers_in_parked_work_still_have_to_be_settled(project, crew):
    project.plan(job("T1"))
    crew.script({"implementer T1": [{}, {"shell": "exit 75"}, {"shell": ":"}, {"shell": f"{SETTLE_CONFLICTS} T1.txt"}]})
    crew.run("--max-steps", "1", code=1)
    project.write("T1.txt", "mine\n")
    project.commit()
    assert crew.run(code=1)["stopped"] == "host"
    crew.run()
    assert project.git("show", "HEAD:T1.txt").split() == ["mine", "0"]


def test_a_tasks_new_file_never_replaces_one_that_git_ignores(project, crew):
    project.write(".gitignore", "notes\n")
    project.commit()
    project.write("notes", "mine\n")
    project.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": ": > .gitignore; touch T1.txt; echo theirs > notes"}]})
    assert "would replace files that git does not track: notes" in crew.run("--jobs", "2", code=1)["message"]
    assert ((project.root / "notes").read_text(), project.git("show", "kyro/shop/1-T1:notes")) == ("mine\n", "theirs")


@pytest.mark.parametrize("edit", ["delete", "move in", "chmod", "state"])
def test_after_a_kill_every_kind_of_edit_is_the_users(project, crew, tmp_path, edit):
    project.plan(job("T1"))
    (tmp_path / "old.txt").write_text("Written long ago.")
    crew.script({"implementer T1": [{"shell": f"touch half {crew.folder}/now; {until('never')}"}]})
    running = crew.start()
    wait_for((crew.folder / "now").exists)
    running.kill()
    running.wait()
    wait_until_workers_are_gone(project)
    if edit == "state":
        with project.editing() as state:
            state["title"] = "Mine"
        crew.run()
        assert project.state()["title"] == "Mine"
        return
    readme = project.root / "README.md"
    {
        "delete": readme.unlink,
        "move in": lambda: (tmp_path / "old.txt").rename(project.root / "old.txt"),
        "chmod": lambda: readme.chmod(0o755),
    }[edit]()
    before = project.git("status", "--porcelain")
    assert "does not start over uncommitted changes" in crew.run(code=1)["message"]
    assert project.git("status", "--porcelain") == before


@pytest.mark.parametrize("jobs", ["1", "3"])
@pytest.mark.parametrize("seed", range(3))
def test_both_rules_hold_when_edits_and_kills_are_interleaved_with_a_run(project, crew, jobs, seed):
    chance, names = random.Random(f"{seed} {jobs}"), ("T1", "T2", "T3")
    files = ("README.md", "T1.txt", "T2.txt", "new-{}.txt")
    events = {
        moment: {"file": chance.choice([*files, None]), "kill": chance.random() < 0.4}
        for moment in chance.sample(range(MOMENTS), 7)
    }
    (crew.folder / "events.json").write_text(json.dumps(events))
    moment = f"{sys.executable} {Path(__file__).with_name('interfering.py')} {crew.folder}"
    project.plan(*(job(name, checks=[f"{moment} check && grep -q made {name}.txt"]) for name in names))
    hook(project, "pre-commit", f"{moment} hook")
    work = {
        "shell": f"echo made >> $KYRO_TASK.txt; {SETTLE_CONFLICTS} $(grep -l ^==== *.*) $KYRO_TASK.txt; {moment} worker"
    }
    turns = {"implementer": work, "checker": {"shell": f"{moment} worker"}}
    crew.script({f"{role} {name}": [turn] * 20 for role, turn in turns.items() for name in names})

    for _ in range(30):
        running = crew.start("--jobs", jobs)
        (crew.folder / "pid").write_text(str(running.pid))
        if running.wait() == 0:
            break
        wait_for(lambda: not (project.root / ".git/index.lock").exists())
        if running.returncode == 1:
            # The run has stopped for the user's edits, or has refused to start over them.
            project.git("add", "-A", "--", ".", ":!.agents")
            project.git("commit", "--no-verify", "-qm", "Mine", "--", ".", ":!.agents", check=False)
        elif chance.random() < 0.5:
            after_the_kill(project, crew, chance.choice(files[:3]))

    assert running.returncode == 0
    edits = [json.loads(line) for line in (crew.folder / "edits").read_text().splitlines()]
    in_files = "".join(path.read_text() for path in project.root.glob("*.*") if path.is_file())
    in_tasks = project.git("log", "--patch", "--grep=Kyro-Task", "--", ".", ":!.agents")
    assert edits
    for text, during in edits:
        if jobs == "1" and during == "worker":
            assert text in in_files or everywhere(project, text), f"{text} is lost"
        else:
            assert text in in_files, f"{text} has left the tree"
            assert f"+{text}" not in in_tasks, f"{text} was taken"
    checked = [json.loads(line) for line in (crew.folder / "checked").read_text().splitlines()]
    commits = project.git("log", "--format=%H", "--grep=Kyro-Task").split()
    assert len(commits) == len(names)
    for commit in commits:
        held = [name for name in project.git("ls-tree", "--name-only", commit).split() if not name.startswith(".")]
        tree = {name: project.git("show", f"{commit}:{name}") for name in held}
        # A new file of the user's may have lain beside the work.
        assert any(
            tree == {name: text for name, text in seen.items() if name in tree or "new" not in name} for seen in checked
        )


def after_the_kill(project, crew, file):
    text = f"<mine {len((crew.folder / 'moments').read_text())} after the kill>"
    journal = project.home / ".local/run/journal.json"
    probe = crew.folder / "probe"
    wait_for(lambda: probe.touch() or probe.stat().st_mtime > journal.stat().st_mtime + 1)
    with (project.root / file).open("a") as stream:
        print(text, file=stream)
    with (crew.folder / "edits").open("a") as log:
        print(json.dumps([text, "no run"]), file=log)
