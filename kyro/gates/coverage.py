"""coverage: the share of the changed lines that the checks' tests ran."""

from collections.abc import Iterator

from kyro.domain.sprint.gating import Context, Item
from kyro.domain.sprint.steps import ADD_A_CHECK

REMEDY = "test those lines, then record the evidence again"


def inspect(context: Context) -> Iterator[Item]:
    """Count the changed lines that tests ran. Each check counts separately, as the stored counts cannot be merged."""
    is_wanted = "coverage" in context.project.get("gates", {})
    if is_wanted and not any(check.get("reports") for check in context.project.get("checks", [])):
        remedy = f"{ADD_A_CHECK} --report coverage.xml"
        yield Item("reports", "no check names a report to read", remedy, "HIGH", 0)
    for run in context.runs:
        changed = run.get("coverage", {}).get("changed")
        if changed is None or run.get("adHoc"):
            continue
        yield Item(run["command"], weight=changed["covered"])
        if missed := changed["lines"] - changed["covered"]:
            places = ", ".join(f"{path}:{lines}" for path, lines in changed["missed"].items())
            yield Item(run["command"], f"no test runs {places}", REMEDY, "LOW", missed)
