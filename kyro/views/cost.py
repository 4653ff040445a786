"""Cost as text."""

from kyro.domain.model import Json
from kyro.domain.records.events import sprint_key
from kyro.domain.text import counted
from kyro.views.records import section


def cost_line(total: Json) -> str:
    parts = [
        counted(total["runs"], "worker"),
        price(total),
        _figure(total, "inputTokens", "{:,} tokens in", "tokens in"),
        _figure(total, "outputTokens", "{:,} out", "tokens out"),
        "time unknown" if total["durationMs"] is None else f"{total['durationMs'] / 1000:,.1f} s",
    ]
    return ", ".join(parts)


def price(total: Json) -> str:
    return _figure(total, "costUsd", "${:,.4f}" if (total["costUsd"] or 0) < 1 else "${:,.2f}", "price")


def _figure(total: Json, name: str, pattern: str, unknown: str) -> str:
    if total[name] is None:
        return f"{unknown} unknown"
    return ("at least " if name in total["unreported"] else "") + pattern.format(total[name])


def cost_text(data: Json) -> str:
    if not data["total"]["runs"]:
        return f"No worker of `kyro run` is on record for {data['scope']}."
    return "\n".join(
        [
            f"{data['scope']}: {cost_line(data['total'])}",
            *section("By sprint", [f"{row['sprint']}: {cost_line(row)}" for row in data["bySprint"]]),
            *section("By role", [f"{row['role']}: {cost_line(row)}" for row in data["byRole"]]),
            *section(
                "By task", [f"{sprint_key(row['taskId'], row['sprint'])}: {cost_line(row)}" for row in data["byTask"]]
            ),
        ]
    )
