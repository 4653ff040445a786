import pytest

from tests.support import Project


def closed(project):
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.ok("verify")
    return project.state()["ledger"][0]


@pytest.mark.parametrize("branch", ["main", None])
def test_a_sprint_records_its_branch_and_commits_also_on_a_detached_head(project, branch):
    if branch is None:
        project.git("switch", "--detach")
    start = project.git("rev-parse", "HEAD")
    project.plan()
    assert project.state()["activeSprint"]["git"] == {"branch": branch, "startCommit": start}
    project.commit()
    end = project.git("rev-parse", "HEAD")
    assert closed(project)["git"] == {"branch": branch, "startCommit": start, "endCommit": end, "dirty": False}
    assert (project.git("rev-parse", "HEAD"), project.git("diff", "--cached")) == (end, "")


def test_before_the_first_commit_a_sprint_records_only_its_branch(tmp_path):
    project = Project(tmp_path)
    project.git("init", "-b", "trunk")
    project.ok("init")
    project.plan()
    project.write("shop.py", "")
    assert closed(project)["git"] == {"branch": "trunk", "startCommit": None, "endCommit": None, "dirty": True}


def test_outside_git_a_sprint_records_nothing_of_git(tmp_path):
    project = Project(tmp_path)
    project.ok("init")
    project.plan()
    assert "git" not in project.state()["activeSprint"]
    assert "git" not in closed(project)
