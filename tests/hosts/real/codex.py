from tests.hosts.real.clients import Client


class Codex(Client):
    name = "codex"
