"""Any parsnip engine that R has, as an engine of ours: `set_engine(name, backend="r")`."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import codes, factor_dtype, from_codes, with_levels
from tidyval.core.frames import from_floats, to_floats, to_matrix
from tidyval.core.frozen import frozen
from tidyval.core.r_packages import packages_for
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.spec import Model
from tidyval.r.script.calls import in_place
from tidyval.r.script.dialect import engine_label
from tidyval.r.script.literals import apply, apply_to, constant, literal
from tidyval.r.session import request
from tidyval.r.streams import count_up_to, r_state
from tidyval.r.wire import Wire, from_wire, parts_of, to_wire
from tidyval.random.stream import current_stream
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.decorator import VERBS


class REngine(Engine):
    """An engine that runs in the R worker, on the random stream of the calling code."""

    encoding = Encoding("none", by="frame")
    takes = Takes.WEIGHTS | Takes.NO_PREDICTORS | Takes.ANY_ARGUMENT
    missing = "taken"

    def __init__(self, kind: Model, name: str, main: Arguments) -> None:
        self.model, self.modes, self.name, self.main = kind.name, kind.modes, name, tuple(main)

    def fit(self, task: Task, arguments: Arguments) -> "RFit":
        y = task.y
        given = {name: in_place(value) for name, value in arguments.items()}
        extras = [(engine_label(self.name, k), v) for k, v in given.items() if k not in self.main]
        spec = apply_to(self.model, [(k, v) for k, v in given.items() if k in self.main])
        spec = apply_to("set_engine", [(None, spec), (None, constant(self.name)), *extras])
        spec = apply("set_mode", spec, constant(y.mode))
        outcome = (
            from_floats("", y.values)
            if isinstance(y, NumericOutcome)
            else from_codes("", y.values, y.levels, y.ordered)
        )
        package = next(str(form.package) for form in VERBS.values() if form.name == self.model)
        # Some engines are known to parsnip only once another package is loaded.
        extensions = deparse(literal(packages_for(self.name)))
        parts = run_on_stream(
            f"library(parsnip); library({package})\n"
            f"lapply({extensions}, requireNamespace, quietly = TRUE)\n"
            f".fit_engine({deparse(spec)}, x, y, weights, terms)",
            x=task.x.frame,
            y=outcome,
            weights=task.weights,
            terms=task.terms,
        )
        return RFit(package, parts["model"], from_wire(parts["text"]), y.levels)


@frozen
class RFit(EngineFit):
    """A parsnip fit in R's own serialisation, so that it outlives the worker and can be pickled."""

    package: str
    model: Wire
    text: str
    levels: tuple[str, ...]

    def _ask(self, code: str, **inputs: Any) -> Any:
        reply = run_on_stream(
            f"library({self.package})\nlist(value = {code})", self.model, **inputs
        )
        return from_wire(reply["value"])

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        made: pl.DataFrame = self._ask(".predict_engine(.unpacked(model), x)", x=x.frame)
        if not self.levels:
            return Predictions(numeric=to_floats(made[".pred"])[None])
        classes = codes(with_levels(made[".pred_class"], factor_dtype(self.levels)))
        if made.width == 1:
            return Predictions(classes=classes[None])
        chances = [made.get_column(f".pred_{level}") for level in self.levels]
        return Predictions(
            classes=classes[None], probabilities=to_matrix(chances, made.height)[None]
        )

    def _table(self, generic: str, options: dict[str, Any]) -> pl.DataFrame:
        named = {name.replace("_", "."): value for name, value in options.items()}
        code = f'{{loadNamespace("broom"); do.call({generic}, c(list(.unpacked(model)), options))}}'
        table = self._ask(code, options=named)
        if not isinstance(table, pl.DataFrame):
            raise ArgumentError(f"R's {generic}() gives no single table for this engine.")
        return table

    def tidy(self, **options: Any) -> pl.DataFrame:
        return self._table("generics::tidy", options)

    def glance(self) -> pl.DataFrame:
        return self._table("generics::glance", {})

    def __repr__(self) -> str:
        return f"Fitted in R:\n{self.text}"


def run_on_stream(code: str, model: Wire | None = None, **inputs: Any) -> dict[str, Wire]:
    """Run code whose value is a list, starting R's stream where ours stands and following it."""
    stream = current_stream()
    kind, values, attributes = to_wire({"model": None, "state": None, **inputs}, "inputs")
    sent = (kind, [model or values[0], r_state(stream), *values[2:]], attributes)
    reply = request(f".on_stream(state, {{\n{code}\n}})", sent)
    for message in from_wire(reply["warnings"]):
        warn(f"R: {message}")
    parts = parts_of(reply["value"])
    # An engine that sets a seed of its own ends where no count leads; our stream then stays put.
    count_up_to(stream, parts["state"])
    return parts
