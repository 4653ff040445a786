"""Hiding secrets in text that is shown or logged.

`scanning` blocks work, so it flags only what is surely a secret. A mask costs little, so this hides what may be one.
"""

import re
from collections.abc import Mapping

MASK = "***"
SHORTEST_SECRET = 8

SECRET_NAME = (
    r"(?:(?i:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key)|_KEY|_PAT)"
)
# No value holds a character that a shell acts on, so a mask never hides what a command would run.
WORD = r"""[^\s"'`$;&|<>(),\\]"""
VALUE = rf"""(?!(?i:none|null|true|false)\b)(?:"[^"`$\n]+"|'[^'\n]+'|(?![=-]){WORD}+)"""
OPAQUE = rf"(?={WORD}{{0,64}}\d){WORD}{{{SHORTEST_SECRET},}}"

# The first group stays, and the rest of the match is hidden.
PATTERNS = (
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s)[\w+/=\s]+(?=\s|$)",
    r"""(://[^\s/:@"']*:)[^\s/"'`$;|]+(?=@)""",
    r"(https?://)[\w.-]{20,}(?=@)",
    r"(hooks\.slack\.com/services/)[\w/]+",
    rf"((?i:authorization)[\"']?: *[\"']?(?i:bearer|basic|token) +){WORD}+",
    rf"(\bBearer +){OPAQUE}",
    rf"""(\s(?:-u|--user)[ =]["']?[\w.@-]+:)(?!\d+\b){WORD}+""",
    rf"((?<![\w-])--[\w-]{{0,40}}{SECRET_NAME} +){VALUE}",
    rf"({SECRET_NAME}=|[?&](?:key|sig|signature)=){VALUE}",
    rf"""({SECRET_NAME}["']? ?[:=] *["']?){OPAQUE}""",
    r"""((?i:passw(?:or)?d)["']? ?[:=] *["'])[^"'`$\n]+""",
    r"()(?<![\w-])(?:gh[pousr]_|github_pat_|sk-|[sr]k_live_|xox[a-z]-|npm_|pypi-|hf_|AIza)(?=[\w-]{0,64}[A-Z\d])[\w-]{24,}",
    r"()\b(?:gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-|GR1348941)(?=[\w-]{0,64}[A-Z\d])[\w-]{20,}",
    r"()\b(?:AKIA|ASIA)[A-Z\d]{16}\b",
    r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
)


def masked(text: str, variables: Mapping[str, str]) -> str:
    """Hide what looks like a secret, and the value of each variable that is named like one."""
    secrets = [value for name, value in variables.items() if _holds_a_secret(name, value)]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    for pattern in PATTERNS:
        text = re.sub(pattern, rf"\1{MASK}", text)
    return text


def _holds_a_secret(name: str, value: str) -> bool:
    return len(value) >= SHORTEST_SECRET and re.search(f"{SECRET_NAME}$", name) is not None
