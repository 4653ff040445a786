"""Choose the script of a package.json to use as a check: one that does real work and does not run for ever."""

import re

from kyro.domain.evidence import shell

CALLS_A_SCRIPT = r"\b(?:npm|pnpm|yarn|bun) +(?:run(?:-script)? +)?([\w:.-]+)"
RUNS_THE_PACKAGES = (
    r"\b(turbo|nx|lerna|wsrun|cd)\b|\bnpm\b[^&;]* (--workspaces?|-ws?|--prefix)\b"
    r"|\b(pnpm|bun)\b[^&;]* (-r|--recursive|--filter|-F|--dir|-C)\b|\byarn (workspaces?|--cwd)\b"
)
# Plain `vitest` is not among these, since it watches only at a terminal, and a check has none.
WATCHES = (
    r"--watch(All)?(=true)?(?!\S)|\b(mocha|vitest|ava|tsc)\b.* -w(?!\S)|\bvitest (watch|dev)\b|\bnodemon\b"
    r"|\b(react-scripts|craco|react-app-rewired|ng) test\b|\bkarma start\b|\bcypress open\b"
)
ENDS = r"--watch(All)?[= ]false|--no-watch|--single-run|--run(?!\S)|\bCI=(true|1)\b"
FLAGS_THAT_END_IT = {
    r"\bvitest\b": "--run",
    r"\bjest\b.*--watchAll|\b(react-scripts|craco|react-app-rewired) test\b": "--watchAll=false",
    r"\bjest\b|\bng test\b": "--watch=false",
    r"\bkarma start\b": "--single-run",
}
VARIANTS = ("ci", "run", "once", "unit")

Scripts = dict[str, str]


def choose(scripts: Scripts, kind: str) -> tuple[str, str] | None:
    """Return the script to run for `test` or `lint`, with any flag that it needs in order not to watch files."""
    names = [name for name in (kind, *(f"{kind}:{variant}" for variant in VARIANTS)) if _does_work(scripts, name)]
    for name in names:
        if not watches(scripts, name):
            return name, ""
    for name in names:
        # A flag reaches only the last command of the script itself.
        *before, last = re.split(r"[&|;]+", scripts[name])
        if re.search(WATCHES, last) and not watches(scripts | {name: ";".join(before)}, name):
            for runner, flag in FLAGS_THAT_END_IT.items():
                if re.search(runner, last):
                    return name, flag
    return None


def watches(scripts: Scripts, name: str) -> bool:
    return any(
        re.search(WATCHES, script) and not re.search(ENDS, script) for script in with_those_called(scripts, name)
    )


def runs_the_packages(scripts: Scripts, name: str) -> bool:
    return any(re.search(RUNS_THE_PACKAGES, script) for script in with_those_called(scripts, name))


def with_those_called(scripts: Scripts, name: str) -> list[str]:
    names = [name]
    for caller in names:
        names += sorted(set(re.findall(CALLS_A_SCRIPT, scripts.get(caller, ""))) - set(names))
    return [scripts[name] for name in names if name in scripts]


def _does_work(scripts: Scripts, name: str) -> bool:
    script = scripts.get(name, "")
    programs = [stage[0] for stages in shell.pipelines(script) for stage in stages]
    return bool(script.strip()) and not (programs and set(programs) <= set(shell.DO_NOTHING))
