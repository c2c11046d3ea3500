"""Which functions the tests ran on both sides, as `ran.py` saw it."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from tools.parity.surface import FOLDER, ROOT

_FILE = FOLDER / "compared.jsonl"


class Seen(NamedTuple):
    """What one test module compared.

    `functions` has the widest tolerance of an assertion on each, or 0 if none named one.
    `packages` has the versions of R's packages that answered.
    """

    functions: dict[str, float]
    packages: dict[str, str]


def read() -> dict[str, Seen]:
    """By test module, for those that still exist."""
    rows = map(json.loads, _FILE.read_text("utf-8").splitlines())
    return {module: Seen(*seen) for module, *seen in rows if (ROOT / module).exists()}


def write(modules: Mapping[str, Seen]) -> None:
    rows = ([module, *seen] for module, seen in sorted(modules.items()) if seen.functions)
    _FILE.write_text("".join(json.dumps(row, sort_keys=True) + "\n" for row in rows), "utf-8")


def compared() -> dict[str, Seen]:
    """For each function, the module that compared it most loosely."""
    found: dict[str, Seen] = {}
    for seen in read().values():
        for name, tolerance in seen.functions.items():
            if name not in found or tolerance > found[name].functions[name]:
                found[name] = seen
    return found
