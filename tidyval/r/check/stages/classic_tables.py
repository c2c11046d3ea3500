"""The frames that `tidyval.classic` returns, most of which R holds as matrices or as lists."""

from typing import Any

import numpy as np
import polars as pl

from tidyval import classic
from tidyval.core.factors import codes, levels_of
from tidyval.core.frames import to_floats
from tidyval.r.script.literals import literal
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.record import Call

# broom's tables are frames in R too.
_TIDIERS = ("tidy", "glance", "augment", "coords")
_COLUMNS = "do.call(cbind, lapply(x, as.numeric))"
_SEQUENCE = "cbind(x$size, x$dev, x$k)"
_BY_COMPONENTS = "cbind(x$comps, t(matrix(x$val, dim(x$val)[1])))"
_WITH_ATTRIBUTES = (
    'cbind(as.integer(x), attr(x, "decision.values"), attr(x, "probabilities"), '
    'attr(x, "prob", exact = TRUE))'
)
_BY_NAME = {
    **dict.fromkeys(("cv_tree", "prune_tree", "prune_misclass"), _SEQUENCE),
    **dict.fromkeys(("MSEP", "RMSEP", "R2"), _BY_COMPONENTS),
    **dict.fromkeys(("knn", "knn_cv"), _WITH_ATTRIBUTES),
    "TukeyHSD": "x[[1]]",
}
_BY_OWNER = {
    ("predict", classic.SmoothSpline): _COLUMNS,
    ("predict", classic.Gam): "if (is.list(x)) cbind(x$fit, x$se.fit) else x",
    ("summary", classic.Aov): "x[[1]]",
    ("summary", classic.Gbm): "x$rel.inf",
}


def flattened(value: Any) -> Any:
    """A vector's or a frame's numbers, column by column. Classes count from 1; labels are left."""
    if isinstance(value, np.ndarray):
        return value.ravel("F")
    if isinstance(value, dict):
        return np.concatenate([np.atleast_1d(flattened(each)) for each in value.values()])
    if not isinstance(value, pl.DataFrame | pl.Series):
        return value
    columns = value.get_columns() if isinstance(value, pl.DataFrame) else [value]
    parts = [
        np.where(each.is_null(), np.nan, codes(each) + 1)
        if isinstance(each.dtype, pl.Enum)
        else to_floats(each)
        for each in columns
        if each.dtype != pl.String
    ]
    return np.concatenate([np.empty(0), *parts])


def as_numbers(code: str) -> str:
    """R code for what `flattened` gives."""
    return (
        "local({flat <- function(v) if (is.list(v)) unlist(lapply(unclass(v), flat)) else "
        f"as.numeric(if (isS4(v)) as.matrix(v) else v); unname(flat({code}))}})"
    )


def table_in_r(frame: pl.DataFrame, call: Call) -> tuple[Any, str] | None:
    """Our numbers and the R code that reads the same, if R's result is not such a frame."""
    if not call.is_classic or call.name in _TIDIERS:
        return None
    owner = type(next(iter([*call.args, *call.kwargs.values()]), None))
    code = _BY_NAME.get(call.name) or _BY_OWNER.get((call.name, owner), "x")
    if call.name == "predict" and owner is classic.Svm:
        code = _WITH_ATTRIBUTES
    elif call.name == "cmdscale" or (call.name == "predict" and owner is classic.Prcomp):
        return abs(flattened(frame)), as_numbers("abs(x)")
    elif call.name == "predict" and isinstance(frame.dtypes[0], pl.Enum):
        code = f"match(x, {deparse(literal(list(levels_of(frame.dtypes[0]))))})"
    elif call.name == "anova" and "Npar Df" in frame:
        # R rounds these degrees of freedom for printing.
        return flattened(frame[:, 2:]), as_numbers("as.matrix(x)[!is.na(x[[1]]), -1]")
    return flattened(frame), as_numbers(code)
