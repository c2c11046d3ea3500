"""Write into each model's docstring the list of its engines, with their arguments and defaults."""

import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from textwrap import fill, indent
from typing import Any

import tidyval as tv
from tidyval.parsnip.engine import ENGINES

HEADING = "Engines, with their defaults (None leaves the choice to the engine):"
_OLD_LIST = re.compile(rf"^    {re.escape(HEADING)}\n(?:.+\n)+\n", re.MULTILINE)


def models() -> list[Callable[..., Any]]:
    return [getattr(tv, name) for name in sorted({model for model, _ in ENGINES} & {*tv.__all__})]


def _settings(defaults: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in defaults.items()).replace("'", '"')


def engine_list(model: str) -> str:
    lines = [HEADING]
    for (its_model, name), engine in sorted(ENGINES.items()):
        if its_model == model:
            main = _settings({key: value for key, (_, value) in engine.main_arguments.items()})
            own = _settings(engine.engine_arguments)
            parts = [f"uses `{main}`"] * bool(main) + [f"takes `{own}` in `set_engine`"] * bool(own)
            text = f'- "{name}" {", and ".join(parts) or "has no arguments"}.'
            lines.append(fill(text, 96, subsequent_indent="  ", break_on_hyphens=False))
    return "\n".join(lines)


def main() -> None:
    """The list goes before the docstring's example."""
    for model in models():
        path = Path(inspect.getfile(inspect.unwrap(model)))
        text = path.read_text(encoding="utf-8")
        start = text.index('"""', text.index(f"\ndef {model.__name__}("))
        end = text.index('"""', start + 3)
        prose, prompt, example = _OLD_LIST.sub("", text[start:end]).partition("    >>> ")
        if not prompt:
            raise SystemExit(f"Give {model.__name__}() an example first.")
        listed = indent(engine_list(model.__name__), "    ")
        docstring = f"{prose}{listed}\n\n{prompt}{example}"
        path.write_text(text[:start] + docstring + text[end:], encoding="utf-8")


if __name__ == "__main__":
    main()
