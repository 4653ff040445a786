"""Writing the log: to standard error and a rotated file under `-v`, and to the file alone after a crash."""

import json
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

from kyro import __version__, log
from kyro.domain.model import Json

MAX_BYTES = 2**20
OLD_FILES_KEPT = 3


def path() -> Path:
    return user_log_path("kyro", appauthor=False) / "kyro.log"


@contextmanager
def verbosely(log_format: str) -> Iterator[None]:
    handlers: list[logging.Handler] = [logging.StreamHandler(sys.stderr)]

    def write(event: str, facts: Json) -> None:
        record = _record(log_format, "debug", event, facts)
        for handler in handlers:
            handler.handle(record)

    with ExitStack() as stack:
        try:
            handlers.append(stack.enter_context(closing(_open_file())))
        except OSError as error:
            write("no log file", {"path": path(), "reason": error.strerror})
        log.listeners.append(write)
        stack.callback(log.listeners.remove, write)
        yield


def record_crash(error: BaseException, log_format: str) -> Path | None:
    """Log a crash's traceback and return the log file. If that fails, use standard error and return None."""
    facts = {"version": __version__, "python": sys.version.split()[0], "platform": sys.platform}
    record = _record(log_format, "error", "crash", facts | {"traceback": "".join(traceback.format_exception(error))})
    try:
        with closing(_open_file()) as file:
            file.handle(record)
    except OSError:
        logging.StreamHandler(sys.stderr).handle(record)
        return None
    return path()


def _open_file() -> logging.Handler:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return RotatingFileHandler(
        path(), maxBytes=MAX_BYTES, backupCount=OLD_FILES_KEPT, encoding="utf-8", errors="backslashreplace"
    )


def _record(log_format: str, level: str, event: str, facts: Json) -> logging.LogRecord:
    at = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    safe = log.mask(json.loads(json.dumps({key: v for key, v in facts.items() if v is not None}, default=str)))
    if log_format == "json":
        line = json.dumps({"ts": at, "level": level, "pid": os.getpid(), "event": event, **safe})
    else:
        stack = safe.pop("traceback", "").splitlines()
        # As JSON, a value can neither start a line of its own nor steer the terminal.
        pairs = [f"{key}={json.dumps(value)}" for key, value in safe.items()]
        line = "\n  ".join([" ".join([at, f"kyro[{os.getpid()}]", event, *pairs]), *stack])
    return logging.makeLogRecord({"msg": line})
