"""A codebase's conventions, one a line."""

from kyro.domain.model import Json
from kyro.domain.text import counted
from kyro.views.answers import change


def patterns_text(data: Json) -> str:
    if "message" in data:
        return change(data, [f"  {rule['id']}: {rule['rule']}" for rule in data["rules"]])
    lines = [f"Read: {'; '.join(map(_language, data['languages'])) or 'no source files'}"]
    if data["skipped"]:
        lines.append("Skipped: " + ", ".join(f"{count} {reason}" for reason, count in data["skipped"].items()))
    lines += map(_pattern, data["patterns"])
    if data["mixed"]:
        lines.append(f"No clear majority: {', '.join(data['mixed'])}")
    if not data["patterns"]:
        lines.append("No convention has enough examples yet.")
    elif not all(pattern["ruleId"] for pattern in data["patterns"]):
        lines.append("Make one a rule: kyro patterns --accept ID")
    return "\n".join(lines)


def _language(read: Json) -> str:
    files = counted(read["files"], f"{read['language']} file")
    return f"{files} (code counts are from a sample of {read['parsed']})" if read["sampled"] else files


def _pattern(pattern: Json) -> str:
    accepted = f" [rule {pattern['ruleId']}]" if pattern["ruleId"] else ""
    return f"{pattern['id']}: {pattern['rule']} {pattern['count']} of {pattern['total']} {pattern['unit']}{accepted}"
