"""Scan lines for debug leftovers and secrets. The slow rules run only on lines that pass a quick check."""

import re

ALLOW_MARKS = ("pragma: allowlist secret", "kyro: allow", "gitleaks:allow")
MAX_LINE = 2000
# The path of text that is in no file.
NO_FILE = ""

SCRIPTS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte")
# A sign that any such line contains, the kinds of file that it matters in, and the pattern that confirms it.
LEFTOVERS = (
    ("breakpoint(", ("py",), r"^\s*breakpoint\(\)"),
    ("set_trace(", ("py",), r"\b(i?pdb|pudb)\.set_trace\(\)"),
    ("DEBUG", ("py",), r"""^\s*print\(f?["']\W*DEBUG"""),
    ("console.", SCRIPTS, r"(^|[;{])\s*console\.(log|debug|trace)\("),
    ("debugger", SCRIPTS, r"(^|[;{])\s*debugger\s*(;|$)"),
    (".only(", SCRIPTS, r"\b(it|test|describe)\.only\("),
    ("dbg!", ("rs",), r"\bdbg!\("),
    ("binding.", ("rb",), r"\bbinding\.(pry|irb)\b"),
    ("spew.", ("go",), r"\bspew\.Dump\("),
    ("var_dump", ("php",), r"\bvar_dump\("),
)
GITLAB_SIGNS = (
    *("glpat-", "gloas-", "gldt-", "glrt-", "glrtr-", "glcbt-", "glptt-", "glft-", "glimt-", "glagent-", "glwt-"),
    *("glsoat-", "glffct-", "GR1348941"),
)
# Loading the scanner takes as long as fifteen starts of Python. Each of its rules that Kyro uses needs one of these.
TOKEN_SIGNS = (
    *("AKIA", "ASIA", "ABIA", "ACCA", "A3T", "AIza", "AccountKey=", "PRIVATE KEY", "PuTTY-User-Key", "T3BlbkFJ"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "pypi-AgE", "sk-ant-"),
    *("sk-proj-", "sk-svcacct-", "sk-admin-", *GITLAB_SIGNS),
    *("xox", "hooks.slack.com", "k_live_", "sq0csp-", "SG.", "eyJ", "_authToken="),
)
NAME_SIGNS = ("key", "secret", "passw", "pwd", "token")
# An assigned value that is long and mixes letters with digits.
OPAQUE_VALUE = r"""[=:>]\s*["'`]?(?=[^\s"'`]{0,200}\d)(?=[^\s"'`]{0,200}[A-Za-z])[^\s"'`(\[{.]{12}"""


class Hit:
    """One thing that a scan found. A secret stops the work, and anything else warns. Line 0 means the whole file."""

    def __init__(self, path: str, line: int, what: str, *, is_secret: bool = False) -> None:
        self.path = path
        self.line = line
        # Never the line itself, which may hold the secret.
        self.description = f"likely secret ({what})" if is_secret else what
        self.is_secret = is_secret

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.description}" if self.line else f"{self.path}: {self.description}"


def scan(path: str, lines: list[tuple[int, str]]) -> list[Hit]:
    """Find debug leftovers and likely secrets in a file's `lines`, each given with its number."""
    text = "\n".join(line for _, line in lines)
    kind = path.rpartition(".")[2].lower()
    leftovers = [pattern for sign, kinds, pattern in LEFTOVERS if kind in kinds and sign in text]
    tokens = [sign for sign in TOKEN_SIGNS if sign in text]
    hits = []
    for number, whole in lines:
        line = whole[:MAX_LINE]
        if (found := _leftover(line, leftovers)) and not is_allowed(whole):
            hits.append(Hit(path, number, f"debug leftover ({found})"))
        if may_hold_a_secret(line, tokens) and not is_allowed(whole):
            from kyro.scanning.secrets import secrets_in

            if secret := next(secrets_in(path, line), None):
                hits.append(Hit(path, number, secret.kind, is_secret=True))
    return hits


def is_allowed(line: str) -> bool:
    return any(mark in line for mark in ALLOW_MARKS)


def _leftover(line: str, patterns: list[str]) -> str | None:
    return next((found[0].strip(" \t;{(") for pattern in patterns if (found := re.search(pattern, line))), None)


def may_hold_a_secret(line: str, tokens: list[str]) -> bool:
    if any(sign in line for sign in tokens) or ("://" in line and "@" in line):
        return True
    lowered = line.lower()
    return any(sign in lowered for sign in NAME_SIGNS) and re.search(OPAQUE_VALUE, line) is not None
