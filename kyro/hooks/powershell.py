"""Reword a PowerShell command as the POSIX one that writes the same files, so that one set of rules judges both."""

import re
import shlex

# From a cmdlet or its alias to a program that changes the same arguments.
PROGRAMS = {
    "tee": "set-content sc add-content ac out-file tee-object clear-content clc new-item ni",
    "rm": "remove-item ri del erase rd rename-item rni ren move-item mi move",
    "cp": "copy-item cpi copy",
    "cd": "set-location sl chdir push-location pushd",
    "eval": "invoke-expression iex pwsh powershell cmd",
}
POSIX_NAMES = {name: program for program, names in PROGRAMS.items() for name in [program, *names.split()]}
WORD = r"""(?:'[^']*+'|"(?:`.|[^"`])*+"|`.|[^\s'"`;|&(){}<>,])++"""
HERE_STRING = r"""@(['"])\r?\n(?s:.*?)(?:\n\1@|\Z)"""
DOTNET_WRITE = r"(?i)::(?:Write|Append|Delete|Move|Create)\w*\("
LOCATING = ("get-item", "gi", "get-childitem", "gci", "ls", "dir", "join-path", "resolve-path")
# How the names begin of parameters whose value is no path.
NO_PATH = ("-val", "-inp", "-err", "-ea", "-warn", "-enc", "-item", "-filt", "-incl", "-excl")
MOST_CHARACTERS = 2**16


def as_posix(command: str) -> str:
    text = re.sub(HERE_STRING, "''", re.sub(r"`\r?\n", " ", command[:MOST_CHARACTERS]))
    text = re.sub(DOTNET_WRITE, "; tee ", text)
    commands: list[list[str]] = [[]]
    for token in re.findall(rf"#[^\n]*|{WORD}|[\d*]?>>?|[;|&(){{}}\n]", text):
        if token in ";|&(){}\n":
            commands.append([])
        elif not token.startswith("#"):
            commands[-1].append(token)
    commands = [words for words in commands if words]
    return " ; ".join(_reworded(words, commands[max(n - 1, 0) : n + 2]) for n, words in enumerate(commands))


def _reworded(tokens: list[str], around: list[list[str]]) -> str:
    words = [_unquoted(token) for token in tokens if token not in ("*", ".")]
    if words[1:2] == ["="]:
        words = words[2:]
    if not words:
        return ""
    program = words[0].lower().rpartition("/")[2].removesuffix(".exe")
    arguments = words[1:]
    if POSIX_NAMES.get(program) == "eval" and arguments:
        return as_posix(" ".join(word for word in arguments if not re.fullmatch(r"[-/]\w+", word)))
    if program in POSIX_NAMES:
        program, arguments = POSIX_NAMES[program], _paths_last(arguments)
        # With no path of its own, it gets one from a pipe or from brackets.
        arguments = arguments or [_unquoted(other[-1]) for other in around if other[0].lower() in LOCATING]
    return " ".join(">" if re.fullmatch(r"[\d*]?>>?", word) else shlex.quote(word) for word in [program, *arguments])


def _paths_last(arguments: list[str]) -> list[str]:
    """Leave out the names of parameters and any text to write, and put a copy's destination at the end."""
    kept, destination, name = [], [], ""
    for argument in arguments:
        if argument.startswith("-"):
            name, _, argument = argument.partition(":")
            name = name.lower()
        if argument:
            if name.startswith("-dest"):
                destination.append(argument)
            elif not name.startswith(NO_PATH):
                kept.append(argument)
            name = ""
    return kept + destination


def _unquoted(token: str) -> str:
    parts = re.findall(r"""'([^']*)'|"((?:`.|[^"`])*)"|([^'"]+)""", token)
    return "".join(single + re.sub(r"`(.)", r"\1", double + bare) for single, double, bare in parts).replace("\\", "/")
