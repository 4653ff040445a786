"""Running a plugin's code so that neither its failure nor its printing reaches Kyro's answer."""

import hashlib
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.domain.text import shorten
from kyro.log import mask
from kyro.plugins.shapes import Unexpected
from kyro.store.workspace import Workspace

STDOUT, STDERR = 1, 2
# Standard output belongs to the whole process, so a server's threads take turns to divert it.
_turn = threading.RLock()


class PluginFailed(KyroError):
    def __init__(self, plugin: str, headline: str, cause: str, remedy: str) -> None:
        super().__init__("PLUGIN_FAILED", f"{headline}: {cause}", remedy, {"plugin": plugin})
        # Fit to be stored in state, whereas the cause may name a path of this machine.
        self.headline = headline


class BadSetting(PluginFailed):
    """The user's value stopped the plugin, so this does not count towards suspending it."""


@contextmanager
def isolated(workspace: Workspace, plugin: str, part: str, *, may_refuse: bool = False) -> Iterator[None]:
    """Run plugin code with its output sent to standard error. Any failure, even `sys.exit`, raises `PluginFailed`."""
    try:
        with _turn, _printing_to_stderr():
            yield
    except (KeyboardInterrupt, BadSetting):
        raise
    except BaseException as error:
        if may_refuse and isinstance(error, KyroError):
            raise
        raise _failure(workspace, plugin, part, error) from error


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    with ExitStack() as undo:
        # Child processes write to the descriptor. Where there are threads, it may be carrying another's answer.
        if threading.active_count() == 1 and sys.__stdout__ and sys.__stderr__:
            sys.__stdout__.flush()
            saved = os.dup(STDOUT)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, STDOUT)
            undo.callback(sys.__stdout__.flush)
            os.dup2(STDERR, STDOUT)
        with redirect_stdout(sys.stderr):
            yield


def _failure(workspace: Workspace, plugin: str, part: str, error: BaseException) -> PluginFailed:
    failure_id = _traceback_hash(error)
    log = workspace.cache / "plugins" / f"{failure_id}.log"
    with suppress(OSError, KyroError):
        text = mask("".join(traceback.format_exception(error)))
        workspace.prepare(log).write_text(text, encoding="utf-8", errors="replace")
    cause = str(error) if isinstance(error, Unexpected) else "".join(traceback.format_exception_only(error))
    remedy = f"see {workspace.relative(log)}; to do without it: kyro plugin disable {plugin}"
    return PluginFailed(
        plugin, f"the plugin {plugin} failed in {part} [{failure_id}]", shorten(mask(cause), 300), remedy
    )


def _traceback_hash(error: BaseException) -> str:
    """Return a short id for an error. It ignores folders and the message, so it is the same on every machine."""
    frames = [
        (Path(frame.filename).name, frame.name, frame.line) for frame in traceback.extract_tb(error.__traceback__)
    ]
    return hashlib.sha256(ascii([type(error).__name__, frames]).encode()).hexdigest()[:8]
