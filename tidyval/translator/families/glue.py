"""glue's templates, in which the pieces in braces are R code."""

import re
from collections.abc import Iterator
from textwrap import dedent

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, RSyntaxError, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.translator import Translator
from tidyval.translator.tree import string_of, without_pipes

_DEFAULTS = {".open": "{", ".close": "}", ".sep": ""}


@rule("glue", "glue::glue", "str_glue")
def _glue(t: Translator, call: Call) -> Code:
    given = call.bind("... .open? .close? .sep?")
    texts = [None if name else string_of(node) for name, node in given.dots]
    options = [string_of(given[key]) if given.get(key) else text for key, text in _DEFAULTS.items()]
    if None in texts or None in options:
        raise Untranslatable("glue() is covered only for text in quotes")
    opening, closing, sep = map(str, options)
    pieces = _pieces(_trimmed(sep.join(map(str, texts))), opening, closing)
    kept = tuple(Argument(None, piece) for piece in pieces if string_of(piece) != "")
    return t.raw(Apply(Symbol("paste0", call.node.span), kept, call.node.span))


def _trimmed(template: str) -> str:
    """Without its blank first and last lines, and the indentation of all but the first."""
    first, _, rest = template.partition("\n")
    if not rest and first == template:
        return template
    rest = dedent(re.sub(r"\n[ \t]*$", "", rest))
    return (f"{first.lstrip()}\n{rest}" if first.strip() else rest).replace("\\\n", "")


def _pieces(template: str, opening: str, closing: str) -> Iterator[Node]:
    """A delimiter that is doubled stands for itself."""
    left, right = re.escape(opening), re.escape(closing)
    pattern = re.compile(f"{left}{left}|{right}{right}|{left}(.+?){right}", re.DOTALL)
    done = 0
    for found in pattern.finditer(template):
        yield Constant(template[done : found.start()], "character")
        done = found.end()
        try:
            half = Constant(found[0][: len(found[0]) // 2], "character")
            yield half if found[1] is None else without_pipes(parse_expression(found[1]))
        except RSyntaxError as error:
            raise Untranslatable(f"`{found[1]}` is not valid R") from error
    yield Constant(template[done:], "character")
