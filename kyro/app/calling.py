"""Call a verb. The CLI, MCP, REST and the SDK all come through here, so all accept and refuse the same things."""

import errno
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kyro import __version__, log
from kyro.app.declaration import Command
from kyro.app.options import Option, checked
from kyro.app.session import Answer, Session
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.sprint.steps import in_scope
from kyro.domain.text import shorten
from kyro.store.settings import setting
from kyro.store.workspace import discover

FOR_THE_SESSION = ("scope", "actor", "trace_reason", "dry_run", "yes")


def call(
    command: Command,
    cwd: Path,
    arguments: Json,
    *,
    surface: str,
    options: dict[str, Option] | None = None,
    defaults: Mapping[str, object] = {},
    show: Callable[[str], None] = lambda line: None,
    prompt: Callable[[str], str] | None = None,
    verbose: bool = False,
) -> Answer:
    """Check the arguments, and run the verb in the workspace that `cwd` is in. None leaves an argument out.

    `options` are those that the surface offers, by the names that it uses. By default they are the verb's parameters.
    `defaults` go by parameter, and may set one that is not offered.
    """
    own: Json = {}
    try:
        offered = command.parameters if options is None else options
        own = {**defaults, **checked(offered, arguments, f"kyro {command.name} --help")}
        session = Session(
            discover(cwd),
            cwd,
            command.name,
            surface,
            scope=own.get("scope"),
            actor=own.get("actor", "").strip() or None,
            reason=own.get("trace_reason"),
            dry_run=own.get("dry_run", False),
            yes=own.get("yes", False),
            prompt=prompt,
            show=show,
        )
        with _logged(session, verbose=verbose):
            answer = command.verb(session, **{name: own[name] for name in own if name not in FOR_THE_SESSION})
        if answer.failure:
            without_secrets(answer.failure)
        return answer
    except KyroError as error:
        if error.code != "SCOPE_NOT_FOUND" and command.name != "plan":
            error.remedy = in_scope(error.remedy, own.get("scope"))
        without_secrets(error)
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refused_by_the_system(error) from error
    except MemoryError:
        raise invalid("there is not enough memory for this", "give Kyro more, or split the input") from None


def _refused_by_the_system(error: OSError) -> KyroError:
    cause, path = error.strerror or str(error), error.filename2 or error.filename
    remedy = "check the permissions and the free space"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = "free some space"
    elif error.errno in (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ELOOP):
        remedy = "move away the file, folder or link that is in the way"
    return KyroError("WRITE_NOT_PERMITTED", f"{cause}: {path}" if path else cause, f"{remedy}, then try again")


@contextmanager
def _logged(session: Session, *, verbose: bool) -> Iterator[None]:
    started = time.monotonic()
    with ExitStack() as stack:
        # A server or a run that is logging makes calls of its own, which must not say everything twice.
        if not log.listeners and (verbose or setting(session.workspace, "log.verbose")):
            from kyro.store.logfile import verbosely

            stack.enter_context(verbosely(_log_format(session.cwd)))
        facts = {"command": session.command, "surface": session.surface, "workspace": session.workspace.root}
        log.note("start", **facts, version=__version__)
        try:
            yield
        except KyroError as error:
            log.note("refused", code=error.code, message=error.message)
            raise
        finally:
            log.note("end", command=session.command, ms=log.milliseconds_since(started))


def _log_format(cwd: Path) -> str:
    with suppress(Exception):  # The log is needed most when the settings, or the code that reads them, are broken.
        return str(setting(discover(cwd), "log.format"))
    return "text"


def without_secrets(error: KyroError) -> KyroError:
    error.message, error.remedy, error.details = log.mask([error.message, error.remedy, error.details])
    error.args = (error.message,)
    return error


def unexpected(error: BaseException) -> KyroError:
    """Log a bug's traceback, and return the short error to show in its place."""
    from kyro.store.logfile import record_crash

    file = record_crash(error, _log_format(Path()))
    message = f"a bug in Kyro: {shorten(log.mask(f'{type(error).__name__}: {error}'), 200)}"
    remedy = f"state is whole; please report it, with the traceback {f'in {file}' if file else 'on standard error'}"
    return KyroError("INTERNAL", message, remedy, {"log": str(file)} if file else None)


def envelope(name: str, outcome: Answer | KyroError) -> Json:
    error = outcome if isinstance(outcome, KyroError) else outcome.failure
    whole: Json = {"schemaVersion": 1, "ok": error is None, "command": name}
    if error:
        whole["error"] = {"code": error.code, "message": error.message, "remedy": error.remedy}
        if error.details:
            whole["error"]["details"] = error.details
    if isinstance(outcome, Answer):
        whole |= {"phase": outcome.phase, "data": outcome.data}
    return whole
