"""Workers, checks and hooks call this. At the moments that a test chose, it edits as a user would, or kills the run."""

import fcntl
import json
import os
import signal
import sys
from pathlib import Path

folder, during = Path(sys.argv[1]), sys.argv[2]
# Not an argument, since Kyro would replace it with the scratch copy's path.
root = folder.with_name("project")
with (folder / "moments").open("a") as moments:
    fcntl.flock(moments, fcntl.LOCK_EX)
    if during == "check" and Path.cwd() == root:
        files = {path.name: path.read_text().strip() for path in root.glob("[!.]*")}
        with (folder / "checked").open("a") as log:
            print(json.dumps(files), file=log)
    number = (folder / "moments").stat().st_size
    moments.write(".")
    event = json.loads((folder / "events.json").read_text()).get(str(number), {})
    if event.get("file"):
        text = f"<mine {number}>"
        with (root / event["file"].format(number)).open("a") as stream:
            print(text, file=stream)
        with (folder / "edits").open("a") as log:
            print(json.dumps([text, during]), file=log)
if event.get("kill"):
    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
