"""Codex."""

from kyro.hosts.host import Host

HOST = Host("codex", "Codex", start="the skill kyro-forge", signs=(".codex",), needs=("standard",))
