"""What R must have before it can run a statement, and what the statement leaves behind."""

import re
from dataclasses import dataclass

from tidyval.translator.calls import Call
from tidyval.translator.families.graphics import ADDING
from tidyval.translator.harmless import calls_in
from tidyval.translator.outline import Statement, names_read
from tidyval.translator.skipping import is_picture
from tidyval.translator.translator import as_call
from tidyval.translator.tree import descendants, flag_of, is_call, string_of, unbracketed

# These are followed as variables are. No name of R's holds a NUL.
FIGURE, FILES = "\0figure", "\0files"

_ATTACHES = {"library", "require", "p_load", "loadNamespace"}
_SETS_UP = re.compile(
    r"tidymodels_prefer|conflicts?_prefer.*|theme_(set|update)|update_geom_defaults|options|par"
    r"|palette|attach|detach|RNGkind|RNGversion|Sys\.set(env|locale)|trellis\.par\.set"
)
_ADDS = {
    *ADDING, "arrows", "axis", "Axis", "box", "matlines", "matpoints", "mtext", "polygon", "rect",
    "rug", "segments", "text", "title",
}  # fmt: skip
_FINDS_BY_NAME = {"get", "get0", "mget", "exists", "eval", "ls", "save.image", "source", "knit"}
_READS_STRINGS = re.compile(r"(as\.)?formula|reformulate|(str_)?glue.*|str_interp|save|aes_string")
_DEFINES_UNNAMED = {"load", "data", "assign", "list2env"}
_SAVES, _RESTORES = {"save", "saveRDS", "write_rds"}, {"load", "readRDS", "read_rds"}
_GIVES_TIBBLE = re.compile(r"collect_(metrics|predictions)|show_best|select_(best|by_.*)")


@dataclass(frozen=True)
class Effects:
    """`reads` has every name that may be a variable, and `texts` those that may name a function.

    A function or a formula `reads_later`, when it is used. A statement that `sets_up` the session
    bears on all that follow. One that `gives_tibble` makes a table that is the same on both sides.
    """

    reads: frozenset[str]
    writes: tuple[str, ...]
    texts: frozenset[str] = frozenset()
    reads_later: bool = False
    reads_any: bool = False
    writes_any: bool = False
    defines_function: bool = False
    sets_up: bool = False
    gives_tibble: bool = False


def usual_spelling(name: str) -> str:
    return name.replace(".", "_")


def effects_of(statement: Statement) -> Effects:
    # A statement that is too deep to translate has no `reads`.
    reads = statement.reads or names_read(statement.source)
    calls = list(calls_in(statement.node))
    called = {call.name for call in calls}
    named = reads | called
    texts = {text for part in descendants(statement.node) if (text := string_of(part))}
    if any(map(_READS_STRINGS.fullmatch, called)):
        reads = reads | {word for text in texts for word in re.findall(r"[\w.]+", text)}
    value = unbracketed(statement.assignment[1] if statement.assignment else statement.node)
    outermost = call.name if (call := as_call(value)) else ""
    is_run = not statement.defines_function
    adds = any(map(_adds_to_figure, calls))
    draws = is_run and (adds or any(is_picture(call.node) for call in calls))
    is_redrawn = any(is_picture(call.node) and not _adds_to_figure(call) for call in calls)
    # A loop or a condition may leave its variables as they were.
    kept = () if statement.assignment else statement.writes
    hidden_reads = {FIGURE: adds and not is_redrawn, FILES: bool(called & _RESTORES)}
    hidden_writes = {FIGURE: draws, FILES: is_run and bool(called & _SAVES)}
    return Effects(
        reads=frozenset([*reads, *kept, *(name for name, does in hidden_reads.items() if does)]),
        writes=(*statement.writes, *(name for name, does in hidden_writes.items() if does)),
        texts=frozenset(texts),
        reads_later=is_call(value, "function", "~"),
        reads_any=not _FINDS_BY_NAME.isdisjoint(named),
        writes_any=not _DEFINES_UNNAMED.isdisjoint(called),
        defines_function=not is_run,
        sets_up=is_run and (bool(named & _ATTACHES) or _sets_up(outermost, calls)),
        gives_tibble=bool(statement.assignment and _GIVES_TIBBLE.fullmatch(outermost)),
    )


def _sets_up(outermost: str, calls: list[Call]) -> bool:
    if outermost == "set.seed":
        return any("kind" in (key or "") for call in calls for key, _ in call.arguments)
    is_wrapper = outermost.startswith("suppress") or outermost == "invisible"
    names = [call.name for call in calls] if is_wrapper else [outermost]
    return any(map(_SETS_UP.fullmatch, names))


def _adds_to_figure(call: Call) -> bool:
    return call.name in _ADDS or flag_of(dict(call.arguments).get("add")) is True
