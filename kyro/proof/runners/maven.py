"""Collect test results from Maven, whose Surefire and Failsafe plugins always write JUnit XML."""

import re
from pathlib import PurePosixPath

from kyro.proof import git, process, reports
from kyro.proof.runners import junit
from kyro.proof.runners.runner import NOT_COMPILED, Job, Report, Result, Runner, merged

REPORTS = ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml")
# `mvn install` in the copy would put the old code into the user's own Maven repository.
IN_THE_COPY = ("maven.install.skip=true", "maven.deploy.skip=true")
MAY_FIND_NONE = ("failIfNoTests=false", "surefire.failIfNoSpecifiedTests=false")
LOG_BYTES = 100_000


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    properties = [*(IN_THE_COPY if job.redirect else ()), *(["maven.test.failure.ignore=true"] * job.keep_going)]
    if patterns := _patterns(job):
        (job.folder / "earlier-maven-reports").write_text("\n".join(reports.versions(job.tree, patterns).values()))
    classes = [PurePosixPath(file).stem for file in job.selection.files or ()]
    if classes and all(re.fullmatch(r"\w+Test|Test\w+", name) for name in classes):
        properties += [f"test={','.join(f'{name}*' for name in sorted(classes))}", *MAY_FIND_NONE]
    if properties:
        options = [environment.get("MAVEN_OPTS", ""), *(f"-D{text}" for text in properties)]
        environment["MAVEN_OPTS"] = " ".join(options)
    return command


def read(job: Job) -> Report | None:
    earlier = job.folder / "earlier-maven-reports"
    if not earlier.exists():
        return None
    now, old = reports.versions(job.tree, _patterns(job)), earlier.read_text().splitlines()
    found = [junit.read_files([file for file, version in now.items() if version not in old], job.tree)]
    # A build that fails leaves no report.
    printed = re.sub(r"\x1b\[[\d;]*m", "", process.ending(job.log, LOG_BYTES)).replace(f"{job.tree}/", "")
    if error := re.search(r"(?m)^\[ERROR\] (.+\.(java|kt):.*)", printed.partition("Compilation failure")[2]):
        found.append(Report({}, [Result("failed", message=f"{NOT_COMPILED}: {error[1]}")]))
    return merged([report._replace(is_steered=True) for report in found if report])


def _patterns(job: Job) -> list[str]:
    tree = job.tree
    if not ("mvn" in job.command.run or (tree / "pom.xml").exists() or any(tree.glob("*/pom.xml"))):
        return []
    poms = (PurePosixPath(path) for path in ["pom.xml", *git.files_under(tree, ".")] if path.endswith("pom.xml"))
    return [(folder / pattern).as_posix() for folder in {pom.parent for pom in poms} for pattern in REPORTS]


RUNNER = Runner(prepare, read)
