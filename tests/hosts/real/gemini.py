from tests.hosts.real.clients import Client


class Gemini(Client):
    name = "gemini"
