"""Keep the linters that a check runs beside its tests from deciding a run in the copy. They prove nothing."""

import json
import os
import re
import shlex
from pathlib import Path

from kyro.domain.evidence import shell
from kyro.proof.recognise.node_scripts import CALLS_A_SCRIPT


def linters_in(command: str, root: Path) -> str | None:
    """Return a command that runs only the linters of this one, also those in the package scripts that it calls."""
    scripts = _scripts(root)
    lines = [command]
    for line in lines:
        called = (f"{hook}{name}" for name in re.findall(CALLS_A_SCRIPT, line) for hook in ("pre", "", "post"))
        lines += [scripts[name] for name in called if name in scripts and scripts[name] not in lines]
    stages = [stage for line in lines for stages in shell.pipelines(line) for stage in stages]
    # After a `cd`, a linter's arguments would mean other files.
    if any(stage[0] == "cd" for stage in stages):
        return None
    whole = (shlex.join(stage) for stage in stages if not re.match(CALLS_A_SCRIPT, " ".join(stage)))
    return " && ".join(filter(shell.runs_a_linter, whole)) or None


def skipping(linters: str, folder: Path, path: str) -> dict[str, str]:
    """Return variables under which these linters succeed at once, so that the tests after them run."""
    programs = (stage[0] for stages in shell.pipelines(linters) for stage in stages)
    # One that is given by its path is not looked up on PATH.
    names = {name for name in programs if re.fullmatch(r"[\w.-]+", name)}
    # tsc may also build what the tests load.
    skipped = [name for name in names if re.fullmatch(shell.LINTERS, name) and name != "tsc"]
    if os.name != "posix" or not skipped:
        return {}
    folder.mkdir()
    # npm puts the project's own programs first on PATH, and then starts this shell.
    starter = f'PATH={shlex.quote(str(folder))}:"$PATH" exec /bin/sh "$@"'
    for name, line in {**dict.fromkeys(skipped, "exit 0"), "script-shell": starter}.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n", encoding="utf-8")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{path}", "npm_config_script_shell": str(folder / "script-shell")}


def _scripts(root: Path) -> dict[str, str]:
    try:
        scripts = json.loads((root / "package.json").read_bytes())["scripts"]
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
