"""OpenCode, headless. It takes piped input as its prompt, and an agent's permissions only from its settings."""

import json
import os

from kyro.assets import ASSETS
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.hosts import documents
from kyro.hosts.runners import headless
from kyro.hosts.runners.runner import CHECK_COMMAND, Job, Printed, Reply, Runner, trouble_in

AGENT = "kyro-worker"
SETTINGS = "OPENCODE_CONFIG_CONTENT"
# The last rule that matches wins. A tool that is wholly denied is not offered, and nor is any path outside the tree.
READER = {
    "*": "deny",
    "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
    "grep": "allow",
    "glob": "allow",
}
# OpenCode matches each command of a line, together with its redirections.
CHECKING = {
    f"{CHECK_COMMAND} *": "allow",
    f"{CHECK_COMMAND}*>*": "deny",
    f"{CHECK_COMMAND}* 2>&1": "allow",
    f"{CHECK_COMMAND}*>*>*": "deny",
}
IMPLEMENTER = READER | {"edit": "allow", "bash": {"*": "deny", **CHECKING}}
# The tools for which the user's own rules hold, each with the answer that stands in for their "ask".
READERS_ANSWERS = {"read": "deny", "grep": "allow", "glob": "allow"}
IMPLEMENTERS_ANSWERS = READERS_ANSWERS | {"edit": "allow", "bash": "deny", "webfetch": "deny", "websearch": "deny"}
DENIALS = ("The user has specified a rule which prevents", "The user rejected permission")
# For a model that it does not know, it says only "Unexpected server error".
OWN_ERROR = "an unknown model or another error of its own"


def _command_line(job: Job) -> list[str]:
    if job.model and "/" not in job.model:
        raise invalid(
            f"OpenCode names a model as PROVIDER/MODEL, which {job.model} is not",
            "give --model one that `opencode models` lists",
        )
    program, *model = headless.invocation("opencode", job)
    # Without a title, it would ask a model for one.
    return [program, "run", *model, "--format=json", f"--agent={AGENT}", f"--title=kyro-{job.role}"]


def _variables(job: Job) -> dict[str, str]:
    settings = documents.parse(os.environ.get(SETTINGS, "").encode(), SETTINGS)
    agents, plugins = settings.get("agent", {}), settings.get("plugin", [])
    if not (isinstance(agents, dict) and isinstance(plugins, list)):
        raise invalid(f"in {SETTINGS}, `agent` must be an object and `plugin` a list", documents.REMEDY)
    permission, answers = (IMPLEMENTER, IMPLEMENTERS_ANSWERS) if job.may_edit else (READER, READERS_ANSWERS)
    options = {"agent": AGENT, "insteadOfAsking": answers, "last": {"bash": CHECKING}}
    settings["agent"] = agents | {AGENT: {"mode": "primary", "permission": permission}}
    settings["plugin"] = [*plugins, [(ASSETS / "hooks" / "opencode" / "worker.js").as_uri(), options]]
    return {SETTINGS: json.dumps(settings)}


def _read(job: Job, printed: Printed) -> Reply:
    events = headless.events_in(printed)
    said, steps = _parts(events, "text"), _parts(events, "step_finish")
    errors = [event["error"] for event in events if event["type"] == "error"]
    if printed.exit_code and errors:
        text, trouble = _failure(errors[0], printed)
    else:
        text = "\n".join(part["text"] for part in said if part["messageID"] == said[-1]["messageID"])
        trouble = None if steps else headless.start_trouble(printed, events)
    calls = _parts(events, "tool_use")
    denied = [_call_text(call) for call in calls if call["state"].get("error", "").startswith(DENIALS)]
    if not steps:
        return Reply(text, trouble, denied)
    used = [step["tokens"] for step in steps]
    return Reply(
        text,
        trouble,
        denied,
        input_tokens=sum(tokens["input"] + sum(tokens["cache"].values()) for tokens in used),
        output_tokens=sum(tokens["output"] + tokens["reasoning"] for tokens in used),
        # It gives 0 for a model whose price it does not know.
        cost_usd=sum(step["cost"] for step in steps) or None,
    )


def _parts(events: list[Json], kind: str) -> list[Json]:
    return [event["part"] for event in events if event["type"] == kind]


def _failure(error: Json, printed: Printed) -> tuple[str, str | None]:
    name, details = error.get("name", ""), error.get("data", {})
    text = details.get("message") or name
    if name == "ProviderAuthError":
        return text, "a missing login"
    if name == "ContextOverflowError":
        return text, None
    if name == "APIError":
        return text, headless.api_trouble(details.get("statusCode"), text)
    return text, trouble_in(text) or OWN_ERROR


def _call_text(call: Json) -> str:
    given = call["state"].get("input", {})
    return headless.call_text(call["tool"], {"path": given["filePath"]} if "filePath" in given else given)


RUNNER = Runner("opencode", _command_line, _read, _variables)
