"""Optional features: refusing with the command that installs what one needs."""

import os
import re
import shlex
import sys
from importlib.util import find_spec

from kyro.domain.errors import KyroError


def require_extra(extra: str, *modules: str) -> None:
    """Call this before importing `modules`, the top-level modules that the extra brings."""
    if missing := [module for module in modules if find_spec(module) is None]:
        message = f'this needs Kyro\'s "{extra}" extra, and {missing[0]} is not installed'
        raise KyroError("INVALID_INPUT", message, _install_command(_requirements(extra) or missing))


def _requirements(extra: str) -> list[str]:
    """The extra's own packages. Kyro is not on PyPI, so the command must not ask an index for it by name."""
    from importlib.metadata import distributions

    declared = (line for kyro in distributions(name="kyro-sprint") for line in kyro.requires or [])
    return sorted({line.split(";")[0].strip() for line in declared if re.search(rf"extra == .{extra}\b", line)})


def _install_command(requirements: list[str]) -> str:
    import subprocess

    # Git Bash, which agents use on Windows, would swallow backslashes.
    python = sys.executable.replace(os.sep, "/")
    # An environment that uv made has no pip.
    with_pip = [python, "-m", "pip", "install"]
    installer = with_pip if find_spec("pip") else ["uv", "pip", "install", "--python", python]
    if os.name == "nt":
        return " ".join([subprocess.list2cmdline(installer), *(f'"{name}"' for name in requirements)])
    return shlex.join([*installer, *requirements])
