import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.running import Crew
from tests.support import Project, repository

OF_HOSTS = ("CLAUDE", "ANTHROPIC", "COPILOT", "GITHUB_", "CODEX_", "OPENCODE", "GEMINI", "CURSOR_")
HOMES = ("HOME", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test sees the settings, credentials or agent session of the machine that it runs on."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\n\tname = Example Team\n\temail = team@example.invalid\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("KYRO_", "GIT_", "XDG_", *OF_HOSTS)):
                patch.delenv(name)
        for name in HOMES:
            patch.setenv(name, str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home of the test's own, for one that writes the user's settings or reads the log."""
    folder = tmp_path / "home"
    shutil.copytree(os.environ["HOME"], folder, ignore=lambda _, names: set(names) - {".gitconfig"})
    for name in HOMES:
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture(scope="session")
def set_up_once(tmp_path_factory, isolated_environment):
    return repository(tmp_path_factory.mktemp("template") / "project").root


@pytest.fixture
def project(tmp_path, set_up_once):
    """A repository with Kyro set up. Copying one is several times as quick as making one."""
    return Project(shutil.copytree(set_up_once, tmp_path / "project", symlinks=True))


@pytest.fixture
def crew(project, tmp_path):
    return Crew(project, tmp_path / "crew")
