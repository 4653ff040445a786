"""An agent that does exactly what each brief says, and nothing else."""

import json
import shlex

from tests.support import sprint_plan, task


def take_step(project, *scope):
    """Run the brief's nextCommand as written. Returns the route that it was on."""
    brief = project.ok("next", *scope)
    if brief["nextAction"] == "done":
        assert brief["nextCommand"] is None
        return "done"
    if brief["nextAction"] == "plan_sprint":
        slug = brief["nextSprint"]["slug"] if brief["nextSprint"] else "more"
        musts = [need["id"] for need in brief["specRequirements"] if need.get("priority") == "must"]
        scenarios = [
            {"id": f"of-{name}", "requirement": name, "given": "g", "when": "w", "then": "t"} for name in musts
        ]
        plan = sprint_plan(task("T1", scenario_refs=[scenario["id"] for scenario in scenarios]), slug=slug)
        project.write("plan.json", json.dumps({"scope": brief["scope"], **plan, "scenarios": scenarios}))
    program, *words = shlex.split(brief["nextCommand"])
    assert program == "kyro"
    project.ok(*words)
    return brief["nextAction"]


def follow_to_the_end(project, *scope):
    routes = []
    while "done" not in routes:
        assert len(routes) < 100, f"the briefs lead in a circle: {routes[-6:]}"
        routes.append(take_step(project, *scope))
    return routes


def diagnoses(project):
    """What `doctor --artifacts` has to say other than PASS."""
    return [line for line in project.run("doctor", "--artifacts").out.splitlines() if line[:6] in ("[WARN]", "[FAIL]")]
