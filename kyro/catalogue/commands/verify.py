from kyro.catalogue.command import TIMEOUT, Command, switch, value
from kyro.domain.model import Json
from kyro.verbs.session import Answer, Session
from kyro.verbs.verify import verify
from kyro.views import verification
from kyro.views.printable import printable


def _inert(text: str) -> str:
    # Control characters go first: dropping them later could join the halves of a workflow command.
    return verification.without_workflow_commands(printable(text))


def _verify(
    session: Session,
    *,
    base: str | None = None,
    timeout: float | None = None,
    junit: str | None = None,
    github: bool = False,
) -> Answer:
    """Validate the state and run every passed task's checks again, as a gate for CI."""
    report = session.workspace.prepare_output(session.cwd.resolve() / junit) if junit else None
    if report:
        # A path that cannot be written fails before the slow part, and an older report cannot pass for this one.
        report.write_bytes(b"")
    answer = verify(session._replace(show=lambda line: session.show(_inert(line))), base=base, timeout=timeout)
    if report:
        report.write_bytes(verification.junit(answer.data))
    if github:
        answer.data["annotations"] = list(verification.annotations(answer.data))
    if failure := answer.failure:
        failure.message, failure.remedy = _inert(failure.message), _inert(failure.remedy)
    return answer


def _view(data: Json) -> str:
    return "\n".join([_inert(verification.text(data)), *data.get("annotations", [])])


COMMANDS = {
    "verify": Command(
        _verify,
        _view,
        [
            value(
                "--base",
                "repeat the experiment against REV, and verify sprints closed since",
                metavar="REV",
            ),
            value("--junit", "write a JUnit XML report", metavar="FILE"),
            switch("--github", "print GitHub Actions annotations"),
            TIMEOUT,
        ],
        example="kyro verify --base origin/main --junit kyro.xml",
    ),
}
