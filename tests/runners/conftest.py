import pytest

from tests.runners.samples import PACKAGES
from tests.support import Project


@pytest.fixture
def set_up(tmp_path):
    """Make a repository of these files, in which `kyro init --yes` is all the setting up."""

    def make(files):
        project = Project(tmp_path / "project")
        project.git("init", "-q", "-b", "main")
        for name, content in {".gitignore": "node_modules\ntarget\nCargo.lock\ndist\n", **files}.items():
            project.write(name, content)
        if "package.json" in files:
            (project.root / "node_modules").mkdir()
            for package in PACKAGES.iterdir():
                (project.root / "node_modules" / package.name).symlink_to(package)
        project.ok("init", "--yes")
        project.commit()
        return project

    return make
