"""What a live `kyro run` is doing, as text and on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

from kyro.domain.model import Json
from kyro.domain.text import counted
from kyro.views.cost import price
from kyro.views.printable import printable


def spent_so_far(run: Json) -> str:
    return f"{counted(run['cost']['runs'], 'worker')} finished, {price(run['cost'])}"


def live_lines(run: Json, now: str) -> list[str]:
    steps = [f"  {_doing(step)}, {_elapsed(step['since'], now)}" for step in run["steps"]]
    return [f"kyro run is live on {run['scope']}: {_elapsed(run['startedAt'], now)}, {spent_so_far(run)}", *steps]


def _doing(step: Json) -> str:
    return f"{step['taskId']}: {step['doing']}" if step["taskId"] else str(step["doing"])


def _elapsed(since: str, now: str) -> str:
    seconds = max(round((datetime.fromisoformat(now) - datetime.fromisoformat(since)).total_seconds()), 0)
    return f"{seconds // 60} min {seconds % 60} s" if seconds >= 60 else f"{seconds} s"


@contextmanager
def live_progress(
    read: Callable[[], Json], now: Callable[[], str]
) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Show the run below the lines of progress. Yield a way to pause that, so that a question can be asked."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def rows() -> Text:
        return Text(printable("\n".join(live_lines(read(), now()))), "cyan")

    with Live(console=Console(stderr=True), get_renderable=rows, transient=True) as live:

        @contextmanager
        def paused() -> Iterator[None]:
            live.stop()
            yield
            live.start()

        yield paused
