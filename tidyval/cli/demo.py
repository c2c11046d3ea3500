"""`tidyval demo`."""

import argparse
from typing import Any


def add_command(commands: Any) -> None:
    demo = commands.add_parser("demo", help="tune a lasso on the penguins")
    demo.add_argument("--check", action="store_true", help="replay it in real R and compare")
    demo.set_defaults(run=_demo)


def _demo(arguments: argparse.Namespace) -> int:
    from tidyval.demo import demo

    return 0 if demo(arguments.check) else 1
