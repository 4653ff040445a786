"""The secrets in a line, by the rules of detect-secrets. Nothing is ever sent anywhere to be verified."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from detect_secrets.filters import heuristic
from detect_secrets.plugins import (
    aws,
    azure_storage_key,
    basic_auth,
    github_token,
    gitlab_token,
    jwt,
    keyword,
    npm,
    openai,
    private_key,
    pypi_token,
    sendgrid,
    slack,
    square_oauth,
    stripe,
)
from detect_secrets.util.filetype import determine_file_type

from kyro.scanning.scan import GITLAB_SIGNS, NO_FILE

# Its entropy rules are left out: they flag every digest and lock file, and a hit here stops the work.
BY_FORM = (
    aws.AWSKeyDetector(),
    azure_storage_key.AzureStorageKeyDetector(),
    github_token.GitHubTokenDetector(),
    gitlab_token.GitLabTokenDetector(),
    jwt.JwtTokenDetector(),
    npm.NpmDetector(),
    openai.OpenAIDetector(),
    private_key.PrivateKeyDetector(),
    pypi_token.PypiTokenDetector(),
    sendgrid.SendGridDetector(),
    slack.SlackDetector(),
    square_oauth.SquareOAuthDetector(),
    stripe.StripeDetector(),
)
GITLAB = "|".join(GITLAB_SIGNS)
NEWER_FORMS = {
    "Anthropic API Key": r"sk-ant-[a-z]+\d\d-[\w-]{40}",
    "GitHub Token": r"github_pat_\w{60}",
    # A capital letter tells these two from a long name with hyphens in it.
    "GitLab Token": rf"\b(?:{GITLAB})(?=[\w-]{{0,64}}[A-Z]|[0-9a-f]{{20}})[\w-]{{20,}}(?:\.[0-9a-z]{{2,9}}){{0,2}}",
    "Google API Key": r"AIza[\w-]{35}",
    "OpenAI Token": r"\bsk-(?:proj|svcacct|admin)-(?=[\w-]{0,64}[A-Z])[\w-]{40}",
}
PLACEHOLDER = r"(?i)example|sample|dummy|fake|test|changeme|placeholder|your|xxx|\.\.\.|[(\[{$]"
# detect-secrets does not count `token` among the telling names, and takes a comment for a part of the value.
SECRET_NAME = r"(?:TOKEN|SECRET|PASSW(?:OR)?D|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)"
VALUE = r"""["']?([^\s"'`;&|,)]+)"""
IN_AN_ENV_FILE = rf"(?i){SECRET_NAME}[ \t]*=[ \t]*{VALUE}"
IN_A_COMMAND = rf"{SECRET_NAME}={VALUE}"
ENV_FILE = r"(^|/)\.env(rc|[.-][^/]*)?$|\.env$"
FILE_OF_COMMANDS = r"\.(sh|bash|zsh|ya?ml)$|(^|/)(Dockerfile|Makefile)[^/]*$"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def secrets_in(path: str, line: str) -> Iterator[Secret]:
    """Yield the secrets in a line, the most certain first. Two rules may find the same one."""
    for detector in BY_FORM:
        for found in _matches(detector.denylist, line):
            if any(detector.analyze_string(found[0])):
                yield _token(str(detector.secret_type), found)
    for kind, pattern in NEWER_FORMS.items():
        yield from (_token(kind, found) for found in re.finditer(pattern, line))
    for found in _matches(basic_auth.BasicAuthDetector.denylist, line):
        if _is_opaque(found[1]):
            yield Secret("password in a URL", *found.span(1))
    for rule, group in _assignments(path).items():
        for found in rule.finditer(line):
            if _is_opaque(found[group]):
                yield Secret("password or key in an assignment", *found.span(group))


def _matches(rules: Iterable[re.Pattern[str]], line: str) -> Iterator[re.Match[str]]:
    return (found for rule in rules for found in rule.finditer(line))


def _token(kind: str, found: re.Match[str]) -> Secret:
    """Return the span of the whole token, since a rule may match only its start, or the words around it too."""
    if found.re.groups and len(found[1] or "") >= 36:
        return Secret(kind, found.start(1), found.start(1) + len(re.split(r"""[\s"'`]""", found[1])[0]))
    return Secret(
        kind, found.start(), found.end() + len(re.split(r"[^\w-]", found.string[found.end() :], maxsplit=1)[0])
    )


def _assignments(path: str) -> dict[re.Pattern[str], int]:
    """Map each pattern for an assigned secret in this kind of file to its value's group. In code, it must be quoted."""
    file_type = determine_file_type("settings.ini" if ".env" in path else path)
    rules = dict(keyword.REGEX_BY_FILETYPE.get(file_type, keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP))
    path = path.replace("\\", "/")
    if re.search(ENV_FILE, path):
        rules[re.compile(IN_AN_ENV_FILE)] = 1
    elif path == NO_FILE or re.search(FILE_OF_COMMANDS, path):
        rules[re.compile(IN_A_COMMAND)] = 1
    return rules


def _is_opaque(value: str) -> bool:
    """Return whether a value looks like a real secret, and not like `hunter2` or another placeholder."""
    mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])\S{10,}", value) is not None
    return mixed and not re.search(PLACEHOLDER, value) and not heuristic.is_sequential_string(value)
