"""An outcome of times to an event, which some rows had not had yet when they were last seen."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_numbers
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats, from_matrix, to_floats, to_matrix
from tidyval.core.frozen import frozen
from tidyval.numerics.survival import StepCurve, censoring_curve
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions

_FIELDS = ["time", "status"]
_BOUNDS = ("lower", "upper")
_BEHIND_WEIGHTS = ("weight_time", "pred_censored")
_JUST_BEFORE = 1e-10
_LEAST_CHANCE = 0.05


def censored_column(name: str, time: pl.Series, event: pl.Series | None) -> pl.Series:
    """R's `Surv`: the event is True, or 1 among 0 and 1, or 2 among 1 and 2."""
    times = to_floats(time)
    statuses = np.ones(len(times)) if event is None else to_floats(event)
    if len(statuses) != len(times):
        raise DataError(f"There are {len(times)} times, but {len(statuses)} values of `event`.")
    statuses = statuses - (statuses == 2).any()
    if not np.isin(statuses[~np.isnan(statuses)], (0, 1)).all():
        raise DataError("`event` must be True or False, 0 or 1, or 1 or 2. Recode it.")
    return CensoredOutcome(name, np.column_stack([times, statuses])).to_column()


def _nested(name: str, fields: Mapping[str, Floats]) -> pl.Series:
    """A small table for each candidate's row, from the third axes."""
    candidates, rows, length = next(iter(fields.values())).shape
    long = pl.DataFrame([from_floats(field, values.ravel()) for field, values in fields.items()])
    return long.to_struct(name).reshape((candidates * rows, length)).arr.to_list()


def checked_times(eval_time: object) -> tuple[float, ...]:
    """The distinct times at which survival is to be predicted, in the order given."""
    return tuple(dict.fromkeys(check_numbers(eval_time, "eval_time", 0, 1e300)))


@frozen
class CensoredOutcome(Outcome):
    """A row of two for each row: the time, and 1 if the event came then.

    Models predict `time` and `linear_pred`, and `survival` and `hazard` with a third axis of the
    `eval_time`, with its bounds `lower` and `upper` at any `level`. `quantile` has a third axis
    of the `quantile_levels`. A fit's target knows the chance of staying `uncensored` up to each
    time. An engine may skip what is not `wanted`, unless that is empty.
    """

    uncensored: StepCurve | None = None
    eval_time: tuple[float, ...] = ()
    increasing: bool = True
    wanted: tuple[str, ...] = ()
    level: float | None = None
    quantile_levels: tuple[float, ...] = tuple(tenth / 10 for tenth in range(1, 10))

    mode = "censored regression"
    holds = "censored times"
    requirement = "a struct of `time` and `status`, but {name!r} has type {dtype}. Use Surv()."
    types = ("time", "survival", "linear_pred", "hazard", "quantile")
    scored_by: ClassVar = {"time": "time", "survival": "survival"}
    usual_metrics = ("brier_survival",)
    options = ("eval_time", "increasing", "quantile_levels", "interval", "level")

    @staticmethod
    def takes(dtype: pl.DataType) -> bool:
        return isinstance(dtype, pl.Struct) and [each.name for each in dtype.fields] == _FIELDS

    @classmethod
    def read(cls, column: pl.Series) -> Self:
        if not cls.takes(column.dtype):
            wanted = cls.requirement.format(name=column.name, dtype=column.dtype.base_type())
            raise DataError(f"The outcome must be {wanted}")
        return cls(column.name, to_matrix(column.struct.unnest().get_columns(), len(column)))

    def read_alike(self, column: pl.Series) -> Self:
        return self.with_values(self.read(column).values)

    def to_column(self) -> pl.Series:
        return pl.DataFrame(from_matrix(_FIELDS, self.values)).to_struct(self.name)

    @property
    def missing(self) -> Bools:
        return np.asarray(np.isnan(self.values).any(axis=1))

    def check_learnable(self) -> None:
        times, statuses = self.values[~self.missing].T
        if np.isinf(times).any() or not np.isin(statuses, (0, 1)).all():
            raise DataError(f"{self.name!r} needs finite times, and a status of 0 or 1.")

    def for_fitting(self, keep: Bools, weights: Floats | None) -> tuple[Self, Self]:
        shares = np.ones(len(keep)) if weights is None else weights
        known = ~self.missing & (shares > 0)
        times, statuses = self.values[known].T
        curve = censoring_curve(times, statuses, shares[known])
        return replace(self.without_rows(), uncensored=curve), self

    def asking(self, wanted: Collection[str] = (), **options: Any) -> Self:
        eval_time, increasing = options.get("eval_time"), options.get("increasing", True)
        times = self.eval_time if eval_time is None else checked_times(eval_time)
        interval = check_choice(options.get("interval", "none"), "interval", ("none", "confidence"))
        level = check_number(options.get("level", 0.95), "level", 0, 1, exclusive=True)
        shares = check_numbers(
            options.get("quantile_levels", self.quantile_levels), "quantile_levels", 0, 1
        )
        if "level" in options and interval == "none":
            raise ArgumentError("`level` needs interval='confidence'.")
        for name, type in (("interval", "survival"), ("quantile_levels", "quantile")):
            if name in options and type not in wanted:
                raise ArgumentError(f"`{name}` needs type={type!r}.")
        return replace(
            self,
            level=None if interval == "none" else level,
            quantile_levels=tuple(shares),
            eval_time=times,
            increasing=check_flag(increasing, "increasing"),
            wanted=tuple(wanted),
        )

    @property
    def asked(self) -> Mapping[str, Any]:
        names = ("eval_time", "increasing", "wanted", "level", "quantile_levels")
        return {name: getattr(self, name) for name in names}

    def no_predictions(self, candidates: int) -> Predictions:
        one, each = np.empty((candidates, 0)), np.empty((candidates, 0, len(self.eval_time)))
        made = dict.fromkeys(("survival", "hazard", *(_BOUNDS if self.level else ())), each)
        if "quantile" in self.wanted:
            made["quantile"] = np.empty((candidates, 0, len(self.quantile_levels)))
        return Predictions(time=one, linear_pred=one, **made)

    def paired(self, made: Predictions) -> Predictions:
        weighted = self._weighted(made)
        return Predictions(**{k: v for k, v in weighted.items() if k not in _BEHIND_WEIGHTS})

    def _weighted(self, made: Predictions) -> Predictions:
        """With the weights of Graf and others (1999), which make up for the censored rows."""
        if self.uncensored is None or "survival" not in made:
            return made
        (times, statuses), at = self.values.T[:, :, None], np.array(self.eval_time)
        last_seen = np.where(times > at, at, np.where(statuses == 1, times, np.nan))
        moments = np.maximum(last_seen - _JUST_BEFORE, 0)
        chances = self.uncensored.at(moments)
        least = chances[chances > 0].min(initial=1)
        chances = np.maximum(chances, _LEAST_CHANCE if least >= _LEAST_CHANCE else least / 2)
        added = {"weight_time": moments, "pred_censored": chances, "weight_censored": 1 / chances}
        shape = made["survival"].shape
        return Predictions(**made, **{k: np.broadcast_to(v, shape) for k, v in added.items()})

    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        values = made[type]
        if values.ndim == 2:
            return [from_floats(f".pred_{type}", values.ravel())]
        if type == "quantile":
            levels = np.broadcast_to(self.quantile_levels, values.shape)
            return [
                _nested(".pred_quantile", {".pred_quantile": values, ".quantile_levels": levels})
            ]
        if self.level and "lower" not in made:
            raise ArgumentError("Only proportional_hazards() gives an `interval`. Leave it out.")
        if not self.eval_time:
            raise ArgumentError(f"Predictions of {type} need `eval_time`, such as [100, 365].")
        fields = {".eval_time": np.broadcast_to(self.eval_time, values.shape)}
        fields |= {f".pred_{name}": made[name] for name in (type, *_BOUNDS) if name in made}
        weights = (*_BEHIND_WEIGHTS, "weight_censored")
        return [
            _nested(".pred", fields | {f".{name}": made[name] for name in weights if name in made})
        ]

    def augmenting(self, made: Predictions, truth: pl.Series | None) -> list[pl.Series]:
        made = made if truth is None else self.read_alike(truth)._weighted(made)
        types = ["survival", "time"] if self.eval_time else ["time"]
        return [column for type in types for column in self.columns(made, type)]

    def averaged(self, made: Predictions, mean: Callable[[Floats], Floats]) -> Predictions:
        known = Predictions(**{name: values for name, values in made.items() if values.size})
        return known.each(lambda values: np.apply_along_axis(mean, 0, values[0])[None])
