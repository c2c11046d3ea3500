"""A picture of which rows fall where in each resample."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.plots.style import colours, house_theme
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_ROWS = 500
_MOST_RESAMPLES = 30


@verb("ggplot2")
def autoplot(object: Rset | Split | ThreeWaySplit) -> "ggplot":
    """Draw a band for each resample, coloured by the part that each row falls in.

    Past 30 resamples or 500 rows, evenly spaced ones stand for the rest.
    """
    import plotnine as p9

    bands, caption = _bands(object)
    height = max(split.data.height for split in getattr(object, "members", [object]))
    shown = _spaced(height, _MOST_ROWS)
    if shown.size < height:
        caption += f" Showing {shown.size} of {height:,} rows."
    runs = pl.concat(_runs(parts, shown, height, -i) for i, parts in enumerate(bands.values()))
    present = set(runs["Part"])
    names = [name for name in (*next(iter(bands.values())), "Both") if name in present]
    return (
        p9.ggplot(runs, p9.aes(xmin="start", xmax="stop", ymin="y - 0.4", ymax="y + 0.4"))
        + p9.geom_rect(p9.aes(fill="Part"))
        + p9.scale_fill_manual(dict(zip(names, colours(len(names)), strict=True)), limits=names)
        + p9.scale_x_continuous(limits=(0, height), expand=(0, 0))
        + p9.scale_y_continuous(breaks=[-i for i in range(len(bands))], labels=list(bands))
        + p9.labs(x="Row", y="", fill="", caption=caption.strip())
        + house_theme()
        + p9.theme(panel_grid=p9.element_blank())
    )


def _spaced(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _bands(x: Rset | Split | ThreeWaySplit) -> tuple[dict[str, dict[str, Ints]], str]:
    """The rows of each part of each resample that is drawn, and a note on those that are not."""
    if isinstance(x, ThreeWaySplit):
        return {"": {"Training": x.train_id, "Validation": x.val_id, "Testing": x.test_id}}, ""
    splits = (x,) if isinstance(x, Split) else x.members
    drawn = [splits[i] for i in _spaced(len(splits), _MOST_RESAMPLES)]
    names = splits[0].part_names
    bands = {
        " ".join(split.id.values()): dict(zip(names, (split.in_id, split.out_id), strict=True))
        for split in drawn
    }
    return bands, f"Showing {len(drawn)} of {len(splits):,} resamples." * (len(drawn) < len(splits))


def _runs(parts: Mapping[str, Ints], shown: Ints, height: int, y: int) -> pl.DataFrame:
    """Stretches of rows that lie in the same part. Rows in no part are left blank."""
    member = np.array([np.isin(shown, rows) for rows in parts.values()])
    part = np.where(member.sum(axis=0) > 1, len(parts), member.argmax(axis=0))
    part[~member.any(axis=0)] = -1
    first = np.flatnonzero(np.append(True, np.diff(part) != 0))
    runs = {
        "start": shown[first],
        "stop": np.append(shown[first[1:]], height),
        "Part": np.array([*parts, "Both"])[part[first]],
        "y": np.full(first.size, y),
    }
    return pl.DataFrame(runs).filter(part[first] >= 0)
