"""After a squash merge, both sides hold work that their common ancestor lacks."""

import json

import pytest

from tests.following import diagnoses
from tests.support import Project, sprint_plan, task

pytestmark = pytest.mark.slow


def plan(project):
    project.plan(task("T1"), task("T2"), sprints=("first", "second", "third"))
    project.commit()


def finish(project, name):
    project.finish(name)
    project.commit()


def close(project, then=None):
    project.ok("close-sprint", "--yes")
    project.commit()
    if then:
        project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(slug=then)))
        project.commit()


def squash(project):
    project.git("switch", "-q", "main")
    project.git("merge", "--squash", "feature")
    project.commit("Squashed")
    project.git("switch", "-q", "feature")


def join(project, how):
    verb, checked_out, other = how.split()
    project.git("switch", "-q", checked_out)
    project.git(verb, other, check=False)
    return project.git("diff", "--name-only", "--diff-filter=U")


@pytest.fixture
def feature(project):
    plan(project)
    project.git("switch", "-qc", "feature")
    return project


MERGES = ["merge feature main", "merge main feature"]


@pytest.mark.parametrize("how", [*MERGES, "rebase main feature"])
@pytest.mark.parametrize("planned_on", ["main", "feature"])
def test_work_that_the_archive_holds_merges_with_a_branch_that_has_gone_on(project, planned_on, how):
    project.git("switch", "-qC", planned_on)
    plan(project)
    project.git("switch", "-qC", "feature")
    finish(project, "T1")
    squash(project)
    finish(project, "T2")
    close(project, then="second")
    finish(project, "T1")
    close(project, then="third")
    expected = project.state()
    assert not join(project, how)
    assert project.state() == expected


def test_a_branch_is_rebased_on_its_own_squashed_close(feature):
    feature.ok("record-evidence", "T1", "--summary", "Made.")
    feature.commit()
    feature.ok("review", "T1", "--verdict", "pass")
    finish(feature, "T2")
    close(feature, then="second")
    squash(feature)
    finish(feature, "T1")
    expected = feature.state()
    assert not join(feature, "rebase feature main")
    assert feature.state() == expected


@pytest.mark.parametrize("is_sent_back", [False, True])
def test_an_earlier_stage_of_an_archived_task_is_held(feature, is_sent_back):
    feature.ok("record-evidence", "T1", "--summary", "First try.")
    feature.commit()
    squash(feature)
    if is_sent_back:
        feature.ok("review", "T1", "--verdict", "fail", "--finding", "critical:Wrong.")
        feature.finish("T1")
    else:
        feature.ok("review", "T1", "--verdict", "pass")
    feature.finish("T2")
    close(feature)
    assert not join(feature, "merge main feature")
    assert (feature.state()["debt"], diagnoses(feature)) == ([], [])


@pytest.fixture
def closed(feature):
    """T1 is squash-merged, the feature branch has closed the sprint, and main is checked out."""
    finish(feature, "T1")
    squash(feature)
    feature.finish("T2")
    close(feature)
    feature.git("switch", "-q", "main")
    return feature


MORE_WORK = {
    "another task": (lambda p: p.finish("T2"), ["Do T2"]),
    "new evidence": (lambda p: p.ok("record-evidence", "T1", "--summary", "Again."), ["Do T1"]),
    "a failed review": (lambda p: p.ok("review", "T1", "--verdict", "fail", "--finding", "critical:No."), ["Do T1"]),
    "a new definition": (lambda p: p.amend(tasks=[{"id": "T2", "checks": ["true"]}]), ["Do T2"]),
    "a new task": (lambda p: p.ok("add-emergent", "--title", "More", "--acceptance", "Works."), ["More"]),
    "a disposition": (lambda p: p.ok("record-evidence", "T2", "--disposition=cancelled", "--reason=No."), ["Do T2"]),
}


@pytest.mark.parametrize(("what", "how"), list(zip(MORE_WORK, MERGES * 3, strict=True)))
def test_only_work_that_the_archive_lacks_becomes_debt(closed, what, how):
    work, titles = MORE_WORK[what]
    work(closed)
    closed.commit()
    assert join(closed, how)
    closed.ok("resolve", "--keep", "ours")
    assert [item["title"].split(" (")[0] for item in closed.state()["debt"]] == titles


def test_resolve_needs_no_choice_where_there_is_no_driver(closed):
    closed.git("config", "--remove-section", "merge.kyro")
    assert join(closed, "merge main feature")
    assert closed.ok("resolve")["conflicts"] == []
    assert closed.state()["debt"] == []


def test_the_archive_is_found_in_a_commit_that_was_only_fetched(closed, tmp_path):
    closed.git("clone", "-q", "--single-branch", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.ok("init")
    clone.git("pull", "--no-rebase", "--no-edit", closed.root, "feature")
    assert (clone.route()[0], clone.state()["debt"]) == ("plan_sprint", [])


def test_the_archive_of_another_close_does_not_count(closed):
    finish(closed, "T2")
    closed.git("switch", "-qc", "unmerged")
    close(closed)
    assert join(closed, "merge main feature")
