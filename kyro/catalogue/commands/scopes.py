from kyro.catalogue.command import DIGEST, SCOPE, Command, argument, remark, switch, value
from kyro.verbs import endings, scopes
from kyro.views.answers import change
from kyro.views.status import scopes_text, status_text
from kyro.views.terminal import drawn

REASON = value("--reason", "why", required=True)
SUCCESSOR = value("--superseded-by", "the scope that replaces it", metavar="SCOPE")

COMMANDS = {
    "scope list": Command(scopes.list_scopes, scopes_text, terminal_view=drawn(scopes_text)),
    "scope inspect": Command(scopes.inspect, status_text, [SCOPE], terminal_view=drawn(status_text)),
    "scope set-active": Command(scopes.set_active, change, [argument("name", "SCOPE", "its name")], writes=True),
    "scope complete": Command(
        endings.complete,
        change,
        [
            SCOPE,
            remark("--summary", "what it achieved"),
            switch("--accept-open-debt", "complete it although debt is unresolved"),
            value("--reason", "why that debt can stay"),
        ],
        writes=True,
    ),
    "scope reopen": Command(endings.reopen, change, [SCOPE, REASON], writes=True),
    "scope retire": Command(
        endings.retire,
        change,
        [SCOPE, REASON, SUCCESSOR, DIGEST],
        writes=True,
        example='kyro scope retire old-shop --reason "Replaced by the new shop."',
    ),
    "scope discard": Command(endings.discard, change, [SCOPE, REASON, SUCCESSOR, DIGEST], writes=True),
}
