"""The facts of `--json` answers: each verb's keys and types, and each call's values that programs switch on."""

import json
import shlex
from collections import defaultdict

from kyro import Kyro, KyroError

TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
# Objects whose keys are data, such as file names or a schema's properties.
KEYED_BY_DATA = {"fingerprint", "properties"}
SWITCHED_ON = {
    *("proof", "taskProof", "status", "standing", "taskStanding", "nextAction", "nextTaskId"),
    *("result", "outcome", "stopped", "files_changed"),
}
ENVELOPE = {".schemaVersion", ".ok", ".command", ".phase", ".error.code"}


def keys(value, path=""):
    if path:
        yield f"{path}: {TYPES.get(type(value), 'null')}"
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        is_data = path.rpartition(".")[2] in KEYED_BY_DATA
        for key, inner in value.items():
            yield from keys(inner, f"{path}.{'*' if is_data else key}")


def values(value, path=""):
    parent, _, key = path.rpartition(".")
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from values(inner, f"{path}.{name}")
    elif path in ENVELOPE or key in SWITCHED_ON or parent.endswith(".taskSummary"):
        yield f"{path} = {json.dumps(value)}"
    elif isinstance(value, list):
        # A row without an id, such as one of the doctor's, may come and go with the machine.
        for row in value:
            if isinstance(row, dict) and "id" in row:
                yield from values(row, f"{path}[{row['id']}]")


class Transcript:
    """Makes calls in a project and notes their facts. It judges nothing, so one break does not hide the next."""

    def __init__(self, project):
        self.project = project
        self.keys, self.values = defaultdict(set), {}

    def call(self, line, given=None, *, sdk=None, env=None, shown=None):
        """Returns the answer's `data`. `sdk` repeats a refused call on a `Kyro`, to note the exception."""
        words, stdin = [*shlex.split(line), "--json"], json.dumps(given) if given else ""
        result = self.project.spawn(*words, stdin=stdin, env=env) if env else self.project.run(*words, stdin=stdin)
        answer = json.loads(result.out)
        outcome = "" if answer["ok"] else f" refused with {answer['error']['code']}"
        self.keys[answer["command"] + outcome].update(keys(answer))
        raised = [self._raised(sdk)] if sdk else []
        self.note(f"kyro {shown or line}", [f"exits with {result.code}", *raised, *values(answer)])
        return answer.get("data", {})

    def calls(self, *lines):
        for line in lines:
            self.call(line)

    def apply(self, line, given=None):
        """Preview a two-step change, then apply it."""
        digest = self.call(line, given)["digest"]
        self.call(f"{line} --digest {digest} --yes", given, shown=f"{line} --digest DIGEST --yes")

    def note(self, what, facts):
        earlier = sum(subject.rpartition(" #")[0] == what for subject in self.values)
        self.values[f"{what} #{earlier + 1}"] = set(facts)

    def _raised(self, sdk):
        try:
            sdk(Kyro(self.project.root))
        except KyroError as error:
            return f"the SDK raises {type(error).__name__} with {error.code}"
        return "the SDK raises nothing"
