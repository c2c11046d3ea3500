"""Naming the variables and the null hypothesis, and drawing data under it."""

from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import as_classes, from_codes, levels_of
from tidyval.core.frames import check_rows, frame_of, from_floats, get_column, is_missing, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.rlang.formula import parse_formula
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import InferenceVerbs


@frozen
class Inference(InferenceVerbs):
    """A response and perhaps an explanatory variable: as observed, or `reps` times over."""

    keeps_data = True

    response: pl.Series
    explanatory: pl.Series | None = None
    success: str | None = None
    null: str | None = None
    parameter: tuple[str, float] | None = None
    reps: int | None = None

    @property
    def data(self) -> pl.DataFrame:
        columns = [self.response, *([] if self.explanatory is None else [self.explanatory])]
        if self.reps is not None:
            numbers = np.arange(1, self.reps + 1).repeat(len(self.response) // self.reps)
            columns.insert(0, pl.Series("replicate", numbers))
        return frame_of(columns)

    def __repr__(self) -> str:
        lines = [f"Response: {self.response.name}"]
        if self.explanatory is not None:
            lines.append(f"Explanatory: {self.explanatory.name}")
        if self.null is not None:
            lines.append(f"Null Hypothesis: {self.null}")
        return "\n".join([*lines, str(self.data)])


@verb("infer", formulas="formula", columns=("response", "explanatory"))
def specify(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    success: str | None = None,
) -> Inference:
    """Name a `response` and perhaps an `explanatory` column, or give both as `"y ~ x"`.

    `success` is the level of a two-class response that proportions count. Rows with a missing
    value are left out, with a warning. Go on with `hypothesize`, `generate` and `calculate`.

    >>> means = tv.specify(tv.data("mtcars"), response="mpg").generate(200).calculate("mean")
    >>> tv.get_confidence_interval(means, level=0.9).columns
    ['lower_ci', 'upper_ci']
    """
    frame, names = as_frame(x, "x"), [name for name in (response, explanatory) if name is not None]
    if (formula is None) == (response is None) or (formula is not None and names):
        raise ArgumentError("Give specify() either a `formula` or a `response`.")
    if formula is not None:
        left, right = parse_formula(formula.replace("~ NULL", "~ 1")).variables(frame.columns)
        if len(left) != 1 or len(right) > 1:
            raise ArgumentError("`formula` must be such as 'y ~ x'. For more, use reg_intervals().")
        names = [*left, *right]
    if len(set(names)) < len(names):
        raise ArgumentError("`response` and `explanatory` must be different columns.")
    columns = [get_column(frame, name, "specify") for name in names]
    known = ~np.any([is_missing(column) for column in columns], axis=0)
    if not known.all():
        warn(f"{(~known).sum()} of {len(known)} rows are left out for missing values.")
    check_rows(frame.filter(known))
    columns = [
        c if c.dtype.is_numeric() else as_classes(c) for c in (c.filter(known) for c in columns)
    ]
    if success is not None:
        levels = () if columns[0].dtype.is_numeric() else levels_of(columns[0].dtype)
        if len(levels) != 2:
            raise DataError(f"`success` needs a response of two classes, unlike {names[0]!r}.")
        check_choice(success, "success", levels)
    return Inference(columns[0], columns[1] if len(columns) > 1 else None, success)


@verb("infer", aliases="hypothesise")
def hypothesize(
    x: Inference,
    null: str,
    p: float | None = None,
    mu: float | None = None,
    med: float | None = None,
) -> Inference:
    """State the `null`: the "independence" of two variables, or a "point" value for one.

    That value is the probability `p` of success, the mean `mu` or the median `med`.
    """
    named = {"p": p, "mu": mu, "med": med}
    given = [
        (name, check_number(value, name)) for name, value in named.items() if value is not None
    ]
    if x.reps is not None:
        raise ArgumentError("The data are generated already. Call hypothesize() before generate().")
    if check_choice(null, "null", ("independence", "point")) == "independence":
        if x.explanatory is None or given:
            raise ArgumentError(
                "Independence needs an explanatory variable, and no `p`, `mu` or `med`."
            )
        return replace(x, null=null, parameter=None)
    if len(given) != 1 or x.explanatory is not None:
        raise ArgumentError("A point null needs a response alone, and one of `p`, `mu` and `med`.")
    if x.success is None if p is not None else not x.response.dtype.is_numeric():
        raise ArgumentError("`p` needs a `success` in specify(), and `mu` or `med` needs numbers.")
    check_number(0 if p is None else p, "p", 0, 1)
    return replace(x, null=null, parameter=given[0])


@verb("infer")
def generate(x: Inference, reps: int = 1, type: str | None = None) -> Inference:
    """Simulate `reps` data sets, with the draws that R makes.

    `type` follows from the null: "permute" shuffles the response, for independence; "draw" tosses
    a coin, for `p`; and "bootstrap" resamples rows, shifted first to any `mu` or `med`.
    """
    name, value = x.parameter or ("", 0.0)
    usual = "permute" if x.null == "independence" else "draw" if name == "p" else "bootstrap"
    if x.reps is not None:
        raise ArgumentError("The data are generated already. Call generate() once.")
    if type is not None and check_choice(type, "type", ("bootstrap", "permute", "draw")) != usual:
        raise ArgumentError(f"`type` must be {usual!r} under this hypothesis. Leave it out.")
    reps, rows, response = check_whole(reps, "reps"), len(x.response), x.response
    check_cells(rows, 8 * reps, "The work on the replicates", "Lower `reps`.")
    stream = current_stream()
    if usual == "draw":
        levels = levels_of(response.dtype)
        success_first = np.array([0, 1] if levels[0] == x.success else [1, 0])
        drawn = success_first[sample_int(2, rows * reps, True, [value, 1 - value]) - 1]
        return replace(x, response=from_codes(response.name, drawn, levels), reps=reps)
    if usual == "permute":
        picked = np.concatenate([stream.indices(rows) for _ in range(reps)])
        others = np.tile(np.arange(rows), reps)
    else:
        picked = others = stream.indices(rows, rows * reps, replace=True)
    if name:
        values = to_floats(response)
        centre = values.mean() if name == "mu" else np.median(values)
        response = from_floats(response.name, values - centre + value)
    explanatory = None if x.explanatory is None else x.explanatory.gather(others)
    return replace(x, response=response.gather(picked), explanatory=explanatory, reps=reps)
