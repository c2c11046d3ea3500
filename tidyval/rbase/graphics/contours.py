"""Contour lines for plotnine. It is imported only when one is drawn."""

from typing import Any

import numpy as np
import pandas as pd
from contourpy import contour_generator
from plotnine.stats.stat import stat


class stat_contour(stat):
    REQUIRED_AES = {"x", "y", "z"}  # noqa: RUF012
    DEFAULT_PARAMS = {  # noqa: RUF012
        "geom": "path", "position": "identity", "na_rm": False, "breaks": None, "bins": 10,
    }  # fmt: skip
    CREATES = {"level"}  # noqa: RUF012

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        grid = data.pivot_table("z", "y", "x")
        lines = contour_generator(grid.columns, grid.index, grid.to_numpy())
        evenly = np.linspace(data["z"].min(), data["z"].max(), self.params["bins"] + 1)[1:-1]
        found = [
            (level, line)
            for level in self.params["breaks"] or evenly
            for line in lines.lines(level)
        ]
        group = data["group"].iloc[0]
        parts = [
            pd.DataFrame(np.asarray(line), columns=["x", "y"]).assign(
                level=level, group=f"{group}-{at}"
            )
            for at, (level, line) in enumerate(found)
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
