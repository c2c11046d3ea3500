"""A table of two factors. It needs pandas, and so is imported only when one is made."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tidyval.rbase.values import Recycling


class CrossTable(Recycling, pd.DataFrame):
    """Arithmetic goes by position and recycles down the columns, where pandas matches labels."""


def cross_table(cells: Any, labels: Sequence[Sequence[str]], titles: Sequence[str]) -> CrossTable:
    rows, columns = (
        pd.Index(list(names) or list(map(str, range(1, size + 1))), name=title or None)
        for names, size, title in zip(labels, cells.shape, titles, strict=True)
    )
    return CrossTable(cells, index=rows, columns=columns)
