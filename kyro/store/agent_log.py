"""What the hooks saw agents do in this clone: which files each one edited, and which verbs it called.

A hook writes here at most tool calls, so this module imports only what Python has loaded by then. The log holds no
command line and no file content.
"""

import json
import os
import time

from kyro.store.repository import is_top_of_repository

FOLDER = os.path.join(".agents", "kyro", ".local")
NAME = "agents.ndjson"
# Compactions whose agents are still to be reminded of their task. Every tool call reads this, so it is kept apart.
COMPACTIONS = "compactions.ndjson"
# At this size the log becomes the older of two files, so it never takes more than twice as much.
MOST_BYTES = 2**20

# `at` is in seconds. `conversation`, `agent` and `role` say who.
# `did` is a verb, "edit", "shell", "stop" or "sent back".
Deed = dict[str, str]


def workspace_at(folder: str) -> str | None:
    folder = os.path.realpath(folder)
    while not os.path.isdir(os.path.join(folder, ".agents", "kyro")):
        if is_top_of_repository(folder) or folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def append(root: str, deeds: list[Deed], name: str = NAME) -> None:
    """Add to the log. If that cannot be done safely, the deeds go unrecorded, and the agent's call goes on."""
    folder = os.path.join(root, FOLDER)
    path, ignore = os.path.join(folder, name), os.path.join(folder, ".gitignore")
    if not _is_plain(root, path) or not _is_plain(root, ignore):
        return
    lines = "".join(json.dumps({"at": f"{time.time():.3f}", **deed}) + "\n" for deed in deeds)
    try:
        if not os.path.exists(ignore):
            os.makedirs(folder, exist_ok=True)
            with open(ignore, "wb") as stream:
                stream.write(b"*\n")
        if os.path.exists(path) and os.path.getsize(path) > MOST_BYTES:
            os.replace(path, f"{path}.old")
        with open(path, "ab") as stream:
            stream.write(lines.encode())
    except OSError:
        pass


def read(root: str, containing: str = "", name: str = NAME) -> list[Deed]:
    """Return the deeds whose line has this text, oldest first. A torn line is skipped."""
    path, deeds = os.path.join(root, FOLDER, name), []
    for file in (f"{path}.old", path):
        if os.path.isfile(file) and _is_plain(root, file):
            with open(file, encoding="ascii", errors="replace") as stream:
                deeds += [_parsed(line) for line in stream.readlines(2 * MOST_BYTES) if containing in line]
    return [deed for deed in deeds if deed.keys() >= {"at", "conversation", "agent", "role", "did"}]


def remove(root: str, name: str) -> None:
    path = os.path.join(root, FOLDER, name)
    for file in filter(os.path.isfile, (f"{path}.old", path)):
        os.remove(file)


def _parsed(line: str) -> Deed:
    try:
        deed = json.loads(line)
        return {key: str(value) for key, value in deed.items()} | {"at": str(float(deed["at"]))}
    except (ValueError, AttributeError, KeyError, TypeError):
        return {}


def _is_plain(root: str, path: str) -> bool:
    """Anyone can commit a symbolic link, and this file is written in place."""
    home = os.path.realpath(os.path.join(root, ".agents", "kyro"))
    is_in_place = os.path.realpath(path) == os.path.join(home, ".local", os.path.basename(path))
    return (
        is_in_place and home.startswith(os.path.join(root, "")) and (os.path.isfile(path) or not os.path.lexists(path))
    )
