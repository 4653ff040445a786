"""Whether the programs that a check starts are installed, judged without running it."""

import os
import shutil
import sys
from pathlib import Path

from kyro.domain.evidence import shell


def missing_program(root: Path, command: str) -> str | None:
    """Return the first program, or folder after `cd`, that the command needs and that is missing."""
    folder, may_be_built = root, False
    for name, *arguments in shell.plain_stages(command.replace("\\", "/") if sys.platform == "win32" else command):
        if name == "cd":
            if not arguments or not shell.is_literal(arguments[0]):
                return None
            folder = folder / arguments[0]
            if not os.path.isdir(folder):
                return None if may_be_built else f"the folder {arguments[0]}"
        elif name not in shell.BUILT_IN:
            if not _is_there(folder, name) and not ("/" in name and may_be_built):
                return name
            may_be_built = True
    return None


def _is_there(folder: Path, name: str) -> bool:
    if sys.platform == "win32":
        endings = ["", *os.environ.get("PATHEXT", "").split(os.pathsep)]
        return any(os.path.isfile(f"{folder / name}{ending}") for ending in endings) or bool(shutil.which(name))
    return bool(shutil.which(str(folder / name) if "/" in name else name))
