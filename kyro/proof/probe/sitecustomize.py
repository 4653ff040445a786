"""Python imports this at start-up while Kyro runs a check, because Kyro puts this folder on PYTHONPATH.

The files here run in the project's own Python, so they use only the standard library of Python 3.8 and later.
"""

import os
import sys
from types import ModuleType

# Under a name in angle brackets, which coverage tools leave out of the project's figures.
probe = sys.modules["kyro_probe"] = ModuleType("kyro_probe")
probe.__file__ = os.path.join(os.path.dirname(__file__), "kyro_probe.py")
with open(probe.__file__, "rb") as source:
    exec(compile(source.read(), "<kyro_probe>", "exec"), probe.__dict__)
probe.install()
