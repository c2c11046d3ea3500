"""The kknn package's `kknn`."""

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Fit, best_guess, class_chances, predicted, read_given
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.parsnip.models import nearest_neighbor
from tidyval.parsnip.spec import set_args
from tidyval.verbs.record import Recorded


@frozen
class WeightedNeighbors(Recorded):
    """The test rows' predictions, and for classes the weighed share `prob` of each."""

    fitted_values: pl.Series
    prob: pl.DataFrame | None

    def __repr__(self) -> str:
        return repr(self.fitted_values)


@verb("kknn", formulas="formula", replay="never")
def kknn(
    formula: str,
    train: Data,
    test: Data,
    *,
    k: int = 7,
    distance: float = 2,
    kernel: str = "optimal",
    scale: bool = True,
) -> WeightedNeighbors:
    """Predict the rows of `test` by the `formula`, from their `k` nearest in `train`.

    `distance` is the Minkowski power, `kernel` weighs the neighbours, and `scale` first divides
    each column by its standard deviation.

    >>> iris = tv.data("iris")
    >>> tv.classic.kknn("Species ~ .", iris[1:], iris[:1]).fitted_values[0]
    'setosa'
    """
    given = read_given(None, None, formula, train)
    spec = nearest_neighbor(given.mode, neighbors=k, weight_func=kernel, dist_power=distance)
    fit = Fit(*given.fit(set_args(spec, scale=scale)))
    made = predicted(fit, test)
    return WeightedNeighbors(
        best_guess(fit, made), class_chances(fit, made) if fit.levels else None
    )
