"""The hooks that this repository ships as a Claude Code plugin, which other hosts' files are made from."""

import json

from kyro.assets import ASSETS
from kyro.domain.model import Json


def plugin_hooks(source: str) -> Json:
    """Return the groups of hooks by event. Each command says `--from source`, so that only one copy answers."""
    text = (ASSETS / "hooks" / "hooks.json").read_text(encoding="utf-8")
    hooks: Json = json.loads(text.replace("--from plugin", f"--from {source}"))["hooks"]
    return hooks
