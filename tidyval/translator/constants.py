"""The values that R's own variables hold, and the Python for a constant."""

import sys
from dataclasses import replace

from tidyval.core.factors import number_label
from tidyval.rlang.syntax.nodes import Constant
from tidyval.translator.calls import as_call as as_call
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    number,
)

_MONTHS = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
]  # fmt: skip


_MACHINE = {"double.eps": 2.0**-52, "integer.max": 2**31 - 1, "double.xmax": sys.float_info.max}
_MACHINE["double.xmin"] = sys.float_info.min
BUILT_IN = {
    "R.version.string": Code("'tidyval, in Python'", Kind.STRING),
    ".Platform": Code("{'file.sep': '/', 'OS.type': 'windows' if os.name == 'nt' else 'unix'}"),
    "T": Code("True", Kind.FLAG),
    "F": Code("False", Kind.FLAG),
    "pi": Code("math.pi", Kind.NUMBER),
    "letters": Code(repr(list("abcdefghijklmnopqrstuvwxyz")), Kind.LITERAL),
    "month.name": Code(repr(_MONTHS), Kind.LITERAL),
    "month.abb": Code(repr([month[:3] for month in _MONTHS]), Kind.LITERAL),
    ".Machine": Code(
        repr(_MACHINE),
        fields=tuple((name, number(value).written("")) for name, value in _MACHINE.items()),
    ),
    "LETTERS": Code(repr(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")), Kind.LITERAL),
}


def constant(node: Constant) -> Code:
    value = node.value
    if node.type == "NULL":
        return Code("None", Kind.NULL)
    if isinstance(value, complex) or node.type == "complex":
        raise Untranslatable("complex numbers are not covered")
    if isinstance(value, str | bool):
        return Code(repr(value), Kind.STRING if isinstance(value, str) else Kind.FLAG)
    code = number(float("nan") if value is None else value)
    is_double = code.kind is Kind.WHOLE and node.type == "double"
    return replace(code, scientific=is_double and "e" in number_label(float(code.text.strip("()"))))
