"""Any other method of caret, as a `Method` of ours. R fits and predicts; the search stays here."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret.grids import Request
from tidyval.caret.methods import Method, Setting
from tidyval.classic.fitting import unlisted_spec
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import codes, factor_dtype, with_levels
from tidyval.core.frames import to_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.spec import ModelSpec
from tidyval.r.engine import run_on_stream
from tidyval.r.locate import HOW_TO_GET_R, is_available
from tidyval.r.wire import Wire, from_wire

_PREAMBLE = """
suppressPackageStartupMessages(library(caret))
info <- getModelInfo()[[method]]
plain <- function(x) if (all(vapply(x, is.numeric, NA))) as.matrix(x) else as.data.frame(x)
"""
_DESCRIBE = """if (!is.null(info)) {
  for (package in info$library) loadNamespace(package)
  list(label = info$label, type = as.list(info$type), prob = !is.null(info$prob),
    varImp = !is.null(info$varImp), parameters = with(info$parameters,
      as.list(setNames(as.character(label), as.character(parameter)))))
}"""
_LOOP = """{
  grid <- as.data.frame(grid)
  key <- function(rows) do.call(paste, c(lapply(rows[names(grid)], as.character), sep = "\\r"))
  if (is.null(info$loop) || nrow(grid) == 1) {
    lapply(seq_len(nrow(grid)), function(i) list(rows = list(i), varied = list()))
  } else with(info$loop(grid), lapply(seq_len(nrow(loop)), function(i) {
    others <- if (i <= length(submodels)) submodels[[i]]
    rows <- loop[rep(i, 1 + NROW(others)), , drop = FALSE]
    for (name in names(others)) rows[[name]] <- c(rows[[name]][1], others[[name]])
    list(rows = as.list(match(key(rows), key(grid))), varied = as.list(names(others)))
  }))
}"""
_FIT = """
for (package in info$library) loadNamespace(package)
x <- plain(x); param <- as.data.frame(param); lev <- if (is.factor(y)) levels(y) else NA
fitting <- function(...) {
  info$fit(x, y, wts = wts, param = param, lev = lev, last = last, classProbs = classProbs, ...)
}
invisible(utils::capture.output(fit <- do.call(fitting, as.list(dots))))
if (!isS4(fit)) fit[c("xNames", "problemType", "tuneValue", "obsLevels", "param")] <- list(
  colnames(x), if (is.factor(y)) "Classification" else "Regression", param, lev, as.list(dots))
bytes <- serialize(fit, NULL)
list(model = readBin(c(bytes, raw(3)), "integer", ceiling(length(bytes) / 4)),
  text = if (last) paste(utils::capture.output(print(fit)), collapse = "\\n") else "")
"""
_PREDICT = """{
  x <- plain(x); others <- if (length(others)) as.data.frame(others)
  each <- function(made) if (is.null(others)) list(made) else unname(made)
  made <- each(info$predict(fit, x, others))
  list(
    values = unlist(lapply(made, function(one) {
      if (length(lev)) as.character(unlist(one)) else as.numeric(unlist(one))
    }), use.names = FALSE),
    chances = if (classProbs) unlist(lapply(each(info$prob(fit, x, others)), function(one) {
      t(as.matrix(as.data.frame(one)[lev]))
    }), use.names = FALSE)
  )
}"""


def _ask(method: str, code: str, model: Wire | None = None, **inputs: Any) -> Any:
    start = (
        "" if model is None else "for (p in info$library) loadNamespace(p); fit <- .unpacked(model)"
    )
    code = f"{_PREAMBLE}{start}\nlist(value = {code})"
    return from_wire(run_on_stream(code, model, method=method, **inputs)["value"])


@frozen
class CaretFit(EngineFit):
    """A model of caret's in R's own serialisation, which may hold its training rows."""

    method: str
    model: Wire
    text: str
    names: tuple[str, ...]
    levels: tuple[str, ...]
    probabilities: bool

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        made = _ask(
            self.method, _PREDICT, self.model, x=x.frame, lev=self.levels or None,
            others=pl.DataFrame(submodels[1:]) if submodels[1:] else None,
            classProbs=self.probabilities,
        )  # fmt: skip
        shape, values = (len(submodels), x.height), pl.Series(np.atleast_1d(made["values"]))
        if len(values) != shape[0] * shape[1]:
            raise ArgumentError(
                f"R's {self.method!r} did not predict every row. Drop or impute incomplete rows."
            )
        if not self.levels:
            return Predictions(numeric=to_floats(values).reshape(shape))
        chances = None if made["chances"] is None else to_floats(pl.Series(made["chances"]))
        return Predictions(
            classes=codes(with_levels(values, factor_dtype(self.levels))).reshape(shape),
            probabilities=None if chances is None else chances.reshape(*shape, -1),
        )

    def importance(self) -> pl.DataFrame:
        code = """with(list(found = info$varImp(fit)), if (ncol(found) == 1)
          tibble::tibble(Variable = rownames(found), Importance = as.numeric(found[[1]])))"""
        table: pl.DataFrame | None = _ask(self.method, code, self.model)
        if table is None:
            raise ArgumentError(f"{self.method!r} has no overall measure. Use useModel=False.")
        return table

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        code = "if (!is.null(info$predictors)) as.list(info$predictors(fit))"
        if (used := _ask(self.method, code, self.model)) is None:
            raise ArgumentError(f"caret cannot tell which predictors {self.method!r} uses.")
        return [at for at, name in enumerate(self.names) if name not in used]

    def __repr__(self) -> str:
        return f"Fitted in R:\n{self.text}"


class CaretEngine(Engine):
    modes = ("regression", "classification")
    encoding = Encoding("none", by="frame")
    takes = Takes.WEIGHTS | Takes.ANY_ARGUMENT
    missing = "taken"

    def __init__(self, method: str, setting: Setting) -> None:
        self.model, self.name, self.setting = method, "caret", setting

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        return submodels[0]

    def fit(self, task: Task, arguments: Arguments, last: bool = True) -> CaretFit:
        assert task.x.frame is not None
        parts = run_on_stream(
            _PREAMBLE + _FIT, method=self.model, x=task.x.frame, y=task.y.to_column(),
            wts=task.weights, param=pl.DataFrame([arguments]), last=last,
            classProbs=self.setting.probabilities, dots=self.setting.dots or None,
        )  # fmt: skip
        return CaretFit(
            self.model, parts["model"], from_wire(parts["text"]), tuple(task.x.frame.columns),
            task.y.levels, self.setting.probabilities,
        )  # fmt: skip

    def fit_for(self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]) -> CaretFit:
        return self.fit(task, arguments, last=False)


@frozen
class MethodInR(Method):
    name: str = ""

    def further(self, dots: Mapping[str, Any], name: str) -> dict[str, Any]:
        # Of the packages behind caret, xgboost alone has underscores in its arguments.
        mark = "_" if name.startswith("xgb") else "."
        return {key.removesuffix("_").replace("_", mark): value for key, value in dots.items()}

    def spec(self, values: Arguments, setting: Setting) -> ModelSpec:
        return self.model(values, setting)

    def shared_fits(self, grid: pl.DataFrame) -> list[tuple[list[int], dict[str, str]]]:
        return [
            ([int(row) - 1 for row in fit["rows"]], {name: name for name in fit["varied"]})
            for fit in _ask(self.name, _LOOP, grid=grid)
        ]

    def simplest_first(self, results: pl.DataFrame) -> pl.DataFrame:
        ordered = super().simplest_first(results)
        code = "as.list(info$sort(cbind(as.data.frame(x), .place = seq_len(nrow(x)) - 1L))$.place)"
        return ordered[list(_ask(self.name, code, x=ordered))]

    def __reduce__(self) -> tuple[Any, ...]:
        return method_in_r, (self.name,)


def _grid(method: str, request: Request) -> pl.DataFrame:
    code = "tibble::as_tibble(info$grid(plain(x), y, len = len, search = search))"
    search = "random" if request.random else "grid"
    grid: pl.DataFrame = _ask(
        method, code, x=request.x, y=request.y, len=request.size, search=search
    )
    return grid


def _model(method: str, values: Arguments, setting: Setting) -> ModelSpec:
    return unlisted_spec(CaretEngine(method, setting), setting.mode, **values)


@cache
def _described(name: str) -> MethodInR | None:
    if (found := _ask(name, _DESCRIBE)) is None:
        return None
    return MethodInR(
        found["label"], tuple(found["type"]), found["parameters"], partial(_grid, name),
        partial(_model, name), gives_probabilities=found["prob"],
        has_importance=found["varImp"], name=name,
    )  # fmt: skip


def method_in_r(name: str) -> Method | str:
    """The method, or why R cannot supply it."""
    if not is_available():
        return f"caret's other methods run in R, and none was found. {HOW_TO_GET_R}"
    return _described(name) or "R's caret has no such method either."
