"""Runs inside a check's Python processes, to record test results and load the project's code from the copy."""

from __future__ import annotations

import atexit
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType, TracebackType
    from typing import Any

HERE = os.path.dirname(__file__)
# Set while a test runs, so that a test runner which that test starts is left alone.
IN_A_TEST = "_KYRO_IN_A_TEST"
FOLDER = os.environ.get("_KYRO_PROBE", "")


def _read(name: str) -> Any:
    try:
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            return json.load(file) if FOLDER else {}
    except OSError:
        return {}


JOB = {**_read("job.json"), **_read("python.json")}
ONLY, SKIP = (None if JOB.get(key) is None else set(JOB[key]) for key in ("only", "skip"))
# Code that lies in one of the SOURCES is loaded from TARGET: the scratch copy, else a worktree of `kyro run`.
SOURCES = list(filter(None, (JOB.get("workspace"), os.environ.get("_KYRO_MAIN_TREE"))))
TARGET = JOB.get("copy") or os.environ.get("_KYRO_WORKTREE", "")


def install() -> None:
    sys.meta_path.insert(0, Finder())
    # With that variable pytest leaves the probe's plugin out, so its own report is still needed.
    if JOB.get("fallback") and not os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(JOB["fallback"], "")
        if not os.environ["PYTEST_ADDOPTS"]:
            del os.environ["PYTEST_ADDOPTS"]
    if SOURCES:
        sys.path[:] = [in_copy(entry) or entry for entry in sys.path]
    if JOB.get("workspace"):
        atexit.register(note_modules)
    if "unittest" in sys.modules:
        __import__("kyro_probe_unittest")
    others = [entry for entry in sys.path if not os.path.exists(os.path.join(entry, "kyro_probe.py"))]
    # This probe has taken the place of the environment's own sitecustomize, which must still run.
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


def is_active() -> bool:
    return bool(JOB) and IN_A_TEST not in os.environ


def environment() -> str:
    return sys.prefix if sys.prefix != sys.base_prefix else ""


def is_selected(name: str, file: str) -> bool:
    return wants_file(file) and (ONLY is None or name in ONLY) and not (SKIP and name in SKIP)


def wants_file(file: str) -> bool:
    return JOB["files"] is None or file in JOB["files"]


def write(**facts: object) -> None:
    with open(os.path.join(FOLDER, f"{os.getpid()}.ndjson"), "a", encoding="utf-8") as file:
        file.write(json.dumps(facts) + "\n")


def in_tree(path: str) -> str | None:
    """The path from the top of the tree that is being tested, if it is one of the project's own files."""
    return _below(os.path.realpath(path), JOB["tree"])


def in_copy(path: str) -> str | None:
    """Translate a path in the workspace, such as an editable install's, to the same path in the copy, else None."""
    real = os.path.realpath(path)
    for source in SOURCES if os.path.isabs(path) and _below(real, TARGET) is None else ():
        found = _below(real, source)
        if found is not None:
            return os.path.join(TARGET, found).rstrip(os.sep)
    return None


def _below(path: str, top: str) -> str | None:
    if not (path + os.sep).startswith(top + os.sep):
        return None
    parts = path[len(top) + 1 :].split(os.sep)
    prefix = os.path.realpath(sys.prefix) + os.sep
    is_installed = "site-packages" in parts or (path.startswith(prefix) and prefix.startswith(top + os.sep))
    return None if is_installed else "/".join(parts)


def plain(text: str) -> str:
    """Remove the tree's path from the text, since it differs between the workspace and the copy."""
    return text.replace(JOB["tree"] + os.sep, "").replace(JOB["tree"], ".")


def describe(error: BaseException, trace: TracebackType | None) -> dict[str, str]:
    """The failure's message, and the last place in the project that it passed through."""
    import linecache

    facts = {"message": plain(f"{type(error).__name__}: {error}")[:2000]}
    while trace:
        code = trace.tb_frame.f_code
        file = in_tree(code.co_filename) if os.path.isfile(code.co_filename) else None
        if file:
            line = linecache.getline(code.co_filename, trace.tb_lineno or 0).strip()
            facts.update(place=file, source=f"{code.co_name}: {line}"[:500])
        trace = trace.tb_next
    return facts


def note_modules() -> None:
    """Say which of the changed modules were loaded from somewhere other than their place in the copy."""
    for name, paths in JOB["modules"].items():
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if file and in_tree(file) not in paths:
            write(event="elsewhere", name=name)


class Finder:
    """An import hook. It also loads the rest of the probe, and learns when `unittest` is imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in ("kyro_probe_pytest", "kyro_probe_unittest"):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name == "unittest.main":
            # `unittest` imports this last, so all else of it is there by now.
            __import__("kyro_probe_unittest")
        if not SOURCES:
            return None
        if name == "pip._internal.commands.install" and JOB.get("workspace"):
            # It would point the user's environment at the copy.
            os._exit(0)
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        return spec and _redirected(spec)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        with open(os.path.join(HERE, f"{module.__name__}.py"), "rb") as source:
            exec(compile(source.read(), f"<{module.__name__}>", "exec"), module.__dict__)


def _redirected(spec: ModuleSpec) -> ModuleSpec | None:
    file = in_copy(spec.origin) if spec.has_location and spec.origin else None
    if file is None:
        return spec
    if not os.path.exists(file):
        raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
    return spec_from_file_location(spec.name, file)
