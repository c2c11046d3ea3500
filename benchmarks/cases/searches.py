"""Races, iterative searches, nested searches and workflow sets, against tidymodels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeClassifier

import tidyval as tv
from benchmarks.cases.tuning import arrays, with_processes
from benchmarks.harness import Contest, Job, RJob, start_workers

R_SETUP = """
library(tidymodels); library(finetune)
set.seed(1); folds <- vfold_cv(data, v = 5)
tree <- decision_tree("classification", cost_complexity = tune(), min_n = tune())
flow <- workflow(y ~ ., tree); quiet <- control_sim_anneal(verbose_iter = FALSE)
both <- workflow_set(list(plain = y ~ .), list(tree = tree, glm = logistic_reg()))
"""


def contests() -> Iterator[Contest]:
    data = tv.data("two_class_dat").rename({"Class": "y"})
    tv.set_seed(1)
    folds = tv.vfold_cv(data, v=5)
    tree = tv.decision_tree("classification", cost_complexity=tv.tune(), min_n=tv.tune())
    flow = tv.workflow("y ~ .", tree)
    both = tv.workflow_set({"plain": "y ~ ."}, {"tree": tree, "glm": tv.logistic_reg()})

    def contest(job: str, ours: Job, code: str) -> Contest:
        def seeded() -> object:
            tv.set_seed(1)
            return ours()

        # Starting workers for each of these short stages would slow tidymodels down.
        in_r = RJob(f"set.seed(1); suppressMessages({code})", R_SETUP, {"data": data})
        return Contest(job, "791 x 2, 5 folds", seeded, {"tidymodels": in_r}, goal=25)

    yield contest(
        "tune_race_anova, 10 trees",
        partial(flow.tune_race_anova, folds, grid=10),
        "tune_race_anova(flow, folds, grid = 10)",
    )
    yield contest(
        "tune_bayes, 5 trees and 3 iterations",
        partial(flow.tune_bayes, folds, iter=3),
        "tune_bayes(flow, folds, iter = 3)",
    )
    quiet = tv.control_sim_anneal(verbose_iter=False)
    yield contest(
        "tune_sim_anneal, 5 iterations",
        partial(flow.tune_sim_anneal, folds, iter=5, control=quiet),
        "tune_sim_anneal(flow, folds, iter = 5, control = quiet)",
    )
    yield contest(
        "workflow_map, 5 trees and glm",
        partial(both.workflow_map, resamples=folds, grid=5),
        "workflow_map(both, resamples = folds, grid = 5)",
    )
    split = tv.initial_split(data)
    yield replace(
        contest(
            "last_fit",
            partial(tv.workflow("y ~ .", tv.logistic_reg()).last_fit, split),
            "last_fit(workflow(y ~ ., logistic_reg()), initial_split(data))",
        ),
        size="791 x 2",
        goal=2,
    )

    start_workers()
    depths = [1, 2, 4, 8]
    deep = tv.workflow("y ~ .", tv.decision_tree("classification", tree_depth=tv.tune()))
    nested = tv.nested_cv(data, outside=tv.vfold_cv(v=5), inside=tv.vfold_cv(v=5))
    grid, accuracy = tv.crossing(tree_depth=depths), tv.metric_set(tv.accuracy)
    inner = GridSearchCV(DecisionTreeClassifier(), {"max_depth": depths})
    twofold = Contest(
        "nested_tune_grid, 4 depths",
        "791 x 2, 5 x 5 folds",
        partial(deep.nested_tune_grid, nested, grid=grid, metrics=accuracy),
        {"scikit-learn": partial(cross_val_score, inner, *arrays(data), n_jobs=2)},
        goal=10,
    )
    yield twofold
    yield with_processes(twofold)
