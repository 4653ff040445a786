"""Seeded mixes of edits, commits, merges, rebases and stashes, with two tasks open and a teammate at work."""

import random
from collections import defaultdict

import pytest

from tests.proof.team import old_code, record
from tests.support import task

pytestmark = pytest.mark.slow

STEPS = 30
TASKS = ("T1", "T2")
# Each writer adds lines under a heading of its own, far enough from the others for git to merge them.
SHARED = "".join(f"[{name}]\n" + "".join(f"{name} gap {n}\n" for n in range(4)) for name in ("mate", *TASKS))


class Team:
    """`lines` holds what each task wrote in each file, which is what Kyro must find."""

    def __init__(self, project, teammate, seed):
        self.project, self.teammate, self.random = project, teammate, random.Random(seed)
        self.lines = {name: defaultdict(list) for name in TASKS}
        self.serial = 0
        teammate.commits("shared.txt", SHARED)
        project.git("pull", "origin", "main")
        project.write("earlier.txt", "Uncommitted before the sprint.\n")
        project.plan(*(task(name, files_to_touch=[f"{name}/"]) for name in TASKS))
        project.git("add", ".agents")
        project.git("commit", "-m", "Plan")

    def add_line(self, clone, who, name):
        self.serial += 1
        file, line = clone.root / name, f"{who} wrote {self.serial}\n"
        text = file.read_text() if file.exists() else f"[{who}]\n"
        clone.write(name, text.replace(f"[{who}]\n", f"[{who}]\n{line}"))
        if who in TASKS:
            self.lines[who][name] += [line] if text != f"[{who}]\n" else [f"[{who}]\n", line]

    def edit_planned(self):
        who = self.random.choice(TASKS)
        self.add_line(self.project, who, f"{who}/{self.random.randrange(3)}.txt")

    def edit_unplanned(self):
        """Such a file is the work of whichever task is recorded next, so only git may act in between."""
        who = self.random.choice(TASKS)
        self.add_line(self.project, who, self.random.choice(["shared.txt", f"{who}-extra.txt"]))
        for _ in range(self.random.randrange(3)):
            self.random.choice([self.commit, self.merge, self.rebase, self.stash_around_a_pull, self.visit])()
        self.record(who)

    def record(self, who=None):
        who = who or self.random.choice(TASKS)
        expected = {}
        for name, lines in self.lines[who].items():
            now = (self.project.root / name).read_text().splitlines(keepends=True)
            expected[name] = "".join(line for line in now if line not in lines)
        assert old_code(self.project, who) == expected
        assert record(self.project, who) == sorted(expected)

    def commit(self):
        self.project.commit()

    def amend(self):
        self.project.git("add", "-A")
        self.project.git("commit", "--amend", "--allow-empty", "--no-edit")

    def teammate_works(self):
        self.add_line(self.teammate, "mate", self.random.choice(["shared.txt", "mate-1.txt", "mate-2.txt"]))
        self.teammate.commit()

    def pull(self, how):
        self.teammate_works()
        self.project.git("pull", how, "--autostash", "--no-edit", "origin", "main")

    def merge(self):
        self.pull("--no-rebase")

    def rebase(self):
        self.pull("--rebase")

    def stash_around_a_pull(self):
        self.project.write("scratch.txt", "")
        self.project.git("stash", "-u")
        self.pull(self.random.choice(["--rebase", "--no-rebase"]))
        self.project.git("stash", "pop")
        (self.project.root / "scratch.txt").unlink()

    def visit(self):
        self.commit()
        self.teammate_works()
        self.project.git("fetch", "origin")
        self.project.git("switch", "--detach", "origin/main")
        self.project.git("switch", "main")

    def teammate_takes_ours(self):
        """The next pull is then a fast-forward."""
        self.commit()
        self.teammate.git("pull", "--no-rebase", "--no-edit", self.project.root, "main")
        self.merge()

    def commit_and_amend(self):
        self.commit()
        self.edit_planned()
        self.amend()


@pytest.mark.parametrize("seed", range(8))
def test_each_tasks_change_is_exactly_what_was_done_for_it(project, teammate, seed):
    team = Team(project, teammate, seed)
    moves = [team.edit_planned, team.edit_planned, team.edit_unplanned, team.edit_unplanned, team.record, team.commit]
    moves += [team.merge, team.rebase, team.stash_around_a_pull, team.visit, team.teammate_takes_ours]
    for _ in range(STEPS):
        team.random.choice([*moves, team.commit_and_amend])()
    for name in TASKS:
        team.record(name)
