"""What a shell command would write and which Kyro verbs it would call, as far as its words show."""

import os
import re
import shlex

HEREDOC = r"""(?<!<)<<-?\s*['"]?(\w+)['"]?"""
# shlex takes time with the square of a word's length.
MOST_CHARACTERS_PARSED = 2**16
STREAM_NUMBER = r"\s\d(?=[<>])"
PUNCTUATION = "();<>|&\n`"
PREFIXES = {"env", "sudo", "time", "command", "exec", "nohup", "timeout", "xargs", "uv", "uvx", "poetry", "pipx", "run"}
KEYWORDS = {"then", "do", "else", "if", "while", "{", "!"}
CHANGE_EVERY_ARGUMENT = {"rm", "rmdir", "unlink", "mv", "tee", "sponge", "truncate", "shred"}
CHANGE_THE_LAST = {"cp", "install", "ln", "rsync"}
INTERPRETERS = ("python", "node", "ruby", "perl", "deno", "bun")
SCRIPT_WRITES = r"""write|dump\(|unlink|remove\(|['"][wa]b?\+?['"]"""


def effects(command: str, cwd: str) -> tuple[list[str], list[list[str]]]:
    """Return the paths that a shell command would write, and the arguments of each `kyro` call in it."""
    written: list[str] = []
    kyro_calls: list[list[str]] = []
    bare = _without_heredocs(command.replace("\\\n", " "))[:MOST_CHARACTERS_PARSED]
    runs_a_script = False
    for words, targets in _simple_commands(re.sub(STREAM_NUMBER, " ", bare)):
        program, *arguments = words or [""]
        program = os.path.basename(program).removesuffix(".exe")
        if program == "cd" and arguments:
            cwd = os.path.join(cwd, arguments[-1])
        elif program == "kyro":
            kyro_calls.append(arguments)
        elif program.startswith("python") and arguments[:2] == ["-m", "kyro"]:
            kyro_calls.append(arguments[2:])
        elif program in ("sh", "bash", "zsh", "eval") and arguments:
            inner_written, inner_calls = effects(arguments[-1], cwd)
            written += inner_written
            kyro_calls += inner_calls
        else:
            targets += _changed_arguments(program, arguments)
            if program.startswith(INTERPRETERS) and "-m" not in arguments and not runs_a_script:
                runs_a_script = True
                targets += _written_by_a_script(command)
        written += [os.path.join(cwd, target) for target in targets]
    return written, kyro_calls


def _without_heredocs(command: str) -> str:
    lines = command.split("\n")
    last_seen = {line.strip(): number for number, line in enumerate(lines)}
    kept, awaited = [], None
    for number, line in enumerate(lines):
        if awaited:
            awaited = None if line.strip() == awaited else awaited
        elif (opening := re.search(HEREDOC, line)) and last_seen.get(opening[1], 0) > number:
            kept.append(line[: opening.start()] + line[opening.end() :])
            awaited = opening[1]
        else:
            kept.append(line)
    return "\n".join(kept)


def _changed_arguments(program: str, arguments: list[str]) -> list[str]:
    paths = [argument for argument in arguments if not argument.startswith("-")]
    in_place = any(re.match(r"-[a-z]*i|--in-?place", argument) for argument in arguments)
    if program in CHANGE_EVERY_ARGUMENT or (program in ("sed", "perl", "yq") and in_place):
        return paths
    return paths[-1:] if program in CHANGE_THE_LAST else []


def _written_by_a_script(whole_command: str) -> list[str]:
    if re.search(SCRIPT_WRITES, whole_command):
        return re.findall(r"""['"]([^'"\s]{0,300}\.agents/kyro/[^'"\s]{1,300}\.\w+)\\?['"]""", whole_command)
    return []


def _simple_commands(command: str) -> list[tuple[list[str], list[str]]]:
    """Split shell text into commands, each as its program with arguments and the files that its output is sent to."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[tuple[list[str], list[str]]] = [([], [])]
    redirect = ""
    try:
        for token in lexer:
            words, targets = commands[-1]
            if token and not token.strip(PUNCTUATION):
                redirect = token if "<" in token or ">" in token else ""
                if not redirect:
                    commands.append(([], []))
            elif redirect:
                targets += [token] if ">" in redirect else []
                redirect = ""
            elif words or not _only_leads_in(token):
                words.append(token)
    except ValueError:
        pass  # An unclosed quote: judge what came before it.
    return commands


def _only_leads_in(word: str) -> bool:
    return word in PREFIXES or word in KEYWORDS or "=" in word or word[:1] == "-" or word[:1].isdigit()
