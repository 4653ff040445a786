"""Calling a verb by name. Every surface comes through here, so all accept and refuse the same things."""

import argparse
import errno
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from kyro import __version__, log
from kyro.catalogue.command import Command, Option, UsageError, options_of
from kyro.catalogue.index import family
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.steps import in_scope
from kyro.domain.text import listing, shorten
from kyro.store.settings import setting
from kyro.store.workspace import discover
from kyro.verbs.session import Answer, Session

ONLY_FOR_A_COMMAND_LINE = ("json", "verbose", "view_format", "ignored")


def call(
    name: str, cwd: Path, arguments: Json, *, surface: str, show: Callable[[str], None] = lambda line: None
) -> Answer:
    """For programs. The arguments are named as the verb's parameters are, and None leaves one out."""
    command = family(name.split()[0])[name]
    return perform(name, command, cwd, _checked(name, command, arguments), surface=surface, show=show)


def perform(
    name: str,
    command: Command,
    cwd: Path,
    arguments: Json,
    *,
    surface: str,
    show: Callable[[str], None],
    prompt: Callable[[str], str] | None = None,
) -> Answer:
    """For arguments that have been checked."""
    own = {key: given for key, given in arguments.items() if key not in ONLY_FOR_A_COMMAND_LINE}
    scope = own.pop("scope", None)
    try:
        session = Session(
            discover(cwd),
            cwd,
            name,
            surface,
            scope=scope,
            actor=own.pop("actor", "").strip() or None,
            reason=own.pop("trace_reason", None),
            dry_run=own.pop("dry_run", False),
            yes=own.pop("yes", False),
            prompt=prompt,
            show=show,
        )
        with _logged(session, verbose=arguments.get("verbose", False)):
            answer = command.verb(session, **own)
        if answer.failure:
            without_secrets(answer.failure)
        return answer
    except KyroError as error:
        if error.code != "SCOPE_NOT_FOUND" and name != "plan":
            error.remedy = in_scope(error.remedy, scope)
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
    """Put a bug's traceback in the log, and return the short refusal that any surface shows in its place."""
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


def parameters(command: Command) -> dict[str, Option]:
    named = {option.parameter: option for option in options_of(command)}
    return {key: option for key, option in named.items() if key not in ONLY_FOR_A_COMMAND_LINE}


def _checked(name: str, command: Command, arguments: Json) -> Json:
    known, checked = parameters(command), {}
    given = {key: value for key, value in arguments.items() if value is not None}
    problems = [f"{key} is unknown; there are: {listing(known, 30)}" for key in given if key not in known]
    problems += [f"{key} is missing" for key, option in known.items() if option.is_required and not given.get(key)]
    for key in given.keys() & known.keys():
        try:
            checked[key] = _converted(known[key], given[key])
        except argparse.ArgumentTypeError as error:
            problems.append(f"{key} {error}")
    if problems:
        raise without_secrets(UsageError("INVALID_INPUT", "; ".join(sorted(problems)), f"kyro {name} --help"))
    return checked


def _converted(option: Option, given: Any) -> Any:
    if option.is_switch:
        if not isinstance(given, bool):
            raise argparse.ArgumentTypeError("must be true or false")
        return given
    if option.parameter == "source" and isinstance(given, dict):
        return given
    if not option.is_list:
        return _one(option, given)
    if not isinstance(given, list | tuple):
        raise argparse.ArgumentTypeError("must be a list")
    return [_one(option, item) for item in given]


def _one(option: Option, given: Any) -> Any:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise argparse.ArgumentTypeError("must be text or a number")
    converted = option.settings.get("type", str)(str(given))
    if converted not in option.settings.get("choices", [converted]):
        raise argparse.ArgumentTypeError(f"must be one of {listing(option.settings['choices'], 20)}")
    return converted
