"""An engine of one's own for each kind of outcome that no model here has."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.parsnip.spec import Model

DATA = pl.DataFrame({"x": [1.0, 2, 8, 9], "time": [2.0, 4, 9, None], "status": [1, 1, 0, 1]})


class Rule(tv.EngineFit):
    def __init__(self, predict):
        self.rule = predict

    def predict(self, x, submodels):
        return self.rule(x.values[None, :, 0])


class MeanOfEvents(tv.Engine):
    modes = ("censored regression",)

    def __init__(self):
        self.name = "events"

    def fit(self, task, arguments):
        times, statuses = task.y.values.T
        return Rule(lambda x: tv.Predictions(time=x * 0 + times[statuses == 1].mean()))


class Halves(tv.Engine):
    modes = ("partition",)

    def __init__(self):
        self.name = "halves"

    def fit(self, task, arguments):
        middle = task.x.values.mean()
        return Rule(lambda x: tv.Predictions(cluster=(x > middle).astype(np.int64)))


def spec(engine):
    return tv.ModelSpec(
        Model("own", "Own", engine.modes), engine.modes[0], engine.name, outside=engine
    )


def test_a_censored_outcome_reaches_the_engine_without_its_incomplete_rows():
    data = DATA.select("x", y=pl.struct("time", "status"))
    with pytest.warns(tv.TidyvalWarning, match="1 of 4 rows"):
        fit = tv.workflow("y ~ x", spec(MeanOfEvents())).fit(data)
    assert fit.predict(data)[".pred_time"].to_list() == [3.0] * 4
    with pytest.raises(tv.DataError, match="struct of `time` and `status`"):
        spec(MeanOfEvents()).fit("time ~ x", DATA)


@pytest.mark.parametrize("preprocessor", ["~ x", tv.recipe("~ x", DATA).step_center("x")])
def test_a_model_may_have_no_outcome(preprocessor):
    fit = tv.workflow(preprocessor, spec(Halves())).fit(DATA)
    assert fit.augment(DATA)[".pred_cluster"].to_list() == [f"Cluster_{n}" for n in (1, 1, 2, 2)]
    with pytest.raises(tv.DataError, match="must be left out"):
        spec(Halves()).fit("status ~ x", DATA)
