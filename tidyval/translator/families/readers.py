"""The readers of base R, readr, readxl and data.table, and their options."""

import re
from dataclasses import replace

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    as_arguments,
    as_dict,
    as_list,
)
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.project import written_path
from tidyval.translator.translator import Scope, Translator, as_call
from tidyval.translator.tree import (
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    string_of,
)

# These only set what is said while reading, or how fast it goes.
_QUIET = {
    "show_col_types", "progress", "guess_max", "lazy", "num_threads", "showProgress", "verbose",
    "data.table", "nThread", "warn", "quiet", "altrep", "skipNul",
}  # fmt: skip
# With these values, they change nothing in a file that tidyval's readers accept.
_USUAL: dict[str, tuple[object, ...]] = {
    "fill": (True, False), "escape_double": (True, False), "trim_ws": (True,),
    "blank.lines.skip": (True,), "skip_empty_rows": (True,), "name_repair": ("unique",),
    ".name_repair": ("unique",), "escape_backslash": (False,), "comment": ("",),
}  # fmt: skip
_AFTERWARDS = {"nrows", "n_max", "col.names", "strip.white", "col_select", "select", "drop"}
_LETTERS = {
    "f": "factor", "d": "double", "i": "integer", "_": "skip", "-": "skip", "?": "guess",
    "c": "character", "l": "logical", "n": "number", "D": "date", "T": "datetime",
}  # fmt: skip
_SEPARATORS = {"read_csv": ",", "read_csv2": ";", "read_tsv": "\t"}
_BASE: dict[str, dict[str, str | bool]] = {
    "read.csv": {"sep": ","}, "read.csv2": {"sep": ";", "dec": ","}, "read.delim": {"sep": "\t"},
    "read.delim2": {"sep": "\t", "dec": ","}, "read.table": {"header": False, "sep": ""},
}  # fmt: skip
_BASE_OPTIONS = (
    "quote", "dec", "row.names", "col.names", "as.is", "na.strings", "colClasses", "nrows", "skip",
    "check.names", "fill", "strip.white", "comment.char", "stringsAsFactors", "fileEncoding",
    "encoding", "text", "blank.lines.skip",
)  # fmt: skip


def _written(value: str | bool) -> Node:
    return Constant(value, "logical" if isinstance(value, bool) else "character")


def _is_usual(name: str | None, node: Node) -> bool:
    value = flag_of(node) if string_of(node) is None else string_of(node)
    return value in _USUAL.get(name or "", ())


def _reading_only(call: Call) -> Call:
    """The call without the options that change nothing, or that `_after_reading` sees to."""
    kept = []
    for name, node in call.arguments:
        locale = as_call(node) if name == "locale" else None
        if locale is not None and locale.name in ("locale", "default_locale"):
            kept += locale.arguments
        elif name not in _AFTERWARDS and name not in _QUIET and not _is_usual(name, node):
            kept.append((name, node))
    return call.changed(kept)


def _after_reading(t: Translator, call: Call, frame: Code) -> Code:
    given, text = dict(call.arguments), frame.text
    if (file := call.match(("file",)).get("file")) is not None:
        t.file_columns.note(written_path(t.constants.get(name_of(file) or "", file), t.folder))
    rows = given.get("nrows") or given.get("n_max")
    if rows is not None and 0 <= (number_of(rows) or 0) < 2**31:
        text = f"{text}.head({t.computed(rows)})"
    if "strip.white" in given and flag_of(given["strip.white"]) is not False:
        text = f"{text}.with_columns(pl.col(pl.String).str.strip_chars())"
    if "col.names" in given:
        text = f"rbase.setNames({text}, rbase.make_names({t.computed(given['col.names'])}))"
    chosen = given.get("col_select") or given.get("select")
    dropped = given.get("drop")
    if chosen is None and dropped is None:
        return Code(text, Kind.FRAME)
    with t.scoped(Scope("lambda", {".read": Code(text, Kind.FRAME)})):
        return t.raw(
            made(
                "select", call, Symbol(".read"), chosen or made("-", call, *filter(None, [dropped]))
            )
        )


@rule(*_SEPARATORS, "read_delim", "vroom", "vroom::vroom", "read_table", "read_table2")
def _readr(t: Translator, call: Call) -> Code:
    reading = _reading_only(call)
    reading = reading.changed([a for a in reading.arguments if a != ("quote", _written('"'))])
    is_open = call.name not in _SEPARATORS and not call.name.startswith("read_table")
    given = reading.bind(f"file {'delim? ' * is_open}col_names? col_types? ...")
    options = {
        k: v for k, v in given.given.items() if k not in ("file", "delim", "col_types")
    } | dict(given.dots)
    file = given["file"]
    if is_call(file, "I") or "\n" in (string_of(file) or ""):
        file = made("textConnection", call, operand_of(file, "I") or file)
    if call.name.startswith("read_table"):
        return _after_reading(t, call, _spaced(t, call, file, options, given.get("col_types")))
    delim = given.get("delim") or (made("separator_of", call, file) if is_open else None)
    types = given.get("col_types")
    listed = as_call(types)
    if (
        types is None
        or types == Constant(None, "NULL")
        or (listed and listed.name in ("cols", "list") and not listed.operands)
    ):
        arguments = [(None, file), *([(None, delim)] if delim else []), *options.items()]
        if call.name in _SEPARATORS and not options.keys().isdisjoint(
            ("decimal_mark", "grouping_mark")
        ):
            arguments.insert(1, (None, _written(_SEPARATORS[call.name])))
            is_open = True
        frame = library_call(
            t, Call("read_delim" if is_open else call.name, None, call.changed(arguments).node)
        )
        return _after_reading(t, call, frame)
    call.refuse_extra(
        [
            a
            for a in options.items()
            if a[0] not in ("col_names", "na", "skip", "decimal_mark", "encoding")
        ]
    )
    named: dict[str, object] = {"decimal_mark": "','"} if call.name == "read_csv2" else {}
    named |= {str(key): t.computed(node) for key, node in options.items()}
    leading = [
        t.computed(file),
        t.computed(delim or _written(_SEPARATORS[call.name])),
        *_column_types(t, types),
    ]
    return _after_reading(t, call, Code(f"rbase.read_typed({as_arguments(leading, named)})"))


def _spaced(
    t: Translator, call: Call, file: Node, options: dict[str | None, Node], types: Node | None
) -> Code:
    """readr's `read_table`."""
    has_header = flag_of(options.pop("col_names", _written(True)))
    skip = options.pop("skip", None)
    call.refuse_extra([*options.items(), *([("col_types", types)] if types else [])])
    if not has_header:
        raise Untranslatable("read_table() is covered only for a file with a header")
    named = {"check.names": _written(False), "skip": skip}
    frame = t.raw(made("read.table", call, file, header=_written(True), **named))
    return frame.written(f"{frame}.cast({{pl.Int64: pl.Float64}})")


def _column_types(t: Translator, node: Node) -> list[str]:
    """The types, and the default if there is one."""
    if (letters := string_of(node)) is not None:
        return [as_list(_column_type(t, _written(letter)) for letter in letters)]
    listed = as_call(node)
    if listed is None or listed.name not in ("cols", "cols_only", "list", "c"):
        raise Untranslatable("`col_types` is covered only where it is written out", node)
    types = [(name, _column_type(t, value)) for name, value in listed.arguments]
    default = dict(types).get(".default", "'skip'" if listed.name == "cols_only" else None)
    types = [(name, kind) for name, kind in types if name != ".default"]
    are_named = all(name for name, _ in types)
    written = as_dict({str(k): v for k, v in types}) if are_named else as_list(v for _, v in types)
    return [written, *filter(None, [default])]


def _column_type(t: Translator, node: Node) -> str:
    call, text = as_call(node), string_of(node) or ""
    kind = call.name.removeprefix("col_") if call else _LETTERS.get(text, text)
    if kind not in _LETTERS.values():
        raise Untranslatable("this type of column is not covered", node)
    option = call and call.bind("levels?" if kind == "factor" else "format?").given
    return f"({kind!r}, {t.computed(*option.values())})" if option else repr(kind)


@rule(*_BASE)
def _read_table(t: Translator, call: Call) -> Code:
    """These differ in their defaults."""
    matched = call.match(("file", "header", "sep", *_BASE_OPTIONS), spelling=str)
    call.refuse_extra([a for a in matched.dots if a[0] not in _QUIET])
    call = call.changed(list(matched.given.items()))
    given = {key: _written(value) for key, value in _BASE[call.name].items()}
    given |= {str(key): node for key, node in _reading_only(call).arguments}
    if "text" in given:
        given["file"] = made("textConnection", call, given.pop("text"))
    call.require(replace(matched, given=given), ["file"])
    if (as_is := flag_of(given.pop("as.is", None))) is not None:
        given["stringsAsFactors"] = _written(not as_is)
    # This only declares how the strings are held.
    if (encoding := given.pop("encoding", None)) and string_of(encoding) != "unknown":
        given.setdefault("fileEncoding", encoding)
    if "BOM" in (string_of(given.get("fileEncoding")) or ""):
        del given["fileEncoding"]
    is_stripped = flag_of(matched.get("strip.white")) and flag_of(given.get("stringsAsFactors"))
    if is_stripped:
        del given["stringsAsFactors"]
    names = given.pop("row.names", Constant(None, "NULL"))
    frame = _after_reading(t, call, library_call(t, _base_reader(call, given)))
    frame = frame.written(f"rbase.strings_as_factors({frame})") if is_stripped else frame
    if names == Constant(None, "NULL"):
        return frame
    return frame.written(f"rbase.column_to_rownames({frame}, {t.computed(names)})")


def _base_reader(call: Call, given: dict[str, Node]) -> Call:
    """tidyval's own reader where it has the options."""
    usual = {"quote": _written('"'), "comment.char": _written("")}
    is_spaced = string_of(given["sep"]) == ""
    is_plain = "colClasses" not in given and all(
        given.get(key, node) == node for key, node in usual.items()
    )
    if is_plain and not is_spaced:
        name, left_out = "read.csv", {*usual, *(["sep"] if string_of(given["sep"]) == "," else [])}
    elif (
        call.name == "read.table"
        and is_spaced
        and given.keys()
        <= {"file", "header", "sep", "dec", "na.strings", "skip", "stringsAsFactors"}
    ):
        name, left_out = "read.spaced", {"sep"}
    else:
        name, left_out = "read.table", set()
        given = given if call.name == "read.table" else {"header": _written(True)} | usual | given
    options = [(key, node) for key, node in given.items() if key not in (*left_out, "file")]
    return call.changed([(None, given["file"]), *options], name)


@rule(
    "read_excel", "read_xlsx", "read_xls", *(f"readxl::read_{x}" for x in ("excel", "xlsx", "xls"))
)
def _read_excel(t: Translator, call: Call) -> Code:
    return _after_reading(
        t, call, library_call(t, Call("read_excel", None, _reading_only(call).node))
    )


@rule("read.xlsx", "openxlsx::read.xlsx", "xlsx::read.xlsx")
def _read_workbook(t: Translator, call: Call) -> Code:
    """openxlsx puts dots for the spaces in names, and xlsx makes them syntactic."""
    renamed = {
        "xlsxFile": "path",
        "file": "path",
        "sheetIndex": "sheet",
        "sheetName": "sheet",
        "header": "col_names",
        "colNames": "col_names",
    }
    frame = _read_excel(t, call.changed([(renamed.get(k or "", k), v) for k, v in call.arguments]))
    is_xlsx = [p for p in (*t.attached, call.package) if p in ("xlsx", "openxlsx")][-1:] == ["xlsx"]
    namer = "rbase.make_names" if is_xlsx else "lambda name: name.replace(' ', '.')"
    return frame.written(f"{frame}.rename({namer})")


@rule("fread", "data.table::fread")
def _fread(t: Translator, call: Call) -> Code:
    arguments = [
        (None if k in ("file", "text") else k, v) for k, v in _reading_only(call).arguments
    ]
    return _after_reading(
        t, call, library_call(t, Call("fread", None, call.changed(arguments).node))
    )


@rule("import", "rio::import")
def _import(t: Translator, call: Call) -> Code:
    """rio chooses a reader by the file's extension."""
    ending = re.findall(r"\.(\w+)\"", deparse(call.bind("file")["file"]))[-1:]
    readers = {
        "csv": "fread",
        "tsv": "fread",
        "txt": "fread",
        "xlsx": "read_excel",
        "xls": "read_excel",
        "rds": "readRDS",
    }
    if not ending or ending[0].lower() not in readers or not (call.package or "rio" in t.attached):
        raise Untranslatable(f"import() is covered only for rio's {', '.join(readers)}")
    return t.raw(made(readers[ending[0].lower()], call, *call.operands))


_ELSEWHERE = {
    "data.table": "fwrite",
    "tools": "file_ext file_path_sans_ext",
    "matrixStats": " ".join(
        side + figure
        for side in ("col", "row")
        for figure in ("Sds", "Vars", "Mins", "Maxs", "Medians")
    ),
}


@rule(
    "readLines",
    "read_lines",
    "scan",
    *(f"{p}::{n}" for p, names in _ELSEWHERE.items() for n in names.split()),
)
def _plainly(t: Translator, call: Call) -> Code:
    arguments = [a for a in call.arguments if a[0] not in _QUIET]
    arguments = [
        (None, made("textConnection", call, v)) if k == "text" else (k, v) for k, v in arguments
    ]
    name = "readLines" if call.name == "read_lines" else call.name
    return library_call(t, Call(name, None, call.changed(arguments).node))
