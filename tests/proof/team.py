"""A teammate with a clone of their own, and ways to read what Kyro takes a task to have changed."""

from kyro.domain.sprint.tasks import find_task
from kyro.proof.changes import SprintFiles
from kyro.store.load import load_state
from kyro.store.workspace import Workspace
from tests.support import Project


class Teammate(Project):
    """Their clone is the project's `origin`."""

    def __init__(self, project, folder):
        super().__init__(folder / "teammate")
        self.git("clone", "-q", project.root, ".")
        project.git("remote", "add", "origin", self.root)
        project.git("fetch", "-q", "origin")

    def commits(self, name, content):
        self.write(name, content)
        self.commit(f"Change {name}")


def record(project, task_id, *more):
    """The files in the task's new evidence."""
    return project.ok("record-evidence", task_id, "--summary", "Made.", *more)["evidence"]["files_changed"]


def old_code(project, task_id, scope="shop"):
    """Each of the task's files as Kyro takes it to have been before the task."""
    workspace = Workspace(project.root)
    files = SprintFiles(workspace, load_state(workspace, scope))
    texts = files.texts(lambda: files.of_task(find_task(files.state, task_id)).own)
    return {path: texts.earlier_text(path) for path in texts.paths}


def clone(project, folder, *options):
    copy = Project(folder)
    copy.git("clone", "-q", *options, project.root.as_uri(), ".")
    return copy


def repository_at(folder, **files):
    inner = Project(folder)
    inner.git("init", "-q", "-b", "main")
    for name, content in files.items():
        inner.write(name, content)
    inner.commit()
    return inner
