"""`tidyval r install` and `tidyval r status`."""

import argparse
from typing import Any


def add_command(commands: Any) -> None:
    r = commands.add_parser("r", help="install or find the R that cross-checks use")
    actions = r.add_subparsers(required=True, metavar="ACTION")
    install = actions.add_parser("install", help="install R and its packages in your cache folder")
    install.add_argument(
        "packages",
        nargs="*",
        metavar="PACKAGE",
        help="further R packages, taken from conda-forge, or else from CRAN",
    )
    install.set_defaults(run=_install)
    actions.add_parser("status", help="say which R was found").set_defaults(run=_status)


def _install(arguments: argparse.Namespace) -> int:
    from tidyval.r.install import install
    from tidyval.r.locate import find_interpreter, python_in

    prefix = install(*arguments.packages)
    added = f", with {', '.join(arguments.packages)}," if arguments.packages else ""
    print(f"R{added} is installed in {prefix}")
    python, source = find_interpreter()
    if python != python_in(prefix):
        print(f"tidyval uses another R while {source} is set. Unset it to use this one.")
    return 0


def _status(arguments: argparse.Namespace) -> int:
    from tidyval.r.install import status

    print(status())
    return 0
