"""Take examples/splitbill through a sprint in a scratch repository. Three patches stand in for the agent's edits."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
KYRO = Path(sys.executable).with_name("kyro")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "KYRO_"))} | {
    "PATH": f"{KYRO.parent}{os.pathsep}{os.environ['PATH']}",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def say(text):
    print(text, flush=True)


def git(root, *words):
    identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=root, env=ENVIRONMENT, check=True)


def kyro(root, words, expect=0):
    say(f"\n$ kyro {words}")
    status = subprocess.call([KYRO, *shlex.split(words)], cwd=root, env=ENVIRONMENT, stderr=subprocess.STDOUT)
    if status != expect:
        sys.exit(f"The demo expected exit status {expect}, not {status}.")


def edit(root, patch_name):
    patch = EXAMPLES / "splitbill-changes" / patch_name
    git(root, "apply", patch)
    lines = patch.read_text(encoding="utf-8").splitlines()
    say("\n".join(f"  {line}" for line in lines if line.startswith(("+", "-")) and not line.startswith("---")))


def sprint(root):
    say("# 1. Set Kyro up. It finds the project's test command.")
    kyro(root, "init --yes")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Set up Kyro")

    say("\n# 2. Plan the sprint. The answer ends with the first task's brief.")
    kyro(root, "plan --from plan.json")

    say("\n# 3. The agent writes code that loses a cent, and a test that asserts nothing. The suite is green.\n")
    edit(root, "lazy-attempt.patch")
    kyro(root, 'record-evidence T1 --summary "Added split. All tests pass."', expect=1)

    say("\n# 4. Real tests find the fault, and the sprint cannot be closed around the task.\n")
    edit(root, "real-tests.patch")
    kyro(root, 'record-evidence T1 --summary "Added split, with real tests."', expect=1)
    kyro(root, "close-sprint --yes", expect=1)

    say("\n# 5. The agent fixes the code. The tests pass with it and fail without it.\n")
    edit(root, "fix.patch")
    kyro(root, 'record-evidence T1 --summary "Added split; the first shares take the spare cents."')

    say("\n# 6. The review is tied to the files that the tests ran on.")
    kyro(root, "review T1 --verdict pass")

    say("\n# 7. Closing runs the tests once more, then writes the archive.")
    kyro(root, 'close-sprint --summary "Bills split to the cent." --learning "Test a bill that does not divide." --yes')
    kyro(root, "doctor --artifacts")
    (narrative,) = root.glob(".agents/kyro/scopes/shares/archive/*.md")
    say(f"\n$ cat {narrative.relative_to(root).as_posix()}")
    say(narrative.read_text(encoding="utf-8").rstrip())


def main():
    with tempfile.TemporaryDirectory(prefix="kyro-demo-") as scratch:
        root = shutil.copytree(EXAMPLES / "splitbill", Path(scratch) / "splitbill")
        git(root, "init", "-q", "-b", "main")
        sprint(root)


if __name__ == "__main__":
    main()
