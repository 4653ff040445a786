"""Each shell loads the script as the manual says, and is asked what it would offer."""

import shutil
import subprocess

import pytest

from tests.support import task

pytestmark = pytest.mark.slow

ASK = {
    "bash": """
        eval "$(kyro completion bash)"
        read -ra registered <<< "$(complete -p kyro)"
        read -ra COMP_WORDS <<< "$1"
        [[ $1 == *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "${registered[-2]}" kyro
        printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "fish": "source (kyro completion fish | psub); complete --do-complete $argv[2]",
    "pwsh": """
        kyro completion powershell | Out-String | Invoke-Expression
        (TabExpansion2 $args[1] $args[1].Length).CompletionMatches |
            Where-Object ResultType -eq ParameterValue | ForEach-Object CompletionText
    """,
}


@pytest.fixture(params=ASK)
def offered(request, project, home):
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")

    def ask(line):
        flag = "-CommandWithArgs" if shell == "pwsh" else "-c"
        done = subprocess.run([shell, flag, ASK[shell], shell, line], cwd=project.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {row.split("\t")[0].strip() for row in done.stdout.splitlines() if row}

    return ask


def test_verbs_actions_flags_and_choices_are_completed(offered):
    assert offered("kyro record-") == {"record-evidence", "record-qa"}
    assert offered("kyro debt de") == {"defer"}
    assert offered("kyro review T1 --verd") == {"--verdict"}
    assert offered("kyro review T1 --verdict ") == {"pass", "fail"}
    assert offered("kyro config set run.max") == {"run.maxSteps", "run.maxCost"}


def test_ids_come_from_the_scope_that_is_meant(project, offered):
    project.plan(task("B1"), scope="blog")
    project.plan(task("T1", title="$(touch ran)\nT9"), task("T2"))
    project.ok("scope", "set-active", "shop", "--yes")
    project.ok("debt", "add", "--title", "Slow")
    assert offered("kyro review ") == offered("kyro next --task T") == {"T1", "T2"}
    assert offered("kyro start --scope blog ") == {"B1"}
    assert offered("kyro scope set-active ") == offered("kyro status --scope ") == {"blog", "shop"}
    assert offered("kyro debt resolve ") == {"debt-1"}
    assert not (project.root / "ran").exists()


def test_with_no_scope_there_is_no_id_and_no_error(offered):
    assert offered("kyro review T") == set()
