import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r, jittered
from tidyval.parsnip.engines.kknn import KERNELS
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(
    ("outcome", "mode"), [("amount", "regression"), ("kind", "classification")]
)
def test_each_route_encodes_factors_as_r_does(with_outcome, outcome, mode):
    spec = tv.nearest_neighbor(mode, neighbors=7, dist_power=1.5 if outcome == "kind" else 2)
    assert_routes_match_r(spec, jittered(with_outcome(outcome)))


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_every_kernel_and_count(penguins, power):
    data = jittered(penguins.drop("species"))
    train, new = data.gather_every(2), data.gather_every(14, offset=1)
    made = []
    for kernel in KERNELS:
        spec = tv.nearest_neighbor("classification", weight_func=kernel, dist_power=power)
        fit = spec.fit("island ~ .", train)
        for type, column in (("class", ".pred_class"), ("prob", ".pred_Dream")):
            nested = fit.multi_predict(new, type, neighbors=[1, 4, 6])
            made.append(nested.explode(".pred").unnest(".pred")[column])
    assert_same_as_r(
        made,
        """library(parsnip)
        do.call(c, lapply(kernels, function(kernel) {
          m <- nearest_neighbor("classification", weight_func = !!kernel, dist_power = !!power) |>
            fit(island ~ ., train)
          long <- function(type) dplyr::bind_rows(
            multi_predict(m, new, type, neighbors = c(1, 4, 6))$.pred)
          list(long("class")$.pred_class, long("prob")$.pred_Dream)
        }))""",
        train=train,
        new=new,
        kernels=list(KERNELS),
        power=power,
    )


def test_terms_of_several_columns_or_variables(penguins):
    data, formula = jittered(penguins), "body_mass_g ~ poly(bill_depth_mm, 2) + sex * year"
    assert_same_as_r(
        tv.nearest_neighbor("regression").fit(formula, data[9:]).predict(data[:9]),
        f"""library(parsnip)
        predict(fit(nearest_neighbor("regression"), {formula}, d[-(1:9), ]), d[1:9, ])""",
        d=data,
    )


def test_an_ordered_outcome_gets_its_median_and_probabilities_that_sum_to_one():
    data = jittered(tv.data("attrition")[:200].select("Education", "Age", "DailyRate"))
    fit = tv.nearest_neighbor("classification").fit("Education ~ .", data[20:])
    assert_same_as_r(
        [fit.predict(data[:20]), fit.predict(data[:20], "prob").to_numpy().cumsum(axis=1)],
        """library(parsnip)
        m <- fit(nearest_neighbor("classification"), Education ~ ., d[-(1:20), ])
        list(predict(m, d[1:20, ]), unname(as.matrix(predict(m, d[1:20, ], "prob"))))""",
        d=data,
    )


def test_a_search(penguins):
    spec = tv.nearest_neighbor("classification", neighbors=tv.tune(), weight_func=tv.tune())
    grid = tv.crossing(neighbors=[3, 8], weight_func=["inv", "optimal"])
    assert_search_matches_r(spec, grid, jittered(penguins).rename({"sex": "y"}))


def test_too_many_neighbours_are_lowered_with_a_warning(cars):
    with pytest.warns(tv.TidyvalWarning, match="10 training rows allow 5"):
        fit = tv.nearest_neighbor("regression", neighbors=9).fit("mpg ~ wt", cars[:10])
    assert fit.fit.neighbors == 5


def test_scaling_can_be_turned_off():
    data = pl.DataFrame({"a": np.arange(8.0) * 100, "b": [0, 1] * 4, "y": np.arange(8.0)})
    spec, new = tv.nearest_neighbor("regression", neighbors=1), pl.DataFrame({"a": [0], "b": [1]})
    assert spec.fit("y ~ .", data).predict(new).item() == 1
    assert spec.set_args(scale=False).fit("y ~ .", data).predict(new).item() == 0
