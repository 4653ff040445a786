"""A hook that lets Copilot's implementer run the check command.

Copilot's own rules see only a program's name, and to allow all of `kyro` would be to allow a shell.
"""

import json
import re
import shlex
import sys
from pathlib import Path

from kyro.hosts.runners.runner import CHECK_COMMAND

PERMITTED = rf"{re.escape(CHECK_COMMAND)}( [\w.-]+)*( 2>&1)?"


def write_plugin(scratch: Path) -> Path:
    """A plugin is how Copilot takes a hook for one session."""
    # -P, or a folder named kyro in the worker's tree would be imported.
    words = [sys.executable, "-P", "-m", __name__]
    for_powershell = " ".join("'" + word.replace("'", "''") + "'" for word in words)
    hook = {"type": "command", "matcher": "Bash", "bash": shlex.join(words), "powershell": f"& {for_powershell}"}
    folder = scratch / "plugin"
    folder.mkdir()
    (folder / "plugin.json").write_text(json.dumps({"name": "kyro-worker", "hooks": "hooks.json"}), encoding="utf-8")
    (folder / "hooks.json").write_text(json.dumps({"version": 1, "hooks": {"PreToolUse": [hook]}}), encoding="utf-8")
    return folder


def main() -> None:
    """Silence leaves the call to the user's own settings."""
    given = json.load(sys.stdin.buffer).get("tool_input")
    if isinstance(given, dict) and re.fullmatch(PERMITTED, str(given.get("command")).strip()):
        print(json.dumps({"permissionDecision": "allow"}))


if __name__ == "__main__":
    main()
