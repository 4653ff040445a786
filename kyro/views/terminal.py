"""Status on a terminal: the same text, with progress bars and colour."""

from collections.abc import Callable

from kyro.domain.model import Json
from kyro.views.printable import printable
from kyro.views.status import Bar

BAR_WIDTH = 24
STYLES = {
    r"(?m)^\S[^\n]*:$|^Sprint \d+:.*|^Next:": "bold",
    r"(?m)^  kyro .*": "cyan",
    r"\b(passed|proven|completed|shipped)\b|━+|(?<= )#{2,}": "green",
    r"\bchecked\b": "cyan",
    r"\b(claimed|in_review|in review|in_progress|partial)\b": "yellow",
    r"\b(blocked|damaged|critical)\b": "red",
    r"─+": "dim",
}


def drawn(view: Callable[[Json, Bar], str]) -> Callable[[Json], None]:
    def draw(data: Json) -> None:
        from rich.console import Console
        from rich.text import Text

        console = Console(soft_wrap=True)
        full, empty = "#-" if console.options.ascii_only else "━─"

        def bar(summary: Json) -> str:
            filled: int = BAR_WIDTH * (summary["verified"] + summary["disposed"]) // max(summary["total"], 1)
            return full * filled + empty * (BAR_WIDTH - filled) + " "

        text = Text(printable(view(data, bar)))
        for pattern, style in STYLES.items():
            text.highlight_regex(pattern, style)
        console.print(text)

    return draw
