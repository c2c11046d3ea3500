"""Bring tidyval/storage/names.txt up to date: `python tools/write_stored_names.py`.

It lists the classes that hold data, and the functions that an object can hold. A class that moves
keeps its stored name. If its fields change, files that users have saved need a migration.
"""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib import import_module
from typing import Any

import tidyval
from tidyval.parsnip.engine import Engine, EngineFit
from tidyval.storage.names import TABLE, place_of
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.record import Recorded

# A file must not be able to name anything that reads or writes files, or runs code.
_NEVER_STORED = (
    *("__main__", "cli", "core", "datasets", "demo", "plots", "r", "random", "rbase", "storage"),
    *("rfiles", "testing", "translator"),
)
_WITH_STORED_FUNCTIONS = (
    *("caret.summaries", "clusters.metrics", "dials", "parsnip.families", "recipes"),
    *("rlang.expressions", "verbs.selectors", "yardstick"),
)
_VERBS_AS_VALUES = (
    "yardstick",
    "dials",
    "parsnip.families",
    "caret.summaries",
    "caret.selection",
    "clusters.metrics",
)
_OTHERS = """numpy:mean numpy:median numpy:min numpy:max numpy:log numpy:log10 numpy:log1p
numpy:sqrt tidyval.random.stream:Position tidyval.caret.control:_Side
tidyval.parsnip.engines.glmnet.path:Solver tidyval.outcomes.predictions:Predictions
tidyval.workflows.estimators:RecipeTransformer tidyval.workflows.estimators:WorkflowClassifier
tidyval.workflows.estimators:WorkflowRegressor"""


def _modules() -> Iterator[Any]:
    for package in pkgutil.iter_modules(tidyval.__path__):
        if package.ispkg and package.name not in _NEVER_STORED:
            module = import_module(f"tidyval.{package.name}")
            inner = pkgutil.walk_packages(module.__path__, f"{module.__name__}.")
            yield from (import_module(each.name) for each in inner)


def _passed_around(module: Any) -> Iterator[Any]:
    """What the module mentions without calling it."""
    nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    called |= {each for node in nodes for each in getattr(node, "decorator_list", ())}
    for node in nodes:
        if isinstance(node, ast.Name) and node not in called:
            yield vars(module).get(node.id)


def _holds_data(value: Any) -> bool:
    if not isinstance(value, type):
        return False
    is_record = is_dataclass(value) or hasattr(value, "_fields")
    return is_record or issubclass(value, Recorded | Engine | EngineFit | Enum)


def _storable() -> dict[str, Any]:
    modules = list(_modules())
    found = []
    for module in modules:
        own = [v for v in vars(module).values() if getattr(v, "__module__", "") == module.__name__]
        found += filter(_holds_data, own)
        for each in filter(inspect.isfunction, _passed_around(module)):
            home = each.__module__.removeprefix("tidyval.")
            found += [each] if home.startswith(_WITH_STORED_FUNCTIONS) and each not in VERBS else []
        if module.__name__.removeprefix("tidyval.").startswith(_VERBS_AS_VALUES):
            found += (
                f for f in own if inspect.isfunction(f) and (f in VERBS or f.__name__[0] != "_")
            )
    names = {module.__name__ for module in modules}
    kept = {place_of(v): v for v in found if v.__module__ in names and "<" not in v.__qualname__}
    for place in _OTHERS.split():
        module, name = place.split(":")
        kept[place] = getattr(import_module(module), name)
    return dict(sorted(kept.items()))


def _fields(value: Any) -> list[str]:
    return [f.name for f in fields(value)] if is_dataclass(value) else getattr(value, "_fields", [])


def table() -> str:
    earlier = {
        place: name for name, place, *_ in map(str.split, TABLE.read_text("utf-8").splitlines())
    }
    storable = _storable()
    moved = {place.split(":")[1]: name for place, name in earlier.items() if place not in storable}
    taken, lines = set(earlier.values()), []
    for place, value in storable.items():
        own = place.split(":")[1]
        name = earlier.get(place) or moved.pop(own, None)
        if name is None:
            numbered = (own, *(f"{own}.{number}" for number in range(2, 100)))
            name = next(each for each in numbered if each not in taken)
        taken.add(name)
        lines.append(" ".join([name, place, *_fields(value)]))
    return "\n".join(sorted(lines)) + "\n"


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")
