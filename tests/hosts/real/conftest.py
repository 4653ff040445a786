import socket

import pytest

from tests.hosts.real.clients import Claude, Copilot


def _client(kind, project, tmp_path):
    if not kind.program.exists():
        pytest.skip(f"{kind.name} is not in .hosts/; `make test-hosts` installs it, on Linux with npm")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("the clients run only in a network namespace that has just loopback; see `make test-hosts`")
    (tmp_path / "home").mkdir()
    return kind(project, tmp_path / "home")


@pytest.fixture(params=[Claude, Copilot], ids=lambda kind: kind.name)
def host(request, project, tmp_path):
    """A client in a repository that has Kyro installed for it."""
    client = _client(request.param, project, tmp_path)
    project.ok("init", "--agent", client.name)
    project.commit()
    return client


@pytest.fixture
def claude(project, tmp_path):
    return _client(Claude, project, tmp_path)
