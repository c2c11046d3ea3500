"""The `tidyval` command. Each subcommand sets `run`, which returns the exit status."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from tidyval.cli import check, demo, r
from tidyval.core.errors import TidyvalError
from tidyval.translator.commands import add_commands


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tidyval", description="R's tidymodels, in Python.")
    parser.add_argument("--version", action="version", version=f"tidyval {version('tidyval')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    demo.add_command(commands)
    r.add_command(commands)
    add_commands(commands)
    check.add_port(commands.choices["check"])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except (TidyvalError, OSError) as error:
        print(f"tidyval: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tidyval: interrupted", file=sys.stderr)
        return 130
    return status
