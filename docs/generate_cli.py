"""Write docs/cli.md from the verbs' declarations. Run with `make docs`."""

from collections.abc import Iterable
from pathlib import Path

from kyro.app.declaration import Command
from kyro.app.options import COMMON, WRITING, Option
from kyro.commands import ALIASES, GROUPS, family

PAGE = Path(__file__).with_name("cli.md")
INTRODUCTION = """\
# Command reference

<!-- Written by docs/generate_cli.py. Change the commands, then run `make docs`. -->

`kyro VERB --help` prints the same facts. `kyro --version` prints the version.

The exit status is 0 when done, 1 when refused or a check failed, 2 for wrong usage, 70 for a bug in Kyro and 130 when
interrupted. Kyro prompts only when standard input is a terminal. `--json` prints one object on standard output:

```text
{"schemaVersion": 1, "ok": true, "command": ..., "phase": "result|preview|applied|noop", "data": {...}}
{"schemaVersion": 1, "ok": false, "command": ..., "error": {"code": ..., "message": ..., "remedy": ...}}
```"""


def row(option: Option) -> str:
    meaning = option.help + (" (required)" if option.required and option.flags else "")
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{option.usage}`", meaning)) + " |"


def table(options: Iterable[Option]) -> str:
    rows = [row(option) for option in options if option.help]
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows]) if rows else ""


def section(name: str, command: Command) -> list[str]:
    spellings = "".join(f", kyro {alias}" for alias, verb in ALIASES.items() if verb == name)
    return [
        f"### kyro {name}{spellings}",
        command.summary + (" *Writes.*" if command.writes else ""),
        table(command.options),
        command.example and f"```sh\n{command.example}\n```",
    ]


def page() -> str:
    blocks = [INTRODUCTION, "Every verb takes:", table(COMMON), "A verb marked *Writes* also takes:", table(WRITING)]
    for heading, verbs in GROUPS.items():
        blocks.append(f"## {heading}")
        for verb in verbs:
            for name, command in family(verb).items():
                blocks += section(name, command)
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
