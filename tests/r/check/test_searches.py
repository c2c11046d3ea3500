import pytest

import tidyval as tv
from tidyval.testing import assert_r_parity

CARS = tv.data("mtcars").select("mpg", "wt", "hp")
LASSO = tv.linear_reg(penalty=tv.tune(), engine="glmnet")
ERROR = tv.metric_set(tv.rmse)


def test_a_race():
    results = LASSO.tune_race_anova(
        "mpg ~ .",
        tv.vfold_cv(CARS, v=4),
        grid=tv.crossing(penalty=[0.1, 0.5, 5]),
        metrics=ERROR,
        control=tv.control_race(burn_in=2),
    )
    report = assert_r_parity(results.select_best(metric="rmse"))
    assert set(report.table["verdict"]) == {"equal"}


@pytest.mark.parametrize(
    ("search", "control"),
    [(tv.tune_bayes, tv.control_bayes), (tv.tune_sim_anneal, tv.control_sim_anneal)],
)
def test_an_iterative_search_is_judged_by_its_best_score(search, control):
    results = search(
        LASSO,
        "mpg ~ .",
        tv.vfold_cv(CARS, v=2),
        iter=3,
        initial=3,
        param_info=tv.parameters(tv.penalty((-2, 1))),
        metrics=ERROR,
        control=control(verbose_iter=False),
    )
    report = assert_r_parity(results.select_best(metric="rmse"))
    verdicts = dict(report.table.select("quantity", "verdict").rows())
    # The best initial candidate, which R has too, ties with later ones up to the last digit.
    assert "best mean rmse" in verdicts and verdicts["select_best()"] in ("equal", "statistical")


def test_a_workflow_set():
    workflows = tv.workflow_set({"all": "mpg ~ ."}, {"lm": tv.linear_reg(), "lasso": LASSO})
    results = workflows.workflow_map(resamples=tv.vfold_cv(CARS, v=2), grid=2, metrics=ERROR)
    report = assert_r_parity(results.fit_best())
    assert "all_lasso: held-out predictions" in report.table["quantity"]
