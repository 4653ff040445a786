"""The `kyro` command."""

import sys


def main() -> int:
    from kyro.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
