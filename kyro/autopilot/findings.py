"""Save a file in the scope's findings folder, where `forge` keeps the same things and `kyro recall` finds them."""

from itertools import count

from kyro.autopilot.run import Run
from kyro.scanning.texts import without_secrets
from kyro.store.workspace import read_if_any
from kyro.store.writing import replace_whole


def save_finding(run: Run, name: str, text: str) -> None:
    """A file of that name may be a person's, so a different one gets a number."""
    folder, content = run.workspace.scope_folder(run.scope) / "findings", without_secrets(text).encode(errors="replace")
    names = (folder / (f"{name}-{number}.md" if number > 1 else f"{name}.md") for number in count(1))
    file = next(path for path in names if read_if_any(path) in (None, content))
    replace_whole(run.workspace.prepare(file), content)
