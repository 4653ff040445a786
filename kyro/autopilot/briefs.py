"""What a worker reads: its role, as the host's own agent has it; its step; and the shape of its answer."""

import json
import re

from kyro.assets import ASSETS
from kyro.domain.model import Json
from kyro.hosts.overlays import load_overlays
from kyro.hosts.prompts import agent_names
from kyro.store.workspace import Workspace

MAX_DIFF_CHARACTERS = 60_000
UNATTENDED = (
    "You are working unattended, and nobody can answer a question. Kyro records your result; run no kyro verb that "
    "writes. Kyro also runs the checks, so if you have no shell or a command is denied, do without it. "
    "End with one JSON object, and nothing after it. It replaces any other format given above:"
)


def compose(workspace: Workspace, role: str, parts: dict[str, str], example: Json) -> str:
    sections = {"Your role": _role(workspace, role), **parts, "Your answer": f"{UNATTENDED}\n\n{json.dumps(example)}"}
    return "\n\n".join(f"# {heading}\n\n{text.strip()}" for heading, text in sections.items() if text.strip()) + "\n"


def _body(name: str) -> str:
    text = (ASSETS / name).read_text(encoding="utf-8")
    return text.split("---\n", 2)[2] if text.startswith("---\n") else text


def _role(workspace: Workspace, role: str) -> str:
    # The last paragraph is about talking to a user or an orchestrator, and a worker has neither.
    own = _body(f"agents/{role}.md").strip().rpartition("\n\n")[0]
    own = re.sub(r"`\$\{CLAUDE_PLUGIN_ROOT\}\S*`", "the lenses below", own)
    overlay = load_overlays(workspace, agent_names()).get(role)
    return f"{own}\n\n{overlay.instructions}" if overlay else own


def lenses() -> str:
    return "\n".join(
        f"#{path.read_text(encoding='utf-8')}" for path in sorted(ASSETS.glob("skills/qa-review/lenses/*"))
    )


def shown_diff(diff: str) -> str:
    if len(diff) <= MAX_DIFF_CHARACTERS:
        return diff
    return f"{diff[:MAX_DIFF_CHARACTERS]}\n\nThe diff is cut here. Read the other changed files themselves."
