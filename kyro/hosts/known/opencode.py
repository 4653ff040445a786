"""OpenCode."""

from kyro.hosts.host import Host

HOST = Host(
    "opencode", "OpenCode", start="the skill kyro-forge", signs=(".opencode", "opencode.json"), needs=("standard",)
)
