"""knitr's options for a chunk, from its header, its `#|` lines and the document's defaults."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import yaml

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, RSyntaxError, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.translator.tree import flag_of, operand_of, operands_of, string_of, unbracketed

Options: TypeAlias = dict[str, Node]

_YAML_LINE = re.compile(r"[^ :=]+:(\s|$)")


class _Loader(yaml.SafeLoader):
    """YAML in which `!expr` marks R code."""


def _r_code(loader: _Loader, node: Any) -> Node:
    return parse_expression(str(node.value))


_Loader.add_constructor("!expr", _r_code)
_Loader.add_constructor("!r", _r_code)


def of_header(header: str) -> Options:
    """The options in what follows the `r` of ```{r label, eval = FALSE}."""
    text = header.strip(" \t,")
    # A label with no quotes runs to the last comma before the first option.
    label = text.partition("=")[0].rpartition(",")[0] if "=" in text else text
    if not label or label[0] in "'\"":
        return _of_arguments(text)
    return {"label": Constant(label.strip(), "character"), **_of_arguments(text[len(label) + 1 :])}


def of_lines(lines: list[str]) -> Options:
    """The options in a chunk's `#|` lines, which are YAML or R's arguments."""
    texts = [line.removeprefix("#|").removeprefix(" ") for line in lines]
    if not texts or not _YAML_LINE.match(texts[0]):
        return _of_arguments("\n".join(texts))
    return _of_mapping(_loaded("\n".join(texts)))


def of_front_matter(text: str) -> Options:
    """The defaults that Quarto's `execute` or `knitr: opts_chunk` set."""
    settings = _loaded(text) if re.search(r"^(execute|knitr):", text, re.MULTILINE) else {}
    knitr = settings.get("knitr")
    defaults = knitr.get("opts_chunk") if isinstance(knitr, Mapping) else None
    return _of_mapping(settings.get("execute")) | _of_mapping(defaults)


def parameters(text: str) -> str | None:
    """R's code for the `params` of the front matter, if it has any."""
    given = _loaded(text).get("params") if re.search(r"^params:", text, re.MULTILINE) else None
    if not isinstance(given, Mapping):
        return None
    values = (
        Argument(str(name), _node(value.get("value") if isinstance(value, Mapping) else value))
        for name, value in given.items()
    )
    return f"params <- {deparse(Apply(Symbol('list'), tuple(values)))}"


def set_by(statements: Iterable[Node]) -> Options:
    """The defaults that `opts_chunk$set()` gives to later chunks."""
    options: Options = {}
    for node in statements:
        target = operands_of(node.function, "$", 2) if isinstance(node, Apply) else []
        if [deparse(part).removeprefix("knitr::") for part in target] == ["opts_chunk", "set"]:
            assert isinstance(node, Apply)
            options |= {name: value for name, value in node.arguments if name and value}
    return options


def known_flag(node: Node) -> bool | None:
    """TRUE or FALSE, if that can be told without running anything."""
    negated = operand_of(unbracketed(node), "!")
    if negated is None:
        return flag_of(unbracketed(node))
    inner = known_flag(negated)
    return None if inner is None else not inner


def known_strings(node: Node) -> list[str] | None:
    """A string or a `c()` of strings, if they are written out."""
    strings = [string_of(part) for part in operands_of(node, "c") or [node]]
    return None if None in strings else [str(each) for each in strings]


def _of_arguments(text: str) -> Options:
    call = parse_expression(f"alist({text}\n)")
    if not isinstance(call, Apply) or call.name != "alist":
        raise RSyntaxError("The chunk's options are not a list of arguments.")
    return {(name or "label").replace("-", "."): value for name, value in call.arguments if value}


def _loaded(text: str) -> Mapping[Any, Any]:
    try:
        value = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise RSyntaxError(f"The options are not valid YAML: {error}") from error
    return value if isinstance(value, Mapping) else {}


def _of_mapping(values: object) -> Options:
    pairs = values.items() if isinstance(values, Mapping) else ()
    return {str(name).replace("-", "."): _node(value) for name, value in pairs}


def _node(value: object) -> Node:
    if isinstance(value, Symbol | Constant | Apply):
        return value
    if isinstance(value, list) and not any(isinstance(item, list) for item in value):
        return Apply(Symbol("c"), tuple(Argument(None, _node(item)) for item in value))
    if isinstance(value, bool):
        return Constant(value, "logical")
    if isinstance(value, int | float):
        return Constant(float(value), "double")
    return Constant(value, "character") if isinstance(value, str) else Constant(None, "NULL")
