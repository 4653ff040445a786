"""For `verify --base`: run the tests again without any of a pull request's changes."""

from collections.abc import Sequence

from kyro.app.grading import fit_to_store
from kyro.app.run_checks import stored_name
from kyro.app.session import Session
from kyro.domain.evidence.grades import Finding
from kyro.domain.evidence.verification import Retrial, present_names, recorded_tests
from kyro.domain.model import Task
from kyro.proof.changes import since_commit
from kyro.proof.contents import Contents
from kyro.proof.edits import Edits
from kyro.proof.experiment.change import Subject
from kyro.proof.experiment.checks import Ran
from kyro.proof.experiment.run import experiment
from kyro.proof.revisions import where_head_left


def pull_request(session: Session, base: str) -> Edits:
    """Return the edits since this branch left `base`. Call it before the checks run, since they may write files."""
    return since_commit(session.workspace, where_head_left(session.workspace.root, base))


def retry(session: Session, edits: Edits, tasks: Sequence[Task], checks: Sequence[Ran]) -> tuple[Finding, Retrial]:
    passing = {stored_name(name): name for check in checks for name in check.passing}
    recorded = present_names([name for task in tasks for name in recorded_tests(task)], passing)
    subject = Subject(session.workspace.root, Contents(session.workspace), edits)
    with experiment(subject, checks, session.show) as ready:
        finding = fit_to_store(ready.run([passing[name] for name in recorded.values()], whole_suite=False))
        found = ready.verdicts
    faults = found.hollow | found.weak | {name: f"{name} passes on the base too" for name in found.passing}
    if finding.is_unnoticed:
        faults = {passing[name]: f"{name} passes on the base too" for name in recorded.values()} | faults
    if finding.is_unclear:
        faults = {}
    stored = {stored_name(name): stored_name(fault) for name, fault in faults.items()}
    return finding, Retrial(finding.failed_before, stored, finding.why)
