"""Make docs/terminal.svg from what Kyro really prints in the example project: python -m docs.draw_terminal"""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

EXAMPLES = Path(__file__).parent.parent / "examples"
PICTURE = Path(__file__).with_name("terminal.svg")
PROVE = 'kyro prove --check "python3 -m unittest discover -s tests"'
# What the reader is told, and the patches that bring it about.
SCENES = {
    "An agent adds split(), with a test that asserts nothing. The suite is green.": ["lazy-attempt"],
    "It writes real tests, and mends the fault that they find.": ["real-tests", "fix"],
}


def shell(command: str, project: Path) -> str:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, cwd=project, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def draw(project: Path) -> str:
    console = Console(record=True, width=104, file=io.StringIO())
    shell(
        "git init -q && git add . && git -c user.name=Ana -c user.email=ana@example.invalid commit -qm Start", project
    )
    for caption, patches in SCENES.items():
        for patch in patches:
            subprocess.run(["git", "apply", EXAMPLES / "splitbill-changes" / f"{patch}.patch"], cwd=project, check=True)
        console.print(Text(f"# {caption}", style="dim"), Text(f"$ {PROVE}", style="bold"), sep="\n")
        console.print(Text(shell(PROVE, project) + "\n"))
    # Without the web fonts, the picture loads nothing from elsewhere.
    return re.sub(r"\s*@font-face \{.*?\}", "", console.export_svg(title="kyro prove"), flags=re.DOTALL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PICTURE.write_text(draw(shutil.copytree(EXAMPLES / "splitbill", Path(scratch, "splitbill"))), encoding="utf-8")
