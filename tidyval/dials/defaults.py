"""The parameter that stands behind each tunable argument."""

from collections.abc import Callable
from functools import partial

from tidyval.dials import engine_parameters
from tidyval.dials import model_parameters as model
from tidyval.dials import step_parameters as step
from tidyval.dials.parameter import Parameter
from tidyval.verbs.placeholders import Tunable

# By component (a model's engine, a model or a step) and argument. Any other argument gets the
# parameter of its own name.
_SPECIAL: dict[tuple[str, str], Callable[[], Parameter]] = {
    ("glmnet", "mixture"): partial(model.mixture, (0.05, 1)),
    ("xgboost", "learn_rate"): partial(model.learn_rate, (-3, -0.5)),
    ("xgboost", "sample_size"): partial(model.sample_prop, (0.5, 1)),
    ("lightgbm", "learn_rate"): partial(model.learn_rate, (-3, -0.5)),
    ("lightgbm", "sample_size"): partial(model.sample_prop, (0.5, 1)),
    ("earth", "nk"): engine_parameters.max_num_terms,
    ("mars", "num_terms"): partial(model.num_terms, (2, 5)),
    ("bag_mars", "num_terms"): partial(model.num_terms, (2, 5)),
    ("nearest_neighbor", "neighbors"): partial(model.neighbors, (1, 15)),
    ("nearest_neighbor", "dist_power"): partial(model.dist_power, (0.1, 2)),
    ("svm_poly", "degree"): partial(model.prod_degree, (1, 3)),
    ("survival_reg", "dist"): model.surv_dist,
    ("kernlab", "margin"): model.svm_margin,
    ("equivocal_zone", "value"): step.buffer,
    ("numeric_calibration", "method"): step.cal_method_reg,
    ("probability_calibration", "method"): step.cal_method_class,
    ("step_bs", "deg_free"): partial(step.spline_degree, (1, 15)),
    ("step_bs", "degree"): partial(model.degree_int, (1, 2)),
    ("step_dummy_hash", "num_terms"): step.num_hash,
    ("step_dummy_hash", "signed"): step.signed_hash,
    ("step_filter_missing", "threshold"): partial(step.threshold, (0.05, 1)),
    ("step_harmonic", "frequency"): step.harmonic_frequency,
    ("step_ica", "num_comp"): partial(step.num_comp, (1, 4)),
    ("step_impute_bag", "trees"): partial(model.trees, (5, 25)),
    ("step_impute_mean", "trim"): step.trim_amount,
    ("step_impute_roll", "statistic"): step.summary_stat,
    ("step_impute_roll", "window"): step.window_size,
    ("step_kpca_rbf", "num_comp"): partial(step.num_comp, (1, 4)),
    ("step_kpca_rbf", "sigma"): model.rbf_sigma,
    ("step_ns", "deg_free"): partial(step.spline_degree, (1, 15)),
    ("step_other", "threshold"): partial(step.threshold, (0, 0.1)),
    ("step_pca", "num_comp"): partial(step.num_comp, (1, 4)),
    ("step_pls", "num_comp"): partial(step.num_comp, (1, 4)),
    ("step_poly", "degree"): model.degree_int,
    ("step_texthash", "num_terms"): step.num_hash,
    ("step_texthash", "signed"): step.signed_hash,
    ("step_spline_b", "deg_free"): partial(step.spline_degree, (2, 15)),
    ("step_spline_b", "degree"): partial(model.degree_int, (1, 4)),
    ("step_spline_natural", "deg_free"): partial(step.spline_degree, (2, 15)),
}
# scikit-learn's names mean other things than the same names in dials: its `penalty` is a word.
_SKLEARN: dict[str, Callable[[], Parameter]] = {
    "C": model.cost,
    "degree": model.degree_int,
    "l1_ratio": model.mixture,
    "max_depth": model.tree_depth,
    "min_samples_leaf": partial(model.min_n, (1, 20)),
    "min_samples_split": model.min_n,
    "n_estimators": model.trees,
    "n_neighbors": partial(model.neighbors, (1, 15)),
}
_BY_NAME: dict[str, Callable[[], Parameter]] = {
    name: function
    for module in (model, step, engine_parameters)
    for name, function in vars(module).items()
    if getattr(function, "__module__", None) == module.__name__
}


def default_parameter(tunable: Tunable, engine: str | None) -> Parameter | None:
    """None when no range is known, as for most arguments of scikit-learn's estimators."""
    if tunable.component == "sklearn_model":
        known = _SKLEARN.get(tunable.name.rpartition("__")[2])
        return None if known is None else known()
    owners = (
        [engine or "", tunable.component] if tunable.source == "model_spec" else [tunable.component]
    )
    special = [
        _SPECIAL[owner, tunable.name] for owner in owners if (owner, tunable.name) in _SPECIAL
    ]
    make = special[0] if special else _BY_NAME.get(tunable.name)
    return None if make is None else make()
