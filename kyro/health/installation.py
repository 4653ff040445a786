"""Whether this machine can run Kyro as agents, hooks and git will start it."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from kyro import __version__
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.text import listing
from kyro.proof import git

EXTRAS = {"mcp": ("mcp",), "web": ("starlette", "uvicorn"), "semantic": ("fastembed",)}


def diagnose_installation(root: Path) -> Iterator[Diagnosis]:
    yield Diagnosis("PASS", "python", f"{sys.version.split()[0]} runs kyro {__version__}")
    yield _git(root)
    yield _command()
    present = [extra for extra, modules in EXTRAS.items() if all(map(find_spec, modules))]
    absent = [extra for extra in EXTRAS if extra not in present]
    yield Diagnosis("PASS", "extras", f"installed: {listing(present)}; not installed: {listing(absent)}")


def _git(root: Path) -> Diagnosis:
    if version := git.line(root, "--version"):
        return Diagnosis("PASS", "git", version.removeprefix("git version "))
    return Diagnosis("WARN", "git", "it is not on PATH, so changed files cannot be found", "install git")


def _command() -> Diagnosis:
    """Check that the `kyro` on PATH is this installation, since prompts and hooks start it by that name."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    own = shutil.which("kyro", path=os.pathsep.join(folders))
    found = shutil.which("kyro")
    remedy = f"put {Path(own).parent} first on PATH" if own else "install Kyro as a command, with pipx or uv"
    if found is None:
        return Diagnosis("WARN", "command", "kyro is not on PATH, where agents and hooks look for it", remedy)
    # Installers link the launcher into a folder on PATH or, on Windows, copy it there.
    if own and Path(found).read_bytes() == Path(own).read_bytes():
        return Diagnosis("PASS", "command", f"{found} is this installation")
    return Diagnosis("WARN", "command", f"agents and hooks start {found}, which is not this installation's", remedy)
