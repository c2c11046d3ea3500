"""kernlab's `sigest`."""

import numpy as np

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import numeric_matrix
from tidyval.core.arguments import check_flag, check_number
from tidyval.core.intake import Data, as_frame
from tidyval.parsnip.engines.svm import estimate_sigma
from tidyval.rlang.formula import parse_formula


@verb("kernlab", formulas="x", replay="never")
def sigest(
    x: str | Table, data: Data | None = None, frac: float = 0.5, scaled: bool = True
) -> dict[str, float]:
    """A low, a middle and a high `sigma` for a radial kernel, from random pairs of rows.

    `x` is a numeric table, or a formula with its `data`. The pairs are `frac` of the rows, and
    `scaled` first standardises the columns.

    >>> list(tv.classic.sigest("mpg ~ .", tv.data("mtcars")))
    ['90%', '50%', '10%']
    """
    if isinstance(x, str):
        frame = as_frame(data)
        read = parse_formula(x).learn(frame, "one_hot").predictors(frame)
        values, is_number = read.values, np.isin(read.names, frame.columns)
    else:
        values = numeric_matrix(x, "x", missing=True).values
        is_number = np.ones(values.shape[1], np.bool_)
    values = values[~np.isnan(values).any(axis=1)]
    spreads = np.where(is_number, values.std(axis=0, ddof=1), 1)
    if check_flag(scaled, "scaled") and spreads.all():
        values = values / spreads
    found = estimate_sigma(values, check_number(frac, "frac", 0, 1))
    return dict(zip(("90%", "50%", "10%"), map(float, found), strict=True))
