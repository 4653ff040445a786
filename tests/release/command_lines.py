"""Command lines that the release understood: for each verb the shortest, then one for each spelling and choice."""

import shlex

# These run until they are stopped, so test_interface.py starts each once, with all its flags.
SERVERS = ("serve", "mcp serve")
# Flags that the verb accepts only beside others. The key None stands for every other flag.
COMPANIONS = {
    "plan": {None: "--from x", "--digest": "--from x --roadmap"},
    "record-evidence": {
        None: "--summary x",
        "--disposition": "--reason x",
        "--reason": "--disposition deferred",
        "--target": "--disposition deferred --reason x",
    },
}
OTHER_FORMS = [
    *("", "--help", "-h", "help", "help review", "--version", "-V", "--version --json", "debt --help", "review -h"),
    *("--json status", "--scope x status", "debt --json list", "--scope x debt list", "status FULL"),
    *("scope", "debt", "rule", "adr", "decision", "learn", "check", "config", "plugin"),
    *("debt add --title --force", "debt add --title x --note ''", "recall -- -x", "recall two words"),
    *("next --task --json", "start --dry-run x", "checkpoint post-edit a b", "gate x --threshold 80%"),
]


def declared():
    """Reads the release's own declarations, since `--help` hides some flags. Only the recorder calls this."""
    from kyro.catalogue.command import options_of
    from kyro.catalogue.index import ALIASES, every_command

    commands = {name: command for name, command in every_command().items() if name not in SERVERS}
    commands |= {alias: commands[name] for alias, name in ALIASES.items()}
    return {name: list(dict.fromkeys(_lines(name, options_of(command)))) for name, command in commands.items()}


def _lines(verb, options):
    def line(tried=None, *words):
        companions = COMPANIONS.get(verb, {})
        beside = companions.get(tried and tried.names[0], companions.get(None, "")).split()
        beside = [] if beside and tried and beside[0] in tried.names else beside
        # An optional positional argument is reached only past those before it.
        before = options[: options.index(tried)] if tried and not _is_flag(tried) else []
        needed = [one for one in options if one is not tried and (_is_required(one) or one in before)]
        given = [word for one in needed for word in _given(one)]
        return shlex.join([*verb.split(), *given, *beside, *words])

    yield line()
    for option in options:
        values = option.settings.get("choices") or ["1"]
        if not _is_flag(option):
            is_last = not any(_is_required(one) and not _is_flag(one) for one in options[options.index(option) + 1 :])
            yield from (line(option, value) for value in values if is_last)
        elif option.is_switch:
            yield from (line(option, name) for name in option.names)
        else:
            first = option.names[0]
            yield from (line(option, name, values[0]) for name in option.names)
            yield from (line(option, f"{first}={value}") for value in values)
            yield line(option, first, values[0].upper())
            if option.is_list:
                yield line(option, first, values[0], first, values[-1])
            if option.settings.get("nargs") == "?":
                yield line(option, first)


def _is_required(option):
    return option.is_required or option.settings.get("nargs") == "+"


def _is_flag(option):
    return option.names[0].startswith("-")


def _given(option):
    value = (option.settings.get("choices") or ["1"])[0]
    return [option.names[0], value] if _is_flag(option) else [value]
