"""The `kyro` command."""

import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        from kyro.hooks.main import run as run_hook

        return run_hook(sys.argv[2:])

    from kyro.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
