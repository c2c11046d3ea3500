"""mgcv's `gam`, which chooses how smooth each term is."""

from collections.abc import Callable

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Fit, Table, encoded, read_given, with_gaps
from tidyval.core.arguments import check_choice
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.parsnip.engines.additive_fit import AdditiveFit, AdditiveSummary
from tidyval.parsnip.families import LINKS, Family, as_family
from tidyval.parsnip.models import gen_additive_mod
from tidyval.parsnip.spec import set_engine
from tidyval.parsnip.stats_subset import Subset
from tidyval.verbs.methods import PenalisedGamVerbs


@frozen
class PenalisedGam(PenalisedGamVerbs, Fit):
    """What `mgcv_gam` returns."""

    parity = "gam"

    @property
    def fit(self) -> AdditiveFit:
        assert isinstance(self.model.fit, AdditiveFit)
        return self.model.fit


@verb("mgcv", name="gam", formulas="formula", rows="subset", replay="never")
def mgcv_gam(
    formula: str,
    family: Family | str | Callable[[], Family] = "gaussian",
    data: Data | None = None,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    *,
    method: str = "GCV.Cp",
    select: bool = False,
    gamma: float = 1,
) -> PenalisedGam:
    """An additive model whose `s()` terms are as smooth as the criterion `method` finds best.

    `select` may shrink a term away, and a `gamma` above 1 smooths more. `formula`, `family`,
    `data`, `weights` and `subset` are as in `tv.glm`.

    >>> model = tv.classic.mgcv_gam("mpg ~ s(wt, k = 4)", data=tv.data("mtcars"))
    >>> round(model.summary().r_sq, 2)
    0.8
    """
    given = read_given(None, None, formula, data, subset, weights)
    spec = gen_additive_mod(given.mode, select_features=select, adjust_deg_free=gamma)
    return PenalisedGam(
        *given.fit(set_engine(spec, "mgcv", method=method, family=as_family(family)))
    )


@verb("stats", replay="never")
def predict(object: PenalisedGam, newdata: Table | None = None, type: str = "link") -> pl.Series:
    """Predict new rows, or the training rows, on the scale of the "link" or of the "response"."""
    links = with_gaps(encoded(object, newdata), object.fit.raw)
    is_mean = check_choice(type, "type", ("link", "response")) == "response"
    return from_floats("fit", LINKS[object.fit.family.link].inverse(links) if is_mean else links)


@verb("stats", replay="never")
def fitted(object: PenalisedGam) -> pl.Series:
    """The fitted mean of each training row."""
    return predict(object, type="response")


@verb("mgcv", replay="never")
def summary(object: PenalisedGam) -> AdditiveSummary:
    """The tests of the parametric terms and of the smooths."""
    return object.fit.summary()
