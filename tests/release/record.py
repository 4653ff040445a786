"""Write the snapshots: `python -m tests.release.record`, with a released Kyro installed.

It adds to what is held and never weakens it: it stops at a break, and leaves a stored workspace as it is.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.release import command_lines, lifecycles, python_api, servers, workspaces
from tests.release.facts import SNAPSHOTS, breaks, released
from tests.support import repository


def isolate(home):
    """Keep the machine's settings and its user's name out of the snapshots."""
    (home / ".gitconfig").write_text("[user]\n\tname = Example Team\n\temail = team@example.invalid\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=path, GIT_CONFIG_NOSYSTEM="1", LANG="C.UTF-8")


def exists(name):
    return (SNAPSHOTS / f"{name}.json").exists()


def write(name, content):
    (SNAPSHOTS / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
    print(f"wrote {name}.json")


def write_facts(name, facts):
    if exists(name) and (found := breaks(released(name), facts)):
        sys.exit("\n".join([f"this Kyro breaks {name}.json:", *found]))
    write(name, {subject: sorted(known) for subject, known in facts.items()})


def record(folder):
    isolate(folder)
    write_facts("command_lines", command_lines.declared())
    write_facts("python_api", python_api.facts())
    project = repository(folder / "served")
    write_facts("mcp", servers.mcp_facts(project))
    with servers.rest_client(project) as client:
        write_facts("rest", servers.rest_facts(client))
    for name in lifecycles.LIFECYCLES:
        write_facts(f"answers_{name}", lifecycles.transcribe(name, folder / name))
    for name, make in workspaces.MAKERS.items():
        if not exists(f"workspace_{name}"):
            project = repository(folder / name)
            make(project)
            write(f"workspace_{name}", workspaces.pack(project))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch).resolve())
