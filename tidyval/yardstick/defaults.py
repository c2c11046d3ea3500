"""The usual metrics for each type of outcome."""

from collections.abc import Sequence

import polars as pl

from tidyval.core.arguments import check_choice, one_or_more
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, as_frame
from tidyval.verbs.decorator import VERBS, verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.agreement import accuracy, kap
from tidyval.yardstick.areas import roc_auc
from tidyval.yardstick.columns import By
from tidyval.yardstick.correlation import rsq
from tidyval.yardstick.metric import METRICS
from tidyval.yardstick.probability import mn_log_loss, ranked_prob_score
from tidyval.yardstick.residuals import mae, rmse
from tidyval.yardstick.sets import MetricSet, metric_set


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


@verb("yardstick")
def get_metrics(type: str | Sequence[str]) -> MetricSet:
    """A set of all of yardstick's metrics of a `type`: "numeric", "class", "prob", or a list.

    >>> len(tv.get_metrics("numeric").metrics) > 10
    True
    """
    kinds = {check_choice(each, "type", ("class", "numeric", "prob")) for each in one_or_more(type)}
    chosen = (
        function
        for function, metric in METRICS.items()
        if metric.kind in kinds
        and VERBS[function].package == "yardstick"
        and function is not ranked_prob_score
    )
    return metric_set(*sorted(chosen, key=lambda function: function.__name__))
