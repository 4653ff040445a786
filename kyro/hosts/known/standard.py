"""Any agent that reads AGENTS.md and the skills in .agents/skills."""

from kyro.hosts.host import Host
from kyro.hosts.layouts import command_as_skill

HOST = Host(
    "standard",
    "an agent that reads AGENTS.md",
    start="the skill kyro-forge",
    signs=("AGENTS.md",),
    command=command_as_skill,
    instructions="AGENTS.md",
)
