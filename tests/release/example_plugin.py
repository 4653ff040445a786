"""A plugin written against the release, with every hook. It notes each use of a part in the file $PLUGIN_NOTES."""

import json
import os
from pathlib import Path

from kyro.plugins import api


def note(fact):
    with Path(os.environ["PLUGIN_NOTES"]).open("a") as notes:
        print(fact, file=notes)


def kyro_gates():
    def inspect(context):
        note(f"the gate sees {[task['id'] for task in context.tasks]} at {context.stage}")
        yield api.Item("everything")

    return [api.Gate("example", ("plan",), "warn", inspect)]


def kyro_scanners():
    def scan(path, numbered_lines):
        note(f"the scanner reads {path}: {list(numbered_lines)}")
        yield api.Hit(path, 1, "a remark")

    return [api.Scanner("example", scan)]


def kyro_importers():
    def read(path):
        note(f"the importer reads {path.name}")
        if not path.read_text():
            raise RuntimeError("it is empty")
        return api.Backlog("listed", path, "Listed", items=[api.BacklogItem("1", "One", criteria=["It works."])])

    return [api.Importer("example", lambda path: path.suffix == ".example", read)]


def kyro_backends():
    def search(memory, query):
        note(f"the back end searches for {query.text}")
        return [api.Match(record, 1.0) for record in memory.records()][:1]

    return [api.Backend("example", search)]


def kyro_runners():
    def read(job, printed):
        note(f"the runner reads the {job.role}, which exited with {printed.exit_code}")
        said = {"status": "done", "summary": "Made."} if job.may_edit else {"findings": [], "met": [1]}
        return api.Reply(json.dumps(said))

    return [api.Runner("example", lambda job: "echo made > made.txt" if job.may_edit else "true", read)]


def kyro_listeners():
    def notify(event):
        note(f"the listener hears {type(event).__name__} in {event.scope}")

    return [api.Listener("example", [api.SprintPlanned, api.EvidenceRecorded, api.TaskReviewed], notify)]
