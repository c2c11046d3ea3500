"""A formula's model matrix, for users."""

import numpy as np
import polars as pl

from tidyval.core.frames import check_distinct, check_rows, frame_of, from_floats
from tidyval.core.intake import Data, as_frame
from tidyval.rlang.formula.formula import parse_formula
from tidyval.verbs.decorator import verb


@verb("hardhat", formulas="terms", replay="never")
def model_matrix(terms: str, data: Data) -> pl.DataFrame:
    """The numeric columns that a formula makes of the data, named as R names them.

    As in hardhat, a row with missing values is kept, with nulls.

    `terms` is the formula, and `data` the frame.

    >>> data = pl.DataFrame({"x": [1, 2, 3], "f": ["a", "b", "b"]})
    >>> tv.model_matrix("~ log(x) * f", data).columns
    ['(Intercept)', 'log(x)', 'fb', 'log(x):fb']
    """
    frame = as_frame(data)
    check_rows(frame)
    design = parse_formula(terms, "terms").learn(frame)
    names = ["(Intercept)"] * design.intercept + list(design.names)
    check_distinct(names, "The model matrix")
    columns = [np.ones(frame.height)] * design.intercept + list(design.predictors(frame).values.T)
    return frame_of(list(map(from_floats, names, columns)), height=frame.height)
