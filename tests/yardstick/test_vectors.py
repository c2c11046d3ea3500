"""Every metric, and its form for vectors, beside R's function of the same name."""

import pytest

import tidyval as tv
from tests.yardstick.own_metrics import NOT_IN_R
from tidyval.testing import assert_same_as_r
from tidyval.yardstick.metric import METRICS


@pytest.mark.parametrize("kind", ["numeric", "class", "prob"])
def test_both_forms_of_each_metric_equal_r(kind, four, numbers):
    data = numbers if kind == "numeric" else four
    columns = [name for name in data.columns if name.startswith(".pred_")] * (kind == "prob")
    estimate = data[columns].to_numpy() if columns else data["guess"]
    ours = {}
    for name in (m.name for m in METRICS.values() if m.kind == kind and m.name not in NOT_IN_R):
        ours[name] = getattr(tv, name)(data, "truth", *columns or ["guess"])[".estimate"][0]
        ours[f"{name}_vec"] = getattr(tv, f"{name}_vec")(data["truth"], estimate)
    code = """
        library(yardstick)
        estimate <- if (length(columns) > 1) as.matrix(data[columns]) else data$guess
        sapply(names, simplify = FALSE, function(name) {
          if (endsWith(name, "_vec")) return(get(name)(data$truth, estimate))
          rlang::inject(get(name)(data, truth, !!!rlang::syms(columns)))$.estimate
        })
    """
    given = {"names": list(ours), "columns": columns or ["guess"], "data": data}
    assert_same_as_r(ours, code, tolerance="metric", **given)
