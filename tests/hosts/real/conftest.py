import socket

import pytest

from tests.hosts.real.clients import Claude, Copilot
from tests.hosts.real.codex import Codex
from tests.hosts.real.gemini import Gemini
from tests.hosts.real.opencode import OpenCode


def _client(kind, project, tmp_path):
    if not kind.program.exists():
        pytest.skip(f"{kind.name} is not in .hosts/; `make test-hosts` installs it, on Linux with npm")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("the clients run only in a network namespace that has just loopback; see `make test-hosts`")
    (tmp_path / "home").mkdir()
    return kind(project, tmp_path / "home")


def installed(kind, project, tmp_path):
    """A client in a repository that has Kyro installed for it."""
    client = _client(kind, project, tmp_path)
    project.ok("init", "--agent", client.name)
    project.commit()
    return client


@pytest.fixture(params=[Claude, Copilot, Codex, OpenCode, Gemini], ids=lambda kind: kind.name)
def any_host(request, project, tmp_path):
    return installed(request.param, project, tmp_path)


@pytest.fixture(params=[Claude, Copilot], ids=lambda kind: kind.name)
def host(request, project, tmp_path):
    """The two clients that read the same files."""
    return installed(request.param, project, tmp_path)


@pytest.fixture
def claude(project, tmp_path):
    return _client(Claude, project, tmp_path)
