"""The answer of `kyro prove`."""

from itertools import groupby

from kyro.domain.evidence.grades import NAMES_KEPT
from kyro.domain.model import Json
from kyro.domain.text import counted, shorten

NAMELESS = "  (Kyro cannot name this command's tests, and so counts the whole command as one.)"


def text(data: Json) -> str:
    parts = [_verdict(data), _broken(data), _dropped(data), _functions(data.get("functions"))]
    parts += [[f"warning: {warning}" for warning in data["warnings"]]]
    parts += [[f"Compared {counted(len(data['files']), 'changed file')} with {_base(data)}."]]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _base(data: Json) -> str:
    commit, name = data["base"], data["baseName"]
    if commit is None:
        return "an empty repository"
    return commit[:7] if commit.startswith(name) else f"{name} ({commit[:7]})"


def _verdict(data: Json) -> list[str]:
    if data["grade"] != "proven":
        return [
            "checked: the checks pass, but nothing shows that they notice this change",
            f"  {data['why']}",
            *(f"    {line}" for line in data["tried"]),
        ]
    count = data["failedBeforeCount"]
    head = f"proven: {counted(count, 'test')} {'fails' if count == 1 else 'fail'} without this change"
    is_nameless = any(run["command"] in data["failedBefore"] for run in data["runs"])
    return [head, *_listed(data["failedBefore"], count), *([NAMELESS] if is_nameless else [])]


def _broken(data: Json) -> list[str]:
    if not (count := data.get("brokenTestsCount")):
        return []
    because = {name: shorten(message, 160) for name, message in data["brokenBecause"].items()}
    verb = "fails on the new code, as it stood" if count == 1 else "fail on the new code, as they stood"
    return [f"changed behaviour: {counted(count, 'old test')} {verb}", *_listed(list(because), count, because)]


def _dropped(data: Json) -> list[str]:
    if not (count := data.get("droppedTestsCount")):
        return []
    head = f"dropped: {counted(count, 'old test')} no longer {'runs' if count == 1 else 'run'}"
    return [head, *_listed(data["droppedTests"], count)]


def _functions(functions: Json | None) -> list[str]:
    if functions is None:
        return []
    noticed, unnoticed, untried = (functions[key] for key in ("noticed", "unnoticed", "untried"))
    tried = counted(len(noticed) + len(unnoticed), "changed function")
    if unnoticed:
        lines = [f"unnoticed: {len(unnoticed)} of {tried} can be emptied and no test fails"]
    else:
        lines = [f"thorough: emptied {tried} in turn" + (", and a test failed each time" if noticed else "")]
    lines += _listed(unnoticed, len(unnoticed))
    return lines + ([f"  {counted(len(untried), 'more function')} could not be tried in time"] if untried else [])


def _listed(names: list[str], count: int, because: dict[str, str] | None = None) -> list[str]:
    """List test names, with all cases of a test on one line. A reason that neighbours share comes once, after them."""
    tests: dict[str, list[str]] = {}
    for name in names:
        test = name.partition("[")[0]
        tests.setdefault(test if "::" in test else name, []).append(name)
    shown = list(tests.values())[: NAMES_KEPT // 2]
    lines = []
    for reason, neighbours in groupby(shown, lambda cases: (because or {}).get(cases[0])):
        for first, *others in neighbours:
            lines.append(f"  {first} and {counted(len(others), 'other case')}" if others else f"  {first}")
        lines += [f"    {reason}"] if reason else []
    left = count - sum(map(len, shown))
    return lines + ([f"  and {left} more"] if left else [])
