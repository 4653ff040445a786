"""The prompts as each host wants them. The sources are written as a Claude Code plugin."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from kyro.assets import ASSETS
from kyro.hosts.overlays import Overlay

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
SKILLS = ".agents/skills/kyro-"
FrontMatter = dict[str, str]


@cache
def agent_names() -> list[str]:
    return [path.stem for path in _sources("agents/*.md")]


def prompt_files(hosts: Collection[str], overlays: dict[str, Overlay]) -> dict[str, str]:
    """Return the text of each prompt file that these hosts need, by its path in the workspace."""
    if not hosts:
        return {}
    # Copilot loads .claude/agents too. Other hosts have no such folder, so their agent reads the roles as files.
    agents = ".claude/agents/kyro-" if {"claude", "copilot"} & set(hosts) else f"{SKILLS}sprint-forge/agents/"
    files = dict(_skills()) | dict(_agents(agents, overlays))
    if "claude" in hosts:
        files |= {f".claude/commands/kyro/{path.name}": _read(path) for path in _sources("commands/*.md")}
    if {"copilot", "standard"} & set(hosts):
        files |= dict(_commands_as_skills())
    return {name: _localised(text, agents, slash_commands="claude" in hosts) for name, text in files.items()}


def _sources(pattern: str) -> list[Path]:
    return sorted(ASSETS.glob(pattern))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _split(path: Path) -> tuple[FrontMatter, str]:
    _, head, body = _read(path).split("---\n", 2)
    return dict(line.split(": ", 1) for line in head.splitlines()), body


def _join(head: FrontMatter, body: str) -> str:
    return "".join(["---\n", *(f"{key}: {value}\n" for key, value in head.items()), "---\n", body])


def _skills() -> Iterator[tuple[str, str]]:
    for path in _sources("skills/**/*.md"):
        name = SKILLS + path.relative_to(ASSETS / "skills").as_posix()
        if path.name == "SKILL.md":
            head, body = _split(path)
            yield name, _join(head | {"name": f"kyro-{head['name']}"}, body)
        else:
            yield name, _read(path)


def _agents(prefix: str, overlays: dict[str, Overlay]) -> Iterator[tuple[str, str]]:
    for path in _sources("agents/*.md"):
        head, body = _split(path)
        head["name"] = f"kyro-{path.stem}"
        if overlay := overlays.get(path.stem):
            head["tools"] = ", ".join(dict.fromkeys([*head["tools"].split(", "), *overlay.tools]))
            body += f"\n{overlay.instructions}\n" if overlay.instructions else ""
        yield f"{prefix}{path.name}", _join(head, body)


def _commands_as_skills() -> Iterator[tuple[str, str]]:
    """Turn slash commands into skills. Headless Copilot neither fills in $ARGUMENTS nor loads a hidden skill."""
    for path in _sources("commands/*.md"):
        head, body = _split(path)
        body = body.replace("Request: $ARGUMENTS", "The request is in the user's message.").replace("/kyro:", "/kyro-")
        yield (
            f"{SKILLS}{path.stem}/SKILL.md",
            _join({"name": f"kyro-{path.stem}", "description": head["description"]}, body),
        )


def _localised(text: str, agents: str, *, slash_commands: bool) -> str:
    text = text.replace(f"{PLUGIN_ROOT}/agents/", agents).replace(f"{PLUGIN_ROOT}/skills/", SKILLS)
    text = re.sub(rf"`({'|'.join(agent_names())})`", r"`kyro-\1`", text)
    return text if slash_commands else text.replace("/kyro:", "/kyro-")
