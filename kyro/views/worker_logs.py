"""Workers' logs as text."""

from kyro.domain.model import Json
from kyro.domain.records.events import sprint_key


def logs_text(data: Json) -> str:
    if not data["workers"]:
        return f"No worker's log is kept for {data['subject'] or data['scope']}."
    if data["subject"] is None:
        return "\n".join([*map(_heading, data["workers"]), "To read a brief and its output: kyro logs TASK, or ROLE"])
    parts = ("brief", "output", "errors")
    return "\n\n".join(
        "\n".join([f"=== {_heading(log)}", *(f"--- {part}\n{log[part].rstrip()}" for part in parts if log.get(part))])
        for log in data["workers"]
    )


def _heading(log: Json) -> str:
    who = [log["taskId"] and sprint_key(log["taskId"], log["sprint"]), log["role"], log["lens"] and f"({log['lens']})"]
    ended = f"{log['ended']} after {log['durationMs'] / 1000:.1f} s" if log["ended"] else "has not ended"
    return f"{log['startedAt'][:19]} {' '.join(filter(None, who))}: {ended}"
