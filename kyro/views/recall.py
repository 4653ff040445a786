"""Search hits as text."""

from kyro.domain.model import Json
from kyro.domain.text import shorten

LINE_CHARACTERS = 500


def recall_text(data: Json) -> str:
    lines = [line for hit in data["hits"] for line in _hit(hit)] or ["Nothing matches."]
    return "\n".join([*lines, *(f"warning: not searched: {problem}" for problem in data["warnings"])])


def _hit(hit: Json) -> list[str]:
    status = f" [{hit['status']}]" if hit["status"] else ""
    lines = [f"{hit['kind']} {hit['id']}{status}: {hit['title']}", hit["text"].replace("\n", " | ")]
    head, *details = (shorten(line, LINE_CHARACTERS) for line in lines if line)
    return [head, *(f"  {line}" for line in details), f"  in {hit['source']}"]
