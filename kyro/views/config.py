"""Settings, with where each came from."""

import json

from kyro.domain.model import Json
from kyro.views.records import diagnoses

VALUE_WIDTH = 26


def settings_text(data: Json) -> str:
    width = max(len(row["key"]) for row in data["settings"])
    lines = [
        f"{row['key']:{width}}  {_value(row['value']):{VALUE_WIDTH}}  {row['origin'] or row['layer']}"
        for row in data["settings"]
    ]
    if len(lines) == 1:
        [row] = data["settings"]
        way = f"the variable is {row['variable']}" if row["variable"] else "only the team's project.json sets it"
        lines.append(f"{row['help']}; {way}")
        if rules := {key: rule for key, rule in row.get("schema", {}).items() if key != "description"}:
            lines.append(f"its schema: {_value(rules)}")
    else:
        lines += ["", f"Strongest first: flags, KYRO_* variables, {', '.join(data['files'].values())}"]
    if data["problems"]:
        lines += ["", diagnoses({"checks": data["problems"]})]
    return "\n".join(lines)


def _value(value: object) -> str:
    return "-" if value is None else json.dumps(value, ensure_ascii=False)
