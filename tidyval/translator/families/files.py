"""Files: paths, and objects that are saved and loaded."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tidyval.core.errors import TidyvalError
from tidyval.r.objects import RObject
from tidyval.r.plans import SavedPlan
from tidyval.rbase.storing import load_beside
from tidyval.rfiles import read_rdata, read_rds
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    NOTHING,
    SCALARS,
    Code,
    Kind,
    Untranslatable,
    as_arguments,
    as_dict,
)
from tidyval.translator.data import of_value
from tidyval.translator.families.saved_plans import written_out
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.layout import rendered
from tidyval.translator.project import written_path
from tidyval.translator.translator import Translator
from tidyval.translator.tree import name_of, operands_of, string_of

_ONLY_MESSAGES = (
    "show_col_types",
    "progress",
    "guess_max",
    "showWarnings",
    "verbose",
    "compress",
    "lazy",
)


def _quietly(call: Call, name: str = "") -> Call:
    return call.changed([a for a in call.arguments if a[0] not in _ONLY_MESSAGES], name)


@rule("file.path")
def _path(t: Translator, call: Call) -> Code:
    call.refuse_extra([argument for argument in call.arguments if argument[0]])
    parts = [string_of(part) for part in call.operands]
    if all(parts):
        return Code(repr("/".join(map(str, parts))), Kind.STRING)
    listed = ", ".join(t.computed(part).text for part in call.operands)
    return Code(f"rbase.paste({listed}, sep='/')", Kind.STRING)


@rule("setwd")
def _set_folder(t: Translator, call: Call) -> Code:
    node = call.bind("dir")["dir"]
    if "rstudioapi" in deparse(node):
        # It goes to the script's own folder.
        return NOTHING
    text = string_of(node)
    folder = None if text is None else t.folder / text
    if folder is not None and not folder.is_dir():
        raise Untranslatable(f"there is no folder {text!r} on this machine")
    t.folder = folder or t.folder
    return library_call(t, call)


@rule("dir.create")
def _make_folder(t: Translator, call: Call) -> Code:
    return library_call(t, _quietly(call))


@rule("url", "file", "gzfile", "bzfile", "xzfile")
def _connection(t: Translator, call: Call) -> Code:
    """tidyval's readers take the address or the path itself."""
    given = call.bind("description open?")
    if not (string_of(given.get("open")) or "r").startswith("r"):
        raise Untranslatable(f"{call.name}() is covered only for reading")
    return t.computed(given["description"])


@rule("write_csv")
def _write_csv(t: Translator, call: Call) -> Code:
    return library_call(
        t, call.changed([("file" if k == "path" else k, v) for k, v in call.arguments])
    )


@rule("readRDS", "read_rds")
def _read_rds(t: Translator, call: Call) -> Code:
    file = call.bind("file")["file"]
    saved = t.saved.get(deparse(file))
    if saved is None and _beside(t, file) is not None:
        return Code(f"rbase.load_beside({t.computed(file)})")
    held = None if saved and "" in saved else _read(t, file, read_rds)
    if isinstance(held, SavedPlan):
        return written_out(t, held, f"tv.read_rds({t.computed(file)})", file)
    value = saved[""] if saved and "" in saved else _described(held, file)
    reader = "tv.read_rds" if saved is None or _is_data(saved) else "rbase.load_beside"
    return value.written(f"{reader}({t.computed(file)})")


def _is_data(values: dict[str, Code]) -> bool:
    """Whether R's own format holds them."""
    return all(code.kind in (*SCALARS, Kind.FRAME, Kind.SERIES) for code in values.values())


def _beside(t: Translator, file: Node) -> Path | None:
    """The file that another translated script saved in place of this one, unless R's is newer."""
    path = written_path(t.constants.get(name_of(file) or "", file), t.folder)
    ours = None if path is None else Path(f"{path}.tidyval")
    if path is None or ours is None or not ours.is_file():
        return None
    return None if path.is_file() and path.stat().st_mtime > ours.stat().st_mtime else path


@rule("saveRDS", "write_rds")
def _save_rds(t: Translator, call: Call) -> Code:
    renamed = {"x": "object", "path": "file"}
    call = _quietly(call.changed([(renamed.get(k or "", k), v) for k, v in call.arguments]))
    given = call.bind("object file")
    value = _storable(t, given["object"])
    t.saved[deparse(given["file"])] = {"": value}
    writer = "tv.write_rds" if _is_data({"": value}) else "rbase.save_beside"
    return Code(f"{writer}({value}, {t.computed(given['file'])})", Kind.NOTHING)


def _storable(t: Translator, node: Node) -> Code:
    value = t.computed(node)
    if value.kind in (Kind.FUNCTION, Kind.PLOT, Kind.LAYER):
        raise Untranslatable("a function or a plot cannot be saved", node)
    return value


@rule("save")
def _save(t: Translator, call: Call) -> Code:
    given = _quietly(call).bind("... list? file version?")
    listed = operands_of(given.get("list"), "c") or [
        v for k, v in given.given.items() if k == "list"
    ]
    call.refuse_extra([("list", node) for node in listed if string_of(node) is None])
    call.refuse_extra([a for a in given.dots if a[0] or name_of(a[1]) is None])
    names = [name_of(node) or "" for node in (*(node for _, node in given.dots), *listed)]
    values = {name: _storable(t, Symbol(name, call.node.span)) for name in names}
    t.saved[deparse(given["file"])], file = values, t.computed(given["file"])
    if _is_data(values):
        return Code(f"tv.write_rdata({as_arguments([file], values)})", Kind.NOTHING)
    return Code(f"rbase.save_beside({as_dict(values)}, {file})", Kind.NOTHING)


@rule("load")
def _load(t: Translator, call: Call) -> Code:
    """The file is read now, for the names that it defines."""
    file = _quietly(call).bind("file")["file"]
    if len(t.scopes) > 1:
        raise Untranslatable("load() is not covered inside a function")
    saved, ours = t.saved.get(deparse(file)), _beside(t, file)
    holder = t.names.of(".loaded")
    if saved is None and ours is None:
        found = _contents(t, file, holder)
    else:
        held = saved or dict.fromkeys(load_beside(str(ours)), Code(""))
        found = {name: code.written(f"{holder}[{name!r}]") for name, code in held.items()}
    is_rs = _is_data(saved) if saved else ours is None
    t.hoisted.append(
        f"{holder} = {'tv.read_rdata' if is_rs else 'rbase.load_beside'}({t.computed(file)})"
    )
    for name, code in found.items():
        t.assignments[name] += 1
        t.hoisted.append(rendered(t, code.text, f"{t.define(name, code)} = "))
    only = Code(repr(next(iter(found))), Kind.STRING) if len(found) == 1 else None
    return replace(NOTHING, inner=only)


def _read(t: Translator, file: Node, reader: Callable[[Path], Any]) -> Any:
    """What the file holds now, or None if there is none."""
    path = written_path(t.constants.get(name_of(file) or "", file), t.folder)
    if path is None or not path.is_file():
        return None
    try:
        return reader(path)
    except TidyvalError as error:
        raise Untranslatable(f"{path.name} cannot be loaded: {error}", file) from error


def _described(value: Any, file: Node) -> Code:
    if type(value) is RObject:
        raise Untranslatable(f"{deparse(file)} holds an object that only R can use", file)
    return of_value(value)


def _contents(t: Translator, file: Node, holder: str) -> dict[str, Code]:
    """The code for each object, less those of R's own that the program never names."""
    objects = _read(t, file, read_rdata)
    if objects is None:
        raise Untranslatable(f"there is no file {deparse(file)} to learn its variables from")
    found = {}
    for name, value in objects.items():
        source = f"{holder}[{name!r}]"
        if type(value) in (RObject, SavedPlan) and name not in t.spelt:
            continue
        if isinstance(value, SavedPlan):
            found[name] = written_out(t, value, source, file)
        else:
            found[name] = _described(value, file).written(source)
    return found
