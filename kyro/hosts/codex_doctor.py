"""What `doctor` finds wrong in how Codex is set up. Most of it lies in the user's own file, which Kyro only reads."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.hosts import codex_config
from kyro.hosts.codex_config import HOOKS, SETTINGS, WRITABLE_ROOTS, Layers, merged, personal_file, table
from kyro.hosts.documents import read_document
from kyro.store.workspace import Workspace

CANNOT_WRITE = f"its sandbox cannot write {STATE_FOLDER}"
# What is wrong, and what to do.
Faults = Iterator[tuple[str, str]]


def diagnose(workspace: Workspace) -> list[Diagnosis]:
    return [Diagnosis("WARN", "codex", *fault) for fault in _faults(workspace.root)]


def _faults(root: Path) -> Faults:
    # A teammate who has never started Codex has nothing to mend.
    if not personal_file().parent.is_dir():
        return
    if not codex_config.is_trusted(root):
        yield (
            f"it does not trust this folder, so Kyro's hooks do not run and {CANNOT_WRITE}",
            "start `codex` here, trust the folder, then trust Kyro's hooks in /hooks",
        )
        return
    layers = codex_config.layers(root)
    yield from _hook_faults(root, layers)
    yield from _sandbox_faults(root, layers)


def _hook_faults(root: Path, layers: Layers) -> Faults:
    switches = [(file, table(layers[file], "features").get("hooks")) for file in reversed(layers)]
    file, is_on = next((switch for switch in switches if switch[1] is not None), (None, True))
    if not is_on:
        yield "its hooks are switched off", f"remove `hooks = false` from [features] in {file}"
        return
    states = table(layers[personal_file()], "hooks", "state")
    idle = [
        event
        for event, key in _hook_keys(codex_config.in_main_checkout(root) / HOOKS)
        if "trusted_hash" not in table(states, key) or table(states, key).get("enabled") is False
    ]
    if idle:
        yield f"it skips Kyro's hooks for {listing(idle)}", "start `codex` here, and trust and enable them in /hooks"


def _hook_keys(file: Path) -> Iterator[tuple[str, str]]:
    """Yield the event of each of Kyro's hooks, and the key under which Codex records that it is trusted."""
    for event, groups in table(read_document(file, HOOKS), "hooks").items():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for outer, group in enumerate(_objects(groups)):
            for inner, hook in enumerate(_objects(group.get("hooks"))):
                if str(hook.get("command")).startswith("kyro hook "):
                    yield event, f"{file}:{name}:{outer}:{inner}"


def _objects(given: object) -> list[Json]:
    return [item if isinstance(item, dict) else {} for item in given] if isinstance(given, list) else []


def _sandbox_faults(root: Path, layers: Layers) -> Faults:
    choice = codex_config.chosen_sandbox(layers)
    if choice is None or choice.value == "workspace-write":
        yield from _hidden_roots(root, layers)
    elif choice.value in ("read-only", ":read-only", ":workspace"):
        yield (
            f'{CANNOT_WRITE}, because {choice.file} has {choice.key} = "{choice.value}"',
            "start it with `codex --sandbox workspace-write`, or remove that line",
        )
    elif choice.is_profile and not choice.value.startswith(":"):
        rules = table(codex_config.profile(merged(*layers.values()), choice.value), "filesystem")
        places = table(rules, ":workspace_roots")
        given = (places.get(STATE_FOLDER), places.get(".agents"), rules.get(str(root / STATE_FOLDER)))
        if "write" not in given:
            heading = f'[permissions.{json.dumps(choice.value)}.filesystem.":workspace_roots"]'
            yield (
                f"{CANNOT_WRITE} under the permission profile {choice.value}",
                f'add `"{STATE_FOLDER}" = "write"` under {heading} in {choice.file}',
            )


def _hidden_roots(root: Path, layers: Layers) -> Faults:
    """Codex does not join the project's list to the user's."""
    ours = _roots(root / SETTINGS, layers)
    if ours and (hidden := [str(path) for path in _roots(personal_file(), layers) if path not in ours]):
        yield (
            f"writable_roots in {SETTINGS} replaces your own list here, so its sandbox cannot write {listing(hidden)}",
            "add them to that list, or start `codex` with --add-dir for each",
        )


def _roots(file: Path, layers: Layers) -> list[Path]:
    section, key = WRITABLE_ROOTS
    given = table(layers[file], section).get(key)
    paths = [Path(str(path)) for path in given] if isinstance(given, list) else []
    return [(file.parent / (path.expanduser() if path.parts[:1] == ("~",) else path)).resolve() for path in paths]
