"""The usual metrics for each type of outcome."""

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, as_frame
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.agreement import accuracy, kap
from tidyval.yardstick.areas import roc_auc
from tidyval.yardstick.columns import By
from tidyval.yardstick.correlation import rsq
from tidyval.yardstick.probability import mn_log_loss
from tidyval.yardstick.residuals import mae, rmse
from tidyval.yardstick.sets import metric_set


@verb("yardstick", columns=("truth", "estimate"))
def metrics(
    data: Data,
    truth: str,
    estimate: str,
    *probabilities: Selection,
    na_rm: bool = True,
    by: By = None,
) -> pl.DataFrame:
    """`rmse`, `rsq` and `mae` for numbers; `accuracy` and `kap` for classes.

    With columns of class probabilities, `mn_log_loss` and `roc_auc` as well.

    `truth`, `estimate` and `probabilities` name columns; `na_rm` and `by` are as in `rmse`.

    >>> data = pl.DataFrame({"truth": list("aabb"), "guess": list("abbb")})
    >>> tv.metrics(data, "truth", "guess").rows()
    [('accuracy', 'binary', 0.75), ('kap', 'binary', 0.5)]
    """
    if get_column(as_frame(data), truth, "truth").dtype.is_numeric():
        if probabilities:
            raise ArgumentError(
                f"{truth!r} is numeric, so it has no class probabilities. "
                "Leave those columns out, or convert it with tv.factor()."
            )
        chosen = metric_set(rmse, rsq, mae)
    else:
        chosen = metric_set(accuracy, kap, *((mn_log_loss, roc_auc) if probabilities else ()))
    return chosen(data, truth, *probabilities, estimate=estimate, na_rm=na_rm, by=by)
