"""Run the whole experiment: find whether the checks notice a change, and whether it broke any old test."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from kyro.domain.evidence import file_kinds, shell
from kyro.domain.evidence.grades import NAMES_SHOWN, NO_CHECK, Finding
from kyro.domain.text import counted, unique
from kyro.proof import flaky, scratch
from kyro.proof.experiment import old_tests, thorough
from kyro.proof.experiment.change import Change, Subject
from kyro.proof.experiment.checks import Ran, Rerunner
from kyro.proof.experiment.copy import CannotTell, warm_build_folder
from kyro.proof.experiment.new_tests import Inquiry, Verdicts, no_verdicts
from kyro.store.workspace import Workspace


class Experiment:
    def __init__(self, subject: Subject, checks: Sequence[Ran], rerunner: Rerunner) -> None:
        self._subject, self._rerunner, self._all_checks = subject, rerunner, checks
        able = [
            check for check in checks if check.report or not (check.unread or shell.cannot_prove(check.command.run))
        ]
        self._unread = unique(check.unread for check in checks if check.unread)
        self._checks = sorted(able, key=lambda check: not check.is_suite)
        self._suites = [check for check in able if check.is_suite]
        results = {name: result for check in checks if check.report for name, result in check.results.items()}
        scripts = {name for check in self._suites for name in check.named_files if file_kinds.is_script(name)}
        self._change = Change(subject, results, scripts)
        self.verdicts = no_verdicts()
        self._flaky = results.keys() & flaky.known(Workspace(subject.root))

    def run(self, wanted: Collection[str] = (), *, whole_suite: bool = True) -> Finding:
        """Run the experiment. Without `whole_suite`, try only the `wanted` tests and those likely to notice."""
        finding = self._find(wanted, whole_suite)
        flaky.remember(Workspace(self._subject.root), self.verdicts.flaky)
        return finding._replace(flaky=sorted(self._flaky.union(self.verdicts.flaky)))

    def _find(self, wanted: Collection[str], whole_suite: bool) -> Finding:
        own = self._subject.own
        finding = Finding(changes_files=bool(own or self._subject.unsure))
        try:
            change = self._change
            is_source = any(file_kinds.is_source(path) and not change.is_only_comments(path) for path in change.code)
            # Only a runner's report shows that a file with an unusual name holds tests.
            edits_tests = change.edits_tests() or (None if self._unread else False)
            finding = finding._replace(changes_tests=edits_tests, changes_source=is_source)
        except CannotTell as error:
            return _unclear(finding, str(error))._replace(doubts=[f"Kyro could not try the old tests: {error}"])
        finding = self._with_losses(finding)
        try:
            return self._with_proof(finding, wanted, whole_suite)
        except CannotTell as error:
            return _unclear(finding, str(error))
        except OSError as error:
            return _unclear(finding, f"the copy could not be made or used ({error.strerror})")

    def survey(self) -> thorough.Survey:
        return thorough.survey(self._rerunner, self._change, self._checks)

    def _with_losses(self, finding: Finding) -> Finding:
        broken: dict[str, str] = {}
        dropped, doubts = [], [f"Kyro could not try the old tests: {why}" for why in self._unread]
        passing_now = [name for check in self._checks for name in check.passing]
        for check in self._suites:
            if failed := check.report and not check.command.tolerated and check.report.named("failed"):
                doubts.append(f"`{check.command.run}` passes although {failed[0]} fails")
            try:
                lost = old_tests.losses(self._rerunner, self._change, check, passing_now)
                broken |= {name: message for name, message in lost.broken.items() if name not in self._flaky}
                dropped += lost.dropped
            except (CannotTell, OSError) as error:
                doubts.append(f"Kyro could not try the old tests: {getattr(error, 'strerror', error)}")
        return finding._replace(broken=broken, dropped=unique(dropped), doubts=doubts)

    def _with_proof(self, finding: Finding, wanted: Collection[str], whole_suite: bool) -> Finding:
        change, found = self._change, self.verdicts
        if not self._all_checks:
            return finding._replace(why=NO_CHECK)
        if not finding.changes_files:
            return finding._replace(why="No file changed.", is_unnoticed=True)
        if not self._checks and not self._unread:
            return finding._replace(
                why="Its checks only lint, or do nothing, so none can fail without it.", is_unnoticed=True
            )
        checks = [check for check in self._checks if change.code or not check.is_suite]
        inquiries = [(check, Inquiry(self._rerunner, change, check, found, wanted)) for check in checks]
        likely = change.likely_to_notice().union(wanted)
        found.unclear.update({name: f"{name} is flaky" for name in sorted(self._flaky & likely)})
        tried = set(self._flaky)
        for is_second_round in (False, True):
            for check, inquiry in inquiries:
                names = [name for name in check.passing if name not in tried]
                if not is_second_round:
                    names = [
                        name
                        for name in names
                        if name in likely or (not check.can_choose and likely.intersection(names))
                    ]
                elif found.proving or (check.is_suite and not whole_suite):
                    continue
                if names:
                    tried.update(names)
                    inquiry.try_tests(names)
        unsure = [path for path in self._subject.unsure if not change.is_test(path)]
        if proving := [name for name in found.proving if not unsure or name in wanted]:
            return finding._replace(failed_before=proving, named_files=list(self._edited_by_name(proving)))
        if self._unread:
            raise CannotTell(self._unread[0])
        if self._subject.unsure:
            raise CannotTell(f"it cannot work out what {next(iter(self._subject.unsure))} held before this change")
        return self._without_proof(finding, [inquiry for _, inquiry in inquiries], whole_suite)

    def _without_proof(self, finding: Finding, inquiries: list[Inquiry], whole_suite: bool) -> Finding:
        found = self.verdicts
        if found.weak:
            return finding._replace(why=_sentence(next(iter(found.weak.values()))))
        if found.unclear:
            raise CannotTell(next(iter(found.unclear.values())))
        if not inquiries:
            return finding._replace(why="Only tests changed, so there is no code to take out.", is_unnoticed=True)
        if not whole_suite:
            return finding._replace(why="No added or edited test fails without this change.")
        for inquiry in inquiries:
            inquiry.require_sight_of_the_change()
        # A few names out of many untouched tests would tell nobody anything.
        edited = [name for name in found.passing if name in self._change.edited]
        named = edited or (found.passing if len(found.passing) <= NAMES_SHOWN else [])
        tried = [*found.hollow.values(), *(f"{name} passes on the old code" for name in named)]
        return finding._replace(why=_nothing_notices(found, self._suites), is_unnoticed=True, tried=tried)

    def _edited_by_name(self, proving: Sequence[str]) -> Iterator[str]:
        """Yield a warning if all proof is plain commands and one names a changed file: a `grep` can match a comment."""
        checks = [check for check in self._checks if not check.report and check.command.run in proving]
        for check in checks if len(checks) == len(proving) else ():
            if named := [path for path in self._subject.own if check.names(path)]:
                yield f"the proof is `{check.command.run}`, and the change edits {named[0]}, which that command names"


@contextmanager
def experiment(subject: Subject, checks: Sequence[Ran], show: Callable[[str], None]) -> Iterator[Experiment]:
    with scratch.folder() as folder, warm_build_folder(Workspace(subject.root), folder):
        yield Experiment(subject, checks, Rerunner(subject.root, folder, checks, list(subject.own), show))


def _nothing_notices(found: Verdicts, suites: Sequence[Ran]) -> str:
    if found.hollow:
        return "Its tests fail on the old code only because a name is missing there."
    if not found.passing:
        return "No test was added or edited, and none that loads on the old code fails there."
    noun = "test" if any(check.report for check in suites) else "check"
    count = len(found.passing)
    return f"Nothing fails without this change: {counted(count, noun)} ran on the old code and passed."


def _unclear(finding: Finding, cause: str) -> Finding:
    return finding._replace(why=f"Kyro cannot tell whether the checks notice this change: {cause}.", is_unclear=True)


def _sentence(text: str) -> str:
    return f"{text[0].upper() + text[1:] if text.startswith('the ') else text}."
