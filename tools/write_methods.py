"""Write tidyval/verbs/method_lists.pyi from the verb registry. Run it as `make methods`."""

import importlib
import pkgutil
from collections import defaultdict
from pathlib import Path

import tidyval
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.record import Recorded

TARGET = Path(tidyval.__file__).parent / "verbs" / "method_lists.pyi"
HEADER = "# Each class's verbs, for type checkers and editors. `make methods` writes this file."


def _subclasses(base: type) -> set[type]:
    return {found for child in base.__subclasses__() for found in (child, *_subclasses(child))}


def methods() -> dict[type, dict[str, str]]:
    """For each class with verbs, the module that defines each of them."""
    for module in pkgutil.iter_modules(tidyval.__path__, "tidyval."):
        if module.ispkg:
            importlib.import_module(module.name)
    found: dict[type, dict[str, str]] = defaultdict(dict)
    verbs = set(map(id, VERBS))
    for owner in _subclasses(Recorded):
        for name, value in vars(owner).items():
            if id(value) in verbs and owner.__module__.startswith("tidyval."):
                found[owner][name] = value.__module__
    return dict(sorted(found.items(), key=lambda item: item[0].__name__))


def _alias(module: str) -> str:
    return module.removeprefix("tidyval.").replace(".", "_")


def source() -> str:
    found = methods()
    modules = sorted({module for verbs in found.values() for module in verbs.values()})
    imports = [f"import {module} as {_alias(module)}" for module in modules]
    parts = ["\n".join([HEADER, *imports, "from tidyval.verbs.record import Recorded"])]
    for owner, verbs in found.items():
        lines = [f"    {name} = {_alias(verbs[name])}.{name}" for name in sorted(verbs)]
        parts.append("\n".join([f"class {owner.__name__}Verbs(Recorded):", *lines]))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    TARGET.write_text(source())
