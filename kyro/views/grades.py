"""What the experiment found, in the words that every view uses."""

from collections.abc import Callable, Mapping

from kyro.domain.evidence.grades import NAMES_SHOWN
from kyro.domain.model import Json


def grade_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count)


def failed_before(result: Json, most: int = NAMES_SHOWN, show: Callable[[str], str] = str) -> list[str]:
    """List the tests that prove a task, and a count of those left out. `result` is from `tasks.grade_and_grounds`."""
    names = [show(name) for name in result["failedBefore"][:most]]
    rest = result["failedBeforeCount"] - len(names)
    return names + ([f"and {rest} more"] if rest > 0 else [])


def grounds(result: Json, code: Callable[[str], str] = str, text: Callable[[str], str] = str) -> list[str]:
    """Return a line that names the proving tests or says why there are none. Evidence from before grades gives none."""
    if result["failedBefore"]:
        return [f"fails without the change: {', '.join(failed_before(result, show=code))}"]
    return [f"not proven: {text(result['why'])}"] if result["why"] else []
