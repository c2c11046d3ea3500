"""Whether a frame is a tibble in R, where `x[, j]` stays a frame, or a plain data frame."""

from typing import TYPE_CHECKING

from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.translator import library
from tidyval.translator.code import Code
from tidyval.translator.data import data_is_tibble, tibble_sets
from tidyval.translator.tree import descendants, name_of, operands_of

if TYPE_CHECKING:
    from tidyval.translator.translator import Translator

_MAKE_TIBBLES = {
    "tibble", "tribble", "as_tibble", "as.tibble", "enframe", "read_csv", "read_csv2", "read_tsv",
    "read_delim", "group_by", "group_nest", "nest", "unnest", "pivot_longer", "pivot_wider", "bake",
    "juice", "tidy", "glance", "augment", "collect_metrics", "collect_predictions", "show_best",
    "select_best", "read_excel", "read_xlsx", "read_xls", "crossing", "expand_grid", "make_ames",
    "map_df", "map_dfr", "map_dfc", "map2_df", "map2_dfr", "pmap_dfr", "imap_dfr", "fct_count",
    "data_frame", "as_data_frame", "tbl_df", "correlate", "stretch", "complete", "group_split",
    "group_by_at",
}  # fmt: skip
_MAKE_PLAIN = {
    "data.frame", "as.data.frame", "read.csv", "read.csv2", "read.table", "read.delim",
    "expand.grid", "model.matrix", "as.matrix", "matrix", "merge", "aggregate", "melt",
    "twoClassSim", "upSample", "downSample", "varImp",
}  # fmt: skip
_KEEP_CLASS = {
    "(", "[", "head", "tail", "subset", "na.omit", "droplevels", "unique", "filter", "select",
    "mutate", "transmute", "arrange", "rename", "relocate", "distinct", "drop_na", "ungroup",
    "slice", "slice_head", "slice_tail", "slice_min", "slice_max", "slice_sample", "sample_n",
    "sample_frac", "left_join", "right_join", "inner_join", "full_join", "semi_join", "anti_join",
    "initial_split", "initial_validation_split", "training", "testing", "validation",
    "clean_names", "select_if", "mutate_if", "mutate_at", "mutate_all", "rename_with", "setNames",
    "rbind", "gather", "spread", "separate", "unite", "round",
}  # fmt: skip
# With none of these names in a program, it has no way to come by a tibble.
_SOURCES = _MAKE_TIBBLES | {
    "tidymodels", "rsample", "parsnip", "recipes", "yardstick", "tune", "dials",
    "workflows", "readRDS", "read_rds", "load", "bind_rows", "bind_cols", "list_rbind",
}  # fmt: skip


def may_make_tibbles(node: Node) -> bool:
    names = {p.name for p in descendants(node) if isinstance(p, Symbol | Apply)}
    return not (_SOURCES.isdisjoint(names) and tibble_sets().isdisjoint(names))


def is_tibble(t: "Translator", node: Node) -> bool | None:
    """None where that cannot be told without running R."""
    unsure = None if t.has_tibbles else False
    if isinstance(node, Symbol):
        known = t.variable(node.name)
        return unsure if known is None or known.tibble is None else known.tibble
    if not isinstance(node, Apply):
        return unsure
    if parts := operands_of(node, "::", 2):
        return data_is_tibble(name_of(parts[1]) or "", [name_of(parts[0]) or ""])
    name = name_of((operands_of(node.function, "::", 2) or [node.function])[-1]) or ""
    if node.name and (own := t.variable(name)) and own.parameters is not None:
        return unsure
    if name in ("predict", "$") and node.operands and isinstance(node.operands[0], Symbol):
        # Only tidymodels gives tibbles, though caret's transformations keep the class.
        cls = (t.variable(node.operands[0].name) or Code("")).cls
        is_older = cls is not None and cls.__module__.split(".")[1] in ("caret", "classic")
        if is_older and cls and cls.__name__ != "PreProcess":
            return False
    if name in _KEEP_CLASS and node.operands and node.arguments[0].name in (None, "x", "data"):
        return is_tibble(t, node.operands[0])
    found = library.find(name, None, t.attached)
    if found is not None and library.package_of(found) in ("yardstick", "tune", "dials"):
        return True
    return True if name in _MAKE_TIBBLES else False if name in _MAKE_PLAIN else unsure
