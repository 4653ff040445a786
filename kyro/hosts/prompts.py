"""The prompts as each host wants them. The sources are written as a Claude Code plugin."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from kyro.assets import ASSETS
from kyro.hosts.host import Prompt
from kyro.hosts.known import HOSTS
from kyro.hosts.layouts import CLAUDE_AGENTS, SKILLS, claude_agent, markdown
from kyro.hosts.overlays import Overlay

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
ROLES_IN_THE_SKILL = f"{SKILLS}sprint-forge/agents/"


@cache
def agent_names() -> list[str]:
    return [path.stem for path in _sources("agents/*.md")]


def prompt_files(names: Collection[str], overlays: dict[str, Overlay]) -> dict[str, str]:
    """Return the text of each prompt file that these hosts need, by its path in the workspace."""
    hosts = [HOSTS[name] for name in names]
    if not hosts:
        return {}
    # The prompts tell the agent to read a role's file, so the roles are always there as Markdown.
    roles = CLAUDE_AGENTS if any(host.agent is claude_agent for host in hosts) else ROLES_IN_THE_SKILL

    def localised(text: str) -> str:
        text = text.replace(f"{PLUGIN_ROOT}/agents/", roles).replace(f"{PLUGIN_ROOT}/skills/", SKILLS)
        text = re.sub(rf"`({'|'.join(agent_names())})`", r"`kyro-\1`", text)
        return text if "claude" in names else text.replace("/kyro:", "/kyro-")

    agents = [_agent(_prompt(path, localised(_read(path))), overlays) for path in _sources("agents/*.md")]
    commands = [_prompt(path, localised(_read(path))) for path in _sources("commands/*.md")]
    files = {name: localised(text) for name, text in _skills()}
    files |= {f"{roles}{agent.name}.md": markdown(agent.head, agent.body) for agent in agents}
    for host in hosts:
        files |= dict(map(host.agent, agents)) if host.agent else {}
        files |= dict(map(host.command, commands)) if host.command else {}
    return files


def _sources(pattern: str) -> list[Path]:
    return sorted(ASSETS.glob(pattern))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _prompt(path: Path, text: str) -> Prompt:
    _, head, body = text.split("---\n", 2)
    return Prompt(path.stem, dict(line.split(": ", 1) for line in head.splitlines()), body)


def _skills() -> Iterator[tuple[str, str]]:
    for path in _sources("skills/**/*.md"):
        name = SKILLS + path.relative_to(ASSETS / "skills").as_posix()
        if path.name == "SKILL.md":
            _, head, body = _prompt(path, _read(path))
            yield name, markdown(head | {"name": f"kyro-{head['name']}"}, body)
        else:
            yield name, _read(path)


def _agent(agent: Prompt, overlays: dict[str, Overlay]) -> Prompt:
    head, body = agent.head | {"name": f"kyro-{agent.name}"}, agent.body
    if overlay := overlays.get(agent.name):
        head["tools"] = ", ".join(dict.fromkeys([*head["tools"].split(", "), *overlay.tools]))
        body += f"\n{overlay.instructions}\n" if overlay.instructions else ""
    return Prompt(agent.name, head, body)
