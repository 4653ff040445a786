"""Overlays: the tools and instructions that a team adds to an agent, kept apart so that `sync` keeps them."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import invalid
from kyro.domain.text import listing
from kyro.store.textfile import read_text, split_front_matter, yaml_fields
from kyro.store.workspace import Workspace

MAX_BYTES = 2**20
SHAPE = "begin it with the three lines `---`, `tools: WebFetch, WebSearch` and `---`, or with no front matter"


class Overlay(NamedTuple):
    tools: list[str]
    instructions: str


def load_overlays(workspace: Workspace, agents: Collection[str]) -> dict[str, Overlay]:
    overlays = {}
    for path in sorted((workspace.home / "overlays").glob("*.[mM][dD]")):
        agent, name = path.stem.lower().removeprefix("kyro-"), workspace.relative(path)
        if agent not in agents:
            raise invalid(f"{name} is named after no agent", f"name it after one of: {listing(agents)}")
        overlays[agent] = _parse(path, name)
    return overlays


def _parse(path: Path, name: str) -> Overlay:
    text = read_text(path, name, MAX_BYTES)
    front, body = split_front_matter(text) or ("", text)
    head = yaml_fields(front, name, SHAPE)
    if head.keys() - {"tools"}:
        raise invalid(f"the front matter of {name} can hold only `tools`", SHAPE)
    given = head.get("tools") or []
    tools = [str(tool).strip() for tool in (given if isinstance(given, list) else str(given).split(","))]
    if odd := [tool for tool in tools if not re.fullmatch(r"[\w./*-]+(\([^\n#]*\))?", tool) or ": " in tool]:
        raise invalid(f"{name} lists {odd[0]!r}, which is not a tool's name", SHAPE)
    return Overlay(tools, body.strip())
