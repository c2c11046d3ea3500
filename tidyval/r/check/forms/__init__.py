"""The corrected forms: R code with which R does, in its own way, what tidyval does on purpose.

Each is an entry of a `.toml` file here, and may call the functions of `tools.R`. They run in
the order of the files' names, so a later one wraps an earlier one.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.nodes import Apply, Argument, Node
from tidyval.rlang.syntax.parser import parse_expression

_FOLDER = Path(__file__).parent


class Form(NamedTuple):
    """`names` are the corrections that it gives R, or name a call that R lacks: a stand-in.

    `code` runs before the script. `arguments` are R code, for each call that noted one of the
    names. A form with `calls` is used wherever one of those is, and settles a tie. One with
    `routes` reaches only a model that is fitted "directly", or in a "workflow".
    """

    names: Sequence[str]
    code: str = ""
    arguments: Mapping[str, str] = {}
    calls: Sequence[str] = ()
    routes: Sequence[str] | None = None

    def applied(self, statement: Statement, code: Node) -> Node:
        if not (self.arguments and set(self.names) & set(statement.call.corrections)):
            return code
        assert isinstance(code, Apply)
        kept = (each for each in code.arguments if each.name not in self.arguments)
        added = (Argument(name, parse_expression(text)) for name, text in self.arguments.items())
        return Apply(code.function, (*kept, *added))


@cache
def all_forms() -> list[Form]:
    files = (tomllib.loads(file.read_text("utf-8")) for file in sorted(_FOLDER.glob("*.toml")))
    return [Form(**entry) for file in files for entry in file["forms"]]


def forms_for(names: Iterable[str], calls: Iterable[str] = ()) -> list[Form]:
    wanted, made = set(names), set(calls)
    return [form for form in all_forms() if wanted & set(form.names) or made & set(form.calls)]


def prelude(forms: Sequence[Form]) -> str:
    """The forms' code, after the tools that it calls."""
    code = "\n".join(form.code.strip() for form in forms if form.code)
    for tool in reversed((_FOLDER / "tools.R").read_text("utf-8").strip().split("\n\n")):
        defined = re.search(r"^([.\w]+) <-", tool, re.MULTILINE)
        if defined and defined[1] in code:
            code = f"{tool}\n{code}"
    return code
