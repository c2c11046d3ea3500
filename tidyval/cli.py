"""The `tidyval` command. Each subcommand sets `run`, which returns the exit status."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from tidyval.core.errors import TidyvalError
from tidyval.translator.commands import add_commands


def _demo(arguments: argparse.Namespace) -> int:
    from tidyval.demo import demo

    return 0 if demo(arguments.check) else 1


def _install(arguments: argparse.Namespace) -> int:
    from tidyval.r.install import install

    print(f"R is installed in {install()}")
    return 0


def _status(arguments: argparse.Namespace) -> int:
    from tidyval.r.install import status

    print(status())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tidyval", description="R's tidymodels, in Python.")
    parser.add_argument("--version", action="version", version=f"tidyval {version('tidyval')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="tune a lasso on the penguins")
    demo.add_argument("--check", action="store_true", help="replay it in real R and compare")
    demo.set_defaults(run=_demo)

    r = commands.add_parser("r", help="install or find the R that cross-checks use")
    actions = r.add_subparsers(required=True, metavar="ACTION")
    install = actions.add_parser("install", help="install R and its packages in your cache folder")
    install.set_defaults(run=_install)
    actions.add_parser("status", help="say which R was found").set_defaults(run=_status)
    add_commands(commands)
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
