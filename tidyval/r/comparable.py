"""A variable of R's and one of a port, in forms that can be compared, whatever its library."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.factors import is_nominal
from tidyval.core.intake import as_frame, is_frame
from tidyval.r.labels import labelled, respelling
from tidyval.r.objects import RObject
from tidyval.r.script.source import one_based
from tidyval.r.wire import as_vector, is_collection
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit
from tidyval.verbs.record import Recorded

R_SIDE = """function(x, shared) {
  if (inherits(x, "workflow") && isTRUE(x$trained)) x <- x$fit$fit
  if (inherits(x, "model_fit")) x <- x$fit
  if (inherits(x, c("table", "ts"))) x <- if (length(dim(x)) > 1) unclass(x) else c(x)
  if (is.atomic(x) || is.list(x) && !is.object(x) && shared) return(list("value", x))
  if (inherits(x, c("tune_results", "workflow_set")) && shared) {
    return(list("results", as.data.frame(tune::collect_metrics(x))))
  }
  if (inherits(x, c("data.frame", "rsplit", "three_way_split"))) return(list("value", x))
  if (!shared) return(list(class(x)[1], NULL))
  if (inherits(x, "lm") && !inherits(x, c("gam", "mlm"))) return(list("model", as.list(coef(x))))
  if (inherits(x, "recipe") && recipes::fully_trained(x) && !is.null(x$tr_info)) {
    return(list("trained recipe", recipes::bake(x, NULL)))
  }
  if (inherits(x, "train")) return(list("train", x$results))
  if (inherits(x, "prcomp")) return(list("components", x$rotation))
  if (inherits(x, c("conf_mat", "confusionMatrix"))) return(list("confusion", unclass(x$table)))
  list(class(x)[1], NULL)
}"""
"""R code that gives a variable's kind, and the part of it that stands for it."""


def comparable(kind: str, ours: Any, theirs: Any) -> tuple[Any, Any] | None:
    """The two values, without differences of container or spelling; None if no rule fits."""
    if kind == "model":
        ours = _coefficients(ours, theirs)
    elif kind == "results" and hasattr(ours, "collect_metrics"):
        ours = ours.collect_metrics()
    elif kind == "trained recipe" and hasattr(ours, "bake"):
        ours = ours.bake(None)
    elif kind == "train" and isinstance(ours, Recorded) and hasattr(ours, "results"):
        ours = ours.results
    elif kind == "components" and hasattr(ours, "components_"):
        ours, theirs = ours.components_.T, theirs[:, : len(ours.components_)]
    elif kind == "components" and hasattr(ours, "rotation"):
        ours = ours.rotation
    elif kind == "confusion" and (hasattr(ours, "table") or isinstance(ours, np.ndarray)):
        # scikit-learn has the truth in the rows, and R in the columns.
        ours = ours.T if isinstance(ours, np.ndarray) else getattr(ours.table, "table", ours.table)
    elif kind != "value":
        return None
    if kind == "model" and ours is None:
        return None
    return _aligned(ours, theirs)


def _coefficients(model: Any, theirs: Mapping[str, Any]) -> Any:
    """Those of a linear model of statsmodels, scikit-learn or tidyval, by name if it has names."""
    if hasattr(model, "params") and hasattr(model, "bse"):
        named = labelled(model.params, theirs)
    elif hasattr(model, "coef_"):
        has_intercept = getattr(model, "fit_intercept", True)
        named = np.append(model.intercept_ if has_intercept else [], model.coef_)
        if hasattr(model, "feature_names_in_") and np.size(model.intercept_) == 1:
            names = [*(["(Intercept)"] if has_intercept else []), *model.feature_names_in_]
            named = dict(zip(names, named.tolist(), strict=True))
    elif isinstance(model, Recorded) and hasattr(model, "tidy"):
        table = model.tidy()
        has_terms = {"term", "estimate"} <= set(table.columns)
        named = dict(table.select("term", "estimate").iter_rows()) if has_terms else None
    else:
        return None
    if isinstance(named, Mapping) and (spelled := respelling(named, theirs)):
        return {name: named[mine] for name, mine in spelled.items()}
    return named


def _rows(value: Split | ThreeWaySplit | Rset) -> Any:
    if isinstance(value, Rset):
        return [_rows(split) for split in value.members]
    if isinstance(value, Split):
        return {"analysis rows": value.in_id, "assessment rows": value.out_id}
    return {"training rows": value.train_id, "validation rows": value.val_id}


def _aligned(ours: Any, theirs: Any) -> tuple[Any, Any] | None:
    resampling = Split | ThreeWaySplit | Rset
    if isinstance(ours, resampling) and isinstance(theirs, resampling):
        return _rows(ours), _rows(theirs)
    if not _is_data(ours) or not _is_data(theirs):
        return None
    ours = labelled(ours.toarray() if hasattr(ours, "toarray") else ours, theirs)
    if isinstance(theirs, Mapping) and isinstance(ours, Mapping):
        return _aligned_by_name(ours, theirs)
    if is_frame(ours) and is_frame(theirs):
        return _aligned_frames(ours, one_based(theirs, -1))
    if isinstance(theirs, list) and isinstance(ours, list | tuple) and len(ours) == len(theirs):
        pairs = [_aligned(*pair) for pair in zip(ours, theirs, strict=True)]
        known = [pair for pair in pairs if pair is not None]
        return ([a for a, _ in known], [b for _, b in known]) if len(known) == len(pairs) else None
    if is_frame(theirs) and ".estimate" in theirs.columns:
        theirs = theirs[".estimate"]
    ours, theirs = _unlabelled(ours), _unlabelled(theirs)
    both_are_vectors = isinstance(ours, pl.Series) and isinstance(theirs, pl.Series)
    return _alike(ours, theirs) if both_are_vectors else (ours, theirs)


def _is_data(value: Any) -> bool:
    if isinstance(value, Recorded | RObject | set | frozenset) or callable(value):
        return False
    is_single = isinstance(value, int | float | str | np.generic | None) or hasattr(value, "year")
    return is_single or is_collection(value)


def _aligned_by_name(ours: Mapping[Any, Any], theirs: Mapping[str, Any]) -> tuple[Any, Any] | None:
    mine, other = {str(name): value for name, value in ours.items()}, dict(theirs)
    for name in mine.keys() & other.keys():
        if is_collection(mine[name]) or is_collection(other[name]) or not _is_data(other[name]):
            if (pair := _aligned(mine[name], other[name])) is None:
                return None
            mine[name], other[name] = pair
    return mine, other


def _aligned_frames(ours: Any, theirs: pl.DataFrame) -> tuple[Any, Any]:
    # pandas keeps the keys of a grouped summary in the index, and R in columns.
    keys = [name for name in getattr(getattr(ours, "index", None), "names", ()) if name is not None]
    frame = as_frame(ours.reset_index() if keys and ours.shape[1] < theirs.width else ours)
    dotted = {name.replace(".", "_"): name for name in theirs.columns if name not in frame.columns}
    frame = frame.rename({k: v for k, v in dotted.items() if k not in theirs.columns}, strict=False)
    pairs = [_alike(frame[name], theirs[name]) for name in frame.columns if name in theirs.columns]
    return frame.with_columns(a for a, _ in pairs), theirs.with_columns(b for _, b in pairs)


def _unlabelled(value: Any) -> Any:
    """A series for a single row or column, and an array for more."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if is_frame(value):
        frame = as_frame(value)
        value = frame.to_series() if frame.width == 1 else frame.to_numpy()
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return as_vector(value.ravel(), "value") if value.size in value.shape else value
    is_nested = isinstance(value, list | tuple) and any(map(is_collection, value))
    return value if is_nested else as_vector(value, "value")


def _alike(ours: pl.Series, theirs: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Other libraries hold factors as strings or numbers, and dates as times."""
    types = ours.dtype, theirs.dtype
    if isinstance(theirs.dtype, pl.Enum) and ours.dtype.is_numeric():
        numbers = theirs.cast(pl.String).cast(pl.Float64, strict=False)
        return ours, numbers if numbers.null_count() == theirs.null_count() else theirs
    if all(map(is_nominal, types)):
        return ours.cast(pl.String), theirs.cast(pl.String)
    if pl.Boolean in types and any(dtype.is_numeric() for dtype in types):
        return ours.cast(pl.Float64), theirs.cast(pl.Float64)
    if theirs.dtype == pl.Date and ours.dtype in (pl.Datetime, pl.String):
        return ours, theirs.cast(ours.dtype)
    return ours, theirs
