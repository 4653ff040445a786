"""`--watch`: answer again whenever the answer changes."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import click

from kyro.app.calling import envelope
from kyro.app.session import Answer
from kyro.cli import output
from kyro.domain.errors import KyroError
from kyro.store.revision import revision
from kyro.store.workspace import discover

SECONDS = 1


def watch(ask: Callable[[], Answer], show: Callable[[Answer | KyroError], object], *, as_json: bool) -> NoReturn:
    """Redraw a terminal, where a run's clock ticks too. Anything else gets one more answer after each change."""
    is_screen, workspace = sys.stdout.isatty() and not as_json, discover(Path.cwd())
    seen, shown = None, None
    while True:
        if (now := revision(workspace)) != seen or is_screen:
            seen = now
            try:
                outcome: Answer | KyroError = ask()
            except KyroError as error:
                # Wrong arguments are refused at once. State that is damaged later, as in a merge, may be mended.
                if shown is None:
                    raise
                outcome = error
            if envelope("", outcome) != shown:
                if is_screen:
                    click.clear()
                elif shown and not as_json:
                    output.say("")
                shown = envelope("", outcome)
                show(outcome)
        time.sleep(SECONDS)
