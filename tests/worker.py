"""A worker for `kyro run` that does what a test's script says, one turn each time that it is started.

The script maps "ROLE TASK", or "ROLE", to a list of turns. A turn may have `shell`, to run, and `say`, to print.
Past its last turn, an implementer writes TASK.txt and a checker approves.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
role, task = os.environ["KYRO_ROLE"], os.environ["KYRO_TASK"]
who = f"{role} {task}".strip()
script = json.loads((folder / "script.json").read_text())
number = len(list(folder.glob(f"{who}.*.brief")))
(folder / f"{who}.{number}.brief").write_text(sys.stdin.read(), encoding="utf-8")

turns = script.get(who, [])
turn = turns[number] if number < len(turns) else {}
usual = {
    "implementer": {"shell": f"echo {number} > {task}.txt", "say": {"status": "done", "summary": f"Made {task}."}},
    "checker": {"say": {"findings": [], "met": [1]}},
    "test-engineer": {"say": {"findings": []}},
}.get(role, {"say": "I do not know this role."})
turn = usual | turn
code = subprocess.run(turn.get("shell", ":"), shell=True).returncode
print(turn["say"] if isinstance(turn["say"], str) else json.dumps(turn["say"]))
sys.exit(code)
