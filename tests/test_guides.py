"""The manual's guides to adding a metric and an engine work as written."""

import re
from pathlib import Path

import pytest

import tidyval as tv
from tidyval.parsnip.engine import ENGINES

CARS = tv.data("mtcars")


def run_example(page, heading):
    text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
    names = {"__name__": __name__, "tv": tv, "cars": CARS}
    exec(re.search(rf"## {heading}\n.*?```python\n(.*?)```", text, re.DOTALL)[1], names)
    return names


@pytest.fixture
def median_model():
    run_example("models.md", "Adding an engine")
    yield tv.null_model("regression").set_engine("median")
    del ENGINES["null_model", "median"]


def test_the_documented_metric_scores_the_documented_engine(median_model):
    mdae = run_example("metrics.md", "Your own metric")["mdae"]
    folds = tv.vfold_cv(CARS, v=2)
    results = median_model.fit_resamples("mpg ~ wt", folds, metrics=tv.metric_set(mdae))
    expected = [
        (split.assessment()["mpg"] - split.analysis()["mpg"].median()).abs().median()
        for split in folds
    ]
    assert results.collect_metrics(summarize=False)[".estimate"].to_list() == pytest.approx(
        expected
    )


def test_the_page_of_steps_names_every_step():
    page = (Path(__file__).parents[1] / "docs" / "steps.md").read_text("utf-8")
    steps = [name for name in tv.__all__ if name.startswith("step_")]
    assert [name for name in steps if f"`{name}`" not in page] == []
