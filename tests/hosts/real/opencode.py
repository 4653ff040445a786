from tests.hosts.real.clients import Client


class OpenCode(Client):
    name = "opencode"
