"""A table of two factors. It needs pandas, and so is imported only when one is made."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tidyval.rbase.values import is_matrix, recycled, vector


def _cellwise(function: Callable[[Any, Any], Any], *, swapped: bool = False) -> Any:
    def apply(self: "CrossTable", other: Any) -> "CrossTable":
        if not is_matrix(other):
            other = recycled(vector(other), self.size).to_numpy().reshape(self.shape, order="F")
        operands = [self.to_numpy(), np.asarray(other)]
        with np.errstate(all="ignore"):
            cells = function(*(operands[::-1] if swapped else operands))
        return CrossTable(cells, index=self.index, columns=self.columns)

    return apply


class CrossTable(pd.DataFrame):
    """Arithmetic goes by position and recycles down the columns, where pandas matches labels."""

    __add__ = __radd__ = _cellwise(operator.add)
    __mul__ = __rmul__ = _cellwise(operator.mul)
    __sub__, __rsub__ = _cellwise(operator.sub), _cellwise(operator.sub, swapped=True)
    __truediv__ = _cellwise(operator.truediv)
    __rtruediv__ = _cellwise(operator.truediv, swapped=True)
    __pow__ = _cellwise(operator.pow)
