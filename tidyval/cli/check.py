"""`tidyval check original.R port.py`. With no port, the translator's own check runs."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tidyval.core.arguments import check_number
from tidyval.core.errors import ArgumentError

_TOLERANCE = 1e-6


def add_port(check: argparse.ArgumentParser) -> None:
    check.add_argument(
        "port",
        nargs="?",
        type=Path,
        help="your own .py script, to run in place of a translation; variables that have the same "
        "name in both are compared",
    )
    check.add_argument(
        "--tolerance",
        type=float,
        help=f"the largest relative difference for a port; {_TOLERANCE:g} by default",
    )
    check.set_defaults(run=partial(_check, check.get_default("run")))


def _check(translated: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> int:
    given = arguments.tolerance
    if arguments.port is None:
        if given is not None:
            raise ArgumentError("--tolerance is for a port: tidyval check original.R port.py")
        return translated(arguments)
    from tidyval.r.ports import check_port

    tolerance = _TOLERANCE if given is None else check_number(given, "--tolerance", 0)
    report = check_port(Path(arguments.file), arguments.port, tolerance, arguments.encoding)
    print(repr(report))
    return 0 if report.ok else 1
