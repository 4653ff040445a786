"""Whether a line holds a secret, by the rules of detect-secrets. Nothing is ever sent anywhere to be verified."""

import re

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
NEWER_FORMS = {
    "Anthropic API Key": r"sk-ant-[a-z]+\d\d-[\w-]{40}",
    "GitHub Token": r"github_pat_\w{60}",
    "Google API Key": r"AIza[\w-]{35}",
}
PLACEHOLDER = r"(?i)example|sample|dummy|fake|test|changeme|placeholder|your|xxx|\.\.\.|[(\[{$]"


def secret_kind(path: str, line: str) -> str | None:
    for detector in BY_FORM:
        if any(detector.analyze_string(line)):
            return str(detector.secret_type)
    for kind, pattern in NEWER_FORMS.items():
        if re.search(pattern, line):
            return kind
    if any(map(_is_opaque, basic_auth.BasicAuthDetector().analyze_string(line))):
        return "password in a URL"
    file_type = determine_file_type("settings.ini" if ".env" in path else path)
    rules = keyword.REGEX_BY_FILETYPE.get(file_type, keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP)
    if any(map(_is_opaque, keyword.KeywordDetector().analyze_string(line, denylist_regex_to_group=rules))):
        return "password or key in an assignment"
    return None


def _is_opaque(value: str) -> bool:
    """A name alone proves little: tests are full of `password = "hunter2"`."""
    mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])\S{10,}", value) is not None
    return mixed and not re.search(PLACEHOLDER, value) and not heuristic.is_sequential_string(value)
