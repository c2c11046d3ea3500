import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r, in_r
from tidyval.testing import assert_same_as_r

SPECS = [
    tv.svm_linear(engine="kernlab", cost=0.5),
    tv.svm_poly(degree=2, scale_factor=0.1),
    tv.svm_rbf(),
]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.model)
@pytest.mark.parametrize("outcome", ["amount", "pair"])
def test_each_route(with_outcome, spec, outcome):
    mode = "regression" if outcome == "amount" else "classification"
    data = with_outcome(outcome)
    if (spec.model, outcome) == ("svm_linear", "pair") and "Education" in data:
        # On all rows no line beats the majority, and each solver's decisions are its own noise.
        data = data.filter(pl.int_range(pl.len()).over("y") < 75)
    assert_routes_match_r(spec.set_mode(mode), data, "svm")


def test_three_classes(with_outcome):
    assert_routes_match_r(tv.svm_rbf("classification", cost=2), with_outcome("kind"), "svm")


def test_with_a_tight_tolerance_the_solvers_agree(penguins):
    spec = tv.svm_rbf("regression", rbf_sigma=0.2, margin=0.3).set_args(tol=1e-9, scaled=False)
    data = penguins.select("bill_depth_mm", "bill_length_mm", "sex")
    assert_same_as_r(
        spec.fit("bill_depth_mm ~ .", data).predict(data[:5]),
        f"library(parsnip); predict(fit({in_r(spec)}, bill_depth_mm ~ ., d), d[1:5, ])",
        tolerance=1e-6,
        d=data,
    )


def test_class_weights(penguins):
    weights = {"female": 5, "male": 1}
    spec = tv.svm_linear("classification", "kernlab").set_args(
        class_weights=weights, prob_model=False
    )
    assert_same_as_r(
        spec.fit("sex ~ bill_depth_mm + body_mass_g", penguins).predict(penguins).to_series(),
        """m <- kernlab::ksvm(sex ~ bill_depth_mm + body_mass_g, d, kernel = "vanilladot",
                              kpar = list(), class.weights = c(female = 5, male = 1))
        kernlab::predict(m, d)""",
        d=penguins,
    )


def test_probabilities_of_five_classes_favour_the_true_one():
    data = pl.DataFrame({"x": range(100), "y": [level for level in "abcde" for _ in range(20)]})
    fit = tv.svm_rbf("classification", rbf_sigma=1).fit("y ~ x", data)
    assert fit.predict(data[10::20], "prob").to_numpy().diagonal().min() > 0.7


def test_a_constant_column_does_not_turn_scaling_off(cars):
    spec = tv.svm_rbf("regression", rbf_sigma=0.1)
    with pytest.warns(tv.TidyvalWarning, match="'one' is constant"):
        fit = spec.fit("mpg ~ .", wider := cars.with_columns(one=1))
    expected = spec.fit("mpg ~ .", cars).predict(cars).to_numpy()
    assert fit.predict(wider).to_numpy() == pytest.approx(expected)


def test_a_margin_is_refused_for_classification(penguins):
    with pytest.raises(tv.ArgumentError, match="`margin` applies only to regression"):
        tv.svm_rbf("classification", margin=0.2).fit("sex ~ .", penguins)


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.model)
def test_a_search(penguins, spec):
    spec = spec.set_mode("classification").update(cost=tv.tune())
    grid = pl.DataFrame({"cost": [0.25, 2]})
    assert_search_matches_r(spec, grid, penguins.rename({"sex": "y"}), "svm")


def test_a_solvers_noise_does_not_become_confidence():
    data = tv.data("attrition")[:500].select("Attrition", "Education", "OverTime", "Age")
    tv.set_seed(1)
    fit = tv.svm_linear("classification", "kernlab").fit("Attrition ~ .", data)
    share = (data["Attrition"] == "Yes").mean()
    assert fit.predict(data, "prob")[".pred_Yes"].to_numpy() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("spec", SPECS[:2], ids=lambda spec: spec.model)
def test_the_solver_stops_where_kernlabs_does(penguins, spec):
    spec = spec.set_mode("classification")
    data = penguins.select("bill_depth_mm", "bill_length_mm", "species")[::3]
    tv.set_seed(1)
    assert_same_as_r(
        spec.fit("species ~ .", data).predict(data, "prob"),
        f"""library(parsnip); set.seed(1)
        predict(fit({in_r(spec)}, species ~ ., d), d, type = "prob")""",
        d=data,
    )
