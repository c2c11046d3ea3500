"""tidyval's way for each name that comes to the hand of someone who knows scikit-learn."""

from collections.abc import Collection

KEEP_THE_FIT = (
    "fit() changes nothing in place, but returns the fitted object: write fitted = x.fit(...), "
    "and use that."
)

ATTRIBUTES = {
    "predict_proba": 'Use predict(new_data, type="prob").',
    "decision_function": 'Use predict(new_data, type="raw").',
    "coef_": "Use tidy() for a table of the coefficients, or coef() for a dict.",
    "intercept_": 'Use coef()["(Intercept)"], or tidy().',
    "feature_importances_": "Use tv.vi(fit).",
    "classes_": 'They name the columns of predict(new_data, type="prob").',
    "score": 'Use augment(new_data), and then a metric, such as tv.rmse(scored, "y", ".pred").',
    "transform": "Use prep() and then bake(new_data).",
    "fit_transform": "Use prep().bake(None).",
    "best_params_": "Use select_best().",
    "best_score_": "Use show_best().",
    "best_estimator_": "Use fit_best().",
    "cv_results_": "Use collect_metrics().",
    "set_params": "Use update(), which returns a changed copy.",
    "train_test_split": "Use tv.initial_split(data), and then its training() and testing().",
    "cross_val_score": "Use tv.fit_resamples(workflow, tv.vfold_cv(data)).",
    "GridSearchCV": "Use tv.tune_grid(workflow, tv.vfold_cv(data), grid=...).",
    "Pipeline": "Use tv.workflow(recipe, model).",
}

# What an argument is called here, and how its meaning differs.
_ARGUMENTS = {
    "test_size": ("prop", ", which is the share for training: 0.8 for a test size of 0.2"),
    "train_size": ("prop", ""),
    "stratify": ("strata", ", which takes the column's name"),
    "n_splits": ("v", ""),
    "n_repeats": ("repeats", ""),
    "cv": ("resamples", ", which takes tv.vfold_cv(data)"),
    "param_grid": ("grid", ""),
    "scoring": ("metrics", ", which takes tv.metric_set(...)"),
    "n_estimators": ("trees", ""),
    "max_features": ("mtry", ""),
    "max_depth": ("tree_depth", ""),
    "min_samples_split": ("min_n", ""),
    "ccp_alpha": ("cost_complexity", ", which is relative to the error of the root"),
    "learning_rate": ("learn_rate", ""),
    "n_neighbors": ("neighbors", ""),
    "n_components": ("num_comp", ""),
    "n_clusters": ("num_clusters", ""),
    "hidden_layer_sizes": ("hidden_units", ", which is one number"),
    "alpha": ("penalty", ""),
    "l1_ratio": ("mixture", ""),
    "C": ("cost", ""),
    "gamma": ("rbf_sigma", ""),
    "sample_weight": ("case_weights", ""),
    "X": ("new_data", ""),
}


def argument_advice(name: str, known: Collection[str]) -> str | None:
    if name == "random_state":
        return "Call tv.set_seed() beforehand."
    ours, remark = _ARGUMENTS.get(name, (None, ""))
    return f"Here that is `{ours}`{remark}." if ours in known else None


def function_advice(name: str, known: Collection[str]) -> str | None:
    """For a function of numpy or patsy in a string of R."""
    module, _, bare = name.rpartition(".")
    if module in ("np", "numpy", "math") and bare in known:
        return f"This is R's syntax: write {bare}(), without `{module}.`."
    return "This is R's syntax: write factor()." if name == "C" else None
