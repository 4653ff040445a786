"""Plugins, and what each provides."""

from kyro.domain.model import Json
from kyro.domain.text import listing


def plugins_text(data: Json) -> str:
    return "\n".join(line for row in data["plugins"] for line in _plugin(row))


def parts_text(provides: Json) -> str:
    return "; ".join(_kinds(provides)) or "it provides nothing"


def _kinds(provides: Json) -> list[str]:
    return [f"{kind.replace('_', ' ')}: {listing(names, 50)}" for kind, names in provides.items()]


def _plugin(row: Json) -> list[str]:
    details = _kinds(row["provides"])
    if row["problem"]:
        details.append(row["problem"])
    if row["remedy"]:
        details.append(f"-> {row['remedy']}")
    if row["status"] == "disabled":
        details.append(f"-> kyro plugin enable {row['name']}")
    return [f"{row['name']} [{row['status']}] {row['package'] or ''}".rstrip(), *(f"  {line}" for line in details)]
