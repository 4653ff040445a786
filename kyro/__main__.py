"""The `kyro` command."""

import gc
import sys


def main() -> int:
    # Imports and parsed state make many objects and no garbage. Collecting them would cost a fifth of a call.
    gc.set_threshold(1_000_000)
    status = _run()
    gc.freeze()
    return status


def _run() -> int:
    if sys.argv[1:2] == ["hook"]:
        from kyro.hooks.main import run as run_hook

        return run_hook(sys.argv[2:])

    from kyro.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
