"""The options of R's readers that become a step after the reading."""

from tidyval.rlang.syntax.nodes import Constant, Node
from tidyval.translator.calls import Call
from tidyval.translator.code import Code, Untranslatable, as_dict
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import flag_of, string_of

_AFTERWARDS = ("nrows", "n_max", "col.names", "col_types", "strip.white")
# With these values, they change nothing in a file that tidyval's readers accept.
_USUAL: dict[str, tuple[object, ...]] = {
    "quote": ('"',),
    "comment.char": ("",),
    "fill": (True, False),
    "escape_double": (True, False),
    "trim_ws": (True,),
}
_LETTERS = {"f": "factor", "d": "double", "i": "integer", "_": "skip", "-": "skip", "?": "guess"}


def _is_usual(name: str | None, node: Node) -> bool:
    value = flag_of(node) if string_of(node) is None else string_of(node)
    return value in _USUAL.get(name or "", ())


def reading_only(call: Call) -> Call:
    """The call without the options that `after_reading` sees to."""
    kept = []
    for name, node in call.arguments:
        locale = as_call(node) if name == "locale" else None
        if locale is not None and [key for key, _ in locale.arguments] == ["encoding"]:
            kept += locale.arguments
        elif name not in _AFTERWARDS and not _is_usual(name, node):
            kept.append((name, node))
    return call.changed(kept)


def after_reading(t: Translator, call: Call, frame: Code) -> Code:
    given, text = dict(call.arguments), frame.text
    if (rows := given.get("nrows") or given.get("n_max")) is not None:
        text = f"{text}.head({t.computed(rows)})"
    if "strip.white" in given and flag_of(given["strip.white"]) is not False:
        if flag_of(given.get("stringsAsFactors")):
            raise Untranslatable("`strip.white` is not covered together with `stringsAsFactors`")
        text = f"{text}.with_columns(pl.col(pl.String).str.strip_chars())"
    if "col.names" in given:
        text = f"rbase.setNames({text}, rbase.make_names({t.computed(given['col.names'])}))"
    types = _column_types(given["col_types"]) if "col_types" in given else ""
    return frame.written(f"rbase.with_types({text}, {types})" if types else text)


def _column_types(node: Node) -> str:
    """Text that must be read as text, such as a code with leading zeros, is not covered."""
    refusal = Untranslatable("`col_types` is covered only for factors, numbers and skipping", node)
    if (letters := string_of(node)) is not None:
        if not set(letters) <= _LETTERS.keys():
            raise refusal
        return str([_LETTERS[letter] for letter in letters])
    listed, types = as_call(node), {}
    if listed is None or listed.name not in ("cols", "list"):
        if node == Constant(None, "NULL"):
            return ""
        raise refusal
    for name, value in listed.arguments:
        made = as_call(value)
        kind = made.name.removeprefix("col_") if made and not made.operands else None
        kind = kind or _LETTERS.get(string_of(value) or "")
        if name is None or name == ".default" or kind not in _LETTERS.values():
            raise refusal
        types[name] = repr(kind)
    return as_dict(types) if types else ""
