import json
import random

import pytest

from tests.following import diagnoses, follow_to_the_end
from tests.support import Project, find, repository, sprint_plan, task

ADR = ("--context=c", "--decision=d", "--consequence=c", "--alternative=a")
SCENARIO = ("scenario", "add", "--requirement=R1", "--given=g", "--then=t")


class Branches:
    """`with branches.on("name"):` commits what happens inside on a branch that starts from the planned sprint."""

    def __init__(self, project):
        self.project = project

    def on(self, name):
        self.project.git("switch", "-q", *([name] if name == "main" else ["-c", name, "start"]))
        return self

    def __enter__(self):
        return self.project

    def __exit__(self, *details):
        self.project.commit()

    def merge(self):
        """What git and the driver said while merging `side` into main."""
        return self.project.git("merge", "side", check=False)

    def conflicted(self):
        return self.project.git("diff", "--name-only", "--diff-filter=U").split()


@pytest.fixture
def branches(project):
    project.plan(task("T1"), task("T2"), task("T3", depends_on=["T1"]), sprints=("first", "second"))
    project.ok("debt", "add", "--title", "Old", "--priority", "low")
    project.commit()
    project.git("tag", "start")
    return Branches(project)


def mint(project, who):
    """One of each kind of record, all linked to each other."""
    debt = project.ok("debt", "add", "--title", who)["id"]
    rule = project.ok("rule", "add", "--rule", who, "--global")["id"]
    scenario = project.ok(*SCENARIO, "--when", who)["id"]
    first = project.ok("add-emergent", "--title", who, "--acceptance=Works.", "--scenario", scenario)["id"]
    second = project.ok("add-emergent", "--title", f"{who} next", "--acceptance=Works.", "--depends-on", first)["id"]
    project.finish(first)
    project.finish(second)
    project.ok("adr", "add", "--title", who, *ADR, "--task", first, "--debt", debt, "--rule", rule)
    project.ok("check", "add", "--run", f"echo {who}", "--on", "commit")


def assert_whole(project, who):
    state = project.state()
    [adr] = [adr for adr in state["adrs"] if adr["title"] == who]
    first = find(state, adr["links"]["tasks"][0])
    [second] = [t for t in state["activeSprint"]["emergentTasks"] if t["title"] == f"{who} next"]
    assert (first["title"], second["depends_on"], second["verdict"]["result"]) == (who, [first["id"]], "pass")
    assert [s["when"] for s in state["spec"]["scenarios"] if s["id"] in first["scenario_refs"]] == [who]
    assert [item["title"] for item in state["debt"] if item["id"] in adr["links"]["debt"]] == [who]
    assert [rule["rule"] for rule in state["conventions"] if rule["id"] in adr["links"]["conventions"]] == [who]
    assert f"echo {who}" in project.text("check", "list")


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick", "no driver"])
def test_ids_minted_on_both_sides_are_renumbered_with_every_reference(branches, project, how):
    for branch, who, name in (("side", "Bea", "T1"), ("main", "Ann", "T2")):
        with branches.on(branch):
            mint(project, who)
            project.finish(name)
    if how == "no driver":
        project.git("config", "--remove-section", "merge.kyro")
        assert "kyro init" in project.text("doctor")
        branches.merge()
        assert project.refused("INVALID_JSON", "status")["remedy"] == "kyro resolve"
        said = project.text("resolve")
        assert branches.conflicted(), "resolve must not stage"
        project.ok("init")
    else:
        said = project.git(how, "side")
    assert "debt debt-2 is now debt-3" in said
    assert_whole(project, "Ann")
    assert_whole(project, "Bea")
    assert (project.ok("status")["taskSummary"]["verified"], project.route()) == (6, ("execute_task", "T3"))
    assert project.text("trace").count("add-emergent") == 4
    assert diagnoses(project) == []


def test_later_commits_of_a_rebase_reach_the_renumbered_record_and_not_its_namesake(branches, project):
    with branches.on("main"):
        project.ok("debt", "add", "--title", "Ann")
    with branches.on("side"):
        for words in (
            ("add", "--title", "Bea"),
            ("escalate", "debt-2", "--priority=high"),
            ("add", "--title", "More"),
            ("resolve", "debt-2"),
        ):
            project.ok("debt", *words)
            project.commit()
    project.git("rebase", "main")
    debt = [(item["title"], item["priority"], item["status"]) for item in project.state()["debt"][1:]]
    assert debt == [("Ann", "medium", "open"), ("Bea", "high", "resolved"), ("More", "medium", "open")]


def test_a_pass_does_not_land_on_a_definition_that_it_did_not_see(branches, project):
    with branches.on("side"):
        for name in ("T1", "T2", "T3"):
            project.finish(name)
    with branches.on("main"):
        project.amend(tasks=[{"id": "T1", "description": "Another way."}, {"id": "T2", "title": "Only a title"}])
    assert "T1 is pending again" in branches.merge()
    assert [row["standing"] for row in project.ok("status", "full")["tasks"]] == ["pending", "passed", "pending"]


def test_a_pass_that_falls_to_an_edit_on_one_side_is_named(branches, project):
    with branches.on("main"):
        project.finish("T1")
    project.git("tag", "-f", "start")
    with branches.on("side"), project.editing() as state:
        find(state, "T1")["evidence"]["summary"] = "Reworded."
    with branches.on("main"):
        project.ok("debt", "add", "--title", "Later")
    (note,) = [line for line in branches.merge().splitlines() if "what was reviewed" in line]
    assert note.startswith("kyro: on their side")
    assert note.endswith(": T1")


def test_a_pass_does_not_land_on_evidence_that_it_did_not_see(branches, project):
    with branches.on("main"):
        project.ok("record-evidence", "T1", "--summary", "First.")
    project.git("tag", "-f", "start")
    with branches.on("side"):
        project.ok("review", "T1", "--verdict", "pass")
    with branches.on("main"):
        project.ok("record-evidence", "T1", "--summary", "Second.")
    branches.merge()
    merged = project.task("T1")
    assert (merged["evidence"]["summary"], merged["verdict"], len(merged["pastVerdicts"])) == ("Second.", None, 1)


def test_a_real_disagreement_is_explained_settled_one_by_one_and_kept_on_record(branches, project):
    for branch, priority in (("side", "critical"), ("main", "high")):
        with branches.on(branch):
            project.ok("debt", "escalate", "debt-1", "--priority", priority)
            project.ok("record-evidence", "T1", "--summary", f"Made on {branch}.")
            project.ok("debt", "add", "--title", branch)
    said = branches.merge()
    for line in (
        "task T1 was worked on by both sides",
        '"Made on side." by maker',
        "debt-1 priority was changed two ways",
    ):
        assert line in said
    assert len(project.refused("MERGE_CONFLICT", "resolve")) == 3
    answer = project.ok("resolve", "--keep", "theirs", "--except", "1")
    assert project.task("T1")["evidence"]["summary"] == "Made on main."
    assert [item["priority"] for item in project.state()["debt"]] == ["critical", "medium", "medium"]
    assert "Made on side." in (project.root / answer["setAside"][0]).read_text()
    project.ok("debt", "resolve", "debt-1")
    assert project.ok("resolve", "--keep", "ours")["files"] == []


def close(project):
    for name in ("T1", "T2", "T3"):
        project.finish(name)
    return project.ok("close-sprint", "--summary", project.git("branch", "--show-current"), "--yes")


def test_a_close_merges_with_records_added_elsewhere_and_keeps_the_ids_that_its_archive_cites(branches, project):
    with branches.on("side"):
        project.ok("debt", "add", "--title", "Cited")
        close(project)
        project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(slug="second")))
    with branches.on("main"):
        project.ok("debt", "add", "--title", "Ann")
        project.ok("handoff", "--note", "Mine.")
    branches.merge()
    assert {item["id"]: item["title"] for item in project.state()["debt"]}["debt-2"] == "Cited"
    assert [entry["state"] for entry in project.state()["roadmap"]["sprints"]] == ["closed", "active"]
    assert diagnoses(project) == []


@pytest.mark.parametrize("keep", ["ours", "theirs"])
def test_work_in_a_sprint_that_the_other_side_closed_becomes_debt(branches, project, keep):
    with branches.on("side"):
        close(project)
    with branches.on("main"):
        project.ok("add-emergent", "--title", "Refunds", "--acceptance", "They work.")
    assert "ours worked in sprint 1 (first), and theirs closed sprint 1" in branches.merge()
    project.ok("resolve", "--keep", keep)
    assert project.state()["debt"][-1]["title"] == "Refunds (E1 of sprint 1, pending)"
    assert (project.route()[0], diagnoses(project)) == ("plan_sprint", [])


@pytest.mark.parametrize(("keep", "kept", "lost"), [("ours", "main", "side"), ("theirs", "side", "main")])
def test_of_two_closes_one_archive_stands_whole_and_the_other_is_set_aside(branches, project, keep, kept, lost):
    for branch in ("side", "main"):
        with branches.on(branch):
            close(project)
    branches.merge()
    set_aside = project.ok("resolve", "--keep", keep)["setAside"]
    assert project.state()["previousSprint"]["summary"] == kept
    assert any(f"\n{lost}\n" in (project.root / name).read_text() for name in set_aside)
    assert diagnoses(project) == []


def test_sprints_added_on_both_sides_get_their_own_numbers_and_keep_their_debt(branches, project):
    for branch in ("side", "main"):
        with branches.on(branch):
            project.amend("--roadmap", add=[{"slug": branch, "title": branch}])
            project.ok("debt", "add", "--title", branch, "--target", "3")
    branches.merge()
    numbers = {entry["slug"]: entry["n"] for entry in project.state()["roadmap"]["sprints"]}
    assert {item["title"]: item["targetSprint"] for item in project.state()["debt"][1:]} == {"main": 3, "side": 4}
    assert (numbers["main"], numbers["side"]) == (3, 4)


def test_one_plan_applied_on_both_sides_merges_and_two_plans_conflict(project):
    project.git("tag", "start")
    branches = Branches(project)
    for branch, name in (("side", "T1"), ("main", "T2")):
        with branches.on(branch):
            project.plan(task("T1"), task("T2"))
            project.finish(name)
    branches.merge()
    assert project.route() == ("qa_or_close", None)
    with branches.on("other"):
        project.plan(task("T9"))
    project.git("merge", "main", check=False)
    project.ok("resolve", "--keep", "theirs")
    assert "Do T9" in project.state()["debt"][0]["title"]


def test_markers_that_were_committed_can_still_be_resolved(branches, project):
    project.git("config", "--remove-section", "merge.kyro")
    project.git("config", "merge.conflictStyle", "diff3")
    for branch in ("side", "main"):
        with branches.on(branch):
            project.ok("debt", "add", "--title", branch)
    branches.merge()
    project.commit()
    project.ok("resolve")
    assert [item["title"] for item in project.state()["debt"]] == ["Old", "main", "side"]


def test_repeated_ids_from_a_text_merge_are_found_and_mended(branches, project):
    project.ok("rule", "add", "--rule", "Mine.")
    with project.editing() as state:
        state["debt"].append({**state["debt"][0], "title": "Twin"})
    rules = [{"id": "process-1", "rule": text, "tags": ["process"], "addedSprint": 1} for text in ("One.", "Two.")]
    project.write(".agents/kyro/project.json", json.dumps({"schemaVersion": 4, "conventions": rules}))
    assert len(diagnoses(project)) == 2
    project.ok("repair", "--yes")
    assert diagnoses(project) == []
    assert len({rule["id"] for rule in project.ok("rule", "list")["rules"]}) == 3


def test_archives_are_marked_as_generated(project):
    assert project.git("check-attr", "linguist-generated", ".agents/kyro/scopes/a/archive/s.json").endswith("set")


class Teammate(Project):
    """Changes only what is its own, which it knows by title, since ids may change under it."""

    def change(self, dice, mark):
        state = self.state()
        sprint = state["activeSprint"]
        own = [t for t in sprint["phases"][0]["tasks"] + sprint["emergentTasks"] if self.root.name in t["title"]]
        debts = [item for item in state["debt"] if self.root.name in item["title"] and item["status"] == "open"]
        passed = {t["id"] for t in own if t["verdict"]}
        ready = [t for t in own if t["id"] not in passed and passed.issuperset(t["depends_on"])]
        match dice.choice(["debt", "debt", "rule", "adr", "scenario", "emergent", "emergent", "finish", "resolve"]):
            case "finish" if ready:
                self.finish(dice.choice(ready)["id"], "--notes", mark)
            case "resolve" if debts:
                item = dice.choice(debts)
                self.ok("debt", "resolve", item["id"], "--note", f"{mark} {item['title'].upper()}")
            case "rule":
                self.ok("rule", "add", "--rule", mark, *dice.choice([[], ["--global"]]))
            case "adr":
                self.ok("adr", "add", "--title", mark, *ADR)
            case "scenario":
                self.ok(*SCENARIO, "--when", mark)
            case "emergent":
                after = dice.choice(own)
                self.ok(
                    "add-emergent", "--title", mark, "--acceptance", after["title"].upper(), "--depends-on", after["id"]
                )
            case _:
                self.ok("debt", "add", "--title", mark)
        self.commit()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_clones_that_change_different_things_merge_in_any_order_and_lose_nothing(tmp_path, seed):
    dice = random.Random(seed)
    names = ["ann", "bea", "cal", "dev"][: 2 + seed % 3]
    origin = repository(tmp_path / "origin")
    origin.plan(*(task(f"T{n}", title=name) for n, name in enumerate(names, 1)))
    origin.commit()
    for name in names:
        origin.git("clone", "-q", ".", tmp_path / name)
    team = [Teammate(tmp_path / name) for name in names]
    marks = []
    for clone in team:
        clone.ok("init")
    for step in range(36):
        clone, other = dice.sample(team, 2)
        if dice.random() < 0.3:
            clone.git("pull", "--no-rebase", "--no-edit", other.root, "main")
        else:
            marks.append(f"{clone.root.name}-{step}-")
            clone.change(dice, marks[-1])
    last = dice.choice(team)
    for other in dice.sample(team, len(team)):
        last.git("pull", "--no-rebase", "--no-edit", other.root, "main")

    state, text = last.state(), last.sprint_file().read_text()
    assert [mark for mark in marks if text.count(mark) != 1] == []
    assert all(item["title"].upper() in item["note"] for item in state["debt"] if item["status"] == "resolved")
    for emergent in state["activeSprint"]["emergentTasks"]:
        assert [find(state, emergent["depends_on"][0])["title"].upper()] == emergent["acceptance_criteria"]
        assert bool(emergent["evidence"]) == bool(emergent["verdict"])
    assert diagnoses(last) == []
    follow_to_the_end(last)
