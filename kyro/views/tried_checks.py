"""How a check did when it was tried."""

from textwrap import indent

from kyro.domain.model import Json


def tried_checks(data: Json) -> str:
    return "\n".join(map(tried_check, data["tried"]))


def tried_check(result: Json) -> str:
    seconds = f"{result['durationMs'] / 1000:.1f} s"
    if result["passed"]:
        return f"{result['id']} passed in {seconds}"
    details = "\n".join(filter(None, [result["output"], f"full log: {result['log']}"]))
    return f"{result['id']} failed in {seconds} ({result['failure']})\n{indent(details, '  ')}"
