"""Keep the lists of tolerated tests: those that already failed, and that a person has accepted for now."""

from collections.abc import Collection, Sequence

from kyro.domain.model import Check, Debt, Project, State
from kyro.domain.records import debt
from kyro.domain.text import counted, listing, unique

DID_NOT_LOAD = " (did not load)"


def tolerated(project: Project) -> list[str]:
    """Return the names of all tolerated tests. A name counts whichever command runs the test."""
    return unique(name for check in project.get("checks", []) for name in check.get("tolerated", []))


def tolerate(check: Check, names: Sequence[str]) -> None:
    check["tolerated"] = sorted({*check.get("tolerated", []), *names})


def open_debt(state: State, check: Check, names: Sequence[str], reason: str | None) -> Debt:
    title = f"Mend {counted(len(names), 'failing test')} that the check {check['id']} tolerates"
    return debt.add(state, title, "medium", None, " ".join(filter(None, [reason, f"Tests: {listing(names, 10)}"])))


def release(project: Project, passing: Collection[str]) -> list[str]:
    """Stop tolerating the tests that pass again and the files that load again, and return their names."""
    recovered = {*passing, *(name.partition("::")[0] + DID_NOT_LOAD for name in passing)}
    released = [name for name in tolerated(project) if name in recovered]
    for check in project.get("checks", []) if released else []:
        if left := [name for name in check.pop("tolerated", []) if name not in recovered]:
            check["tolerated"] = left
    return released
