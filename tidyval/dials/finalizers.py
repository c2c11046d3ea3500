"""Ranges that come from the data."""

from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.dials.parameter import UNKNOWN, Parameter, Unknown


def _up_to(parameter: Parameter, upper: int) -> Parameter:
    lower, given = parameter.range or (UNKNOWN, UNKNOWN)
    return replace(parameter, range=(lower, upper)) if isinstance(given, Unknown) else parameter


def up_to_columns(parameter: Parameter, x: pl.DataFrame) -> Parameter:
    return _up_to(parameter, x.width)


def up_to_third_of_rows(parameter: Parameter, x: pl.DataFrame) -> Parameter:
    return _up_to(parameter, x.height // 3)


def tenth_to_half_of_rows(parameter: Parameter, x: pl.DataFrame) -> Parameter:
    ends = tuple(np.floor(x.height * np.array([0.1, 0.5])))
    return replace(parameter, range=ends) if parameter.has_unknowns else parameter
