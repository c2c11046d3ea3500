"""The steps, models and resamplers that a random pipeline is made of.

Each is Python source, in which `[a | b]` is a choice and `{...}` a column or a selector.
"""

# In the order of a sensible recipe. `{x}` and `{z}` are numeric columns and `{g}` a nominal one;
# `{xs}` and `{gs}` are such a column or a selector; `{r_x}` is `{x}` as R code names it.
STEPS = """
step_mutate(made=["{r_x} * 2 + {r_z}" | "ifelse({r_x} > 1, 'up', 'down')" | "{r_x} > {r_z}"])
step_mutate(made=["pmax({r_x}, 1)^2" | "factor({r_x} > 1)" | "{r_x} %/% 2" | "paste({r_g}, 'k')"])
step_mutate(made="y - {r_x}")
step_date("day"[ | , features=("doy", "week", "quarter", "semester", "decimal") | , label=False])
step_holiday("day"[ | , holidays=("Easter", "USThanksgivingDay")])
step_time("time"[ | , features=("am", "hour12", "decimal_day")])
step_mutate_at({xs}, fn=["abs" | "~ .x + 1"])
step_rename(renamed={x})
step_rm([{x} | {gs}])
step_select({xs}, {gs}, "y")
step_filter("{r_x} > [0 | 0.4 | 1]"[ | , skip=False])
step_slice("[1:20 | -(1:3)]")
step_sample([size=20 | size=0.8 | size=30, replace=True])
step_arrange([{x} | {g}])
step_naomit(tv.all_predictors()[ | , skip=False])
step_filter_missing(tv.all_predictors(), threshold=[0.1 | 0.05])
step_indicate_na([{xs} | {gs}])
step_novel({gs})
step_unknown({gs})
step_impute_mean({xs}[ | , trim=0.1])
step_impute_median({xs})
step_impute_mode({gs})
step_impute_lower({xs})
step_impute_knn([{xs} | {gs}], neighbors=[5 | 1 | 3])
step_impute_linear({x}, impute_with={z})
step_impute_bag([{x} | {g}], trees=3)
step_impute_roll({x}, window=[3 | 5])
step_other({gs}, threshold=[0.05 | 0.2 | 5])
step_relevel({g}, ref_level=["mid" | "q" | "no" | "v"])
step_unorder({gs})
step_ordinalscore(tv.all_ordered_predictors())
step_factor2string({gs})
step_string2factor({gs})
step_integer({gs}[ | , zero_based=True | , strict=False])
step_bin2factor({x})
step_num2factor({x}, levels=list("abcdefghijkl"))
step_cut({x}, breaks=[1 | (0.5, 2)][ | , include_outside_range=True])
step_discretize({xs}, num_breaks=[4 | 2 | 3], min_unique=[10 | 3])
step_log({xs}[ | , offset=5 | , base=10, offset=1 | , signed=True])
step_log("y")
step_sqrt({xs})
step_inverse({xs}, offset=[0 | 7])
step_logit({x}[ | , offset=0.01])
step_invlogit({xs})
step_relu({xs}, shift=[0 | 2][ | , reverse=True | , smooth=True])
step_BoxCox({xs})
step_YeoJohnson({xs})
step_percentile({xs}[ | , outside="both" | , outside="lower"])
step_ratio({x}, denom={z})
step_lag({x}, lag=[1 | (1, 2)])
step_harmonic({x}, frequency=[1 | (1, 2)], cycle_size=7)
step_poly({xs}, degree=[2 | 3])
step_ns({xs}, deg_free=[2 | 4])
step_bs({xs}[ | , deg_free=5 | , degree=2])
step_dummy({gs}[ | , one_hot=True | , keep_original_cols=True | , contrasts="contr.helmert"])
step_interact(["~ {r_x}:{r_z}" | "~ all_numeric_predictors():all_numeric_predictors()"])
step_zv(tv.all_predictors())
step_nzv(tv.all_predictors()[ | , freq_cut=2, unique_cut=20])
step_corr(tv.all_numeric_predictors(), threshold=[0.9 | 0.3 | 0.1][ | , method="spearman"])
step_lincomb(tv.all_numeric_predictors())
step_center({xs})
step_scale({xs}[ | , factor=2])
step_normalize({xs})
step_range({xs}[ | , min=-1, max=2 | , clipping=False])
step_spatialsign(tv.all_numeric_predictors())
step_pca(tv.all_numeric_predictors(), [num_comp=2 | num_comp=9 | threshold=0.8])
step_kpca_rbf(tv.all_numeric_predictors(), num_comp=2)
step_ica(tv.all_numeric_predictors(), num_comp=2)
step_intercept()
check_missing({xs})
check_cols(tv.all_predictors())
check_range({x})
check_new_values({g})
check_class({gs})
""".strip().splitlines()

# What makes any frame fit for any model.
CLEANING = """
step_impute_median(tv.all_numeric_predictors())
step_novel(tv.all_nominal_predictors())
step_unknown(tv.all_nominal_predictors())
step_dummy(tv.all_nominal_predictors())
step_zv(tv.all_predictors())
""".strip().splitlines()

# An engine that is registered but not listed here is tried with its defaults.
_NET = "penalty=[0.01 | 0.1 | 0.001], mixture=[1 | 0.5 | 0]"
_FOREST = "trees=60, min_n=[5 | 10]"
MODEL_ARGUMENTS = {
    "glmnet": _NET,
    "rpart": "cost_complexity=[0.01 | 0.0 | 0.05], min_n=[20 | 2 | 8], tree_depth=[30 | 3]",
    "xgboost": "trees=[5 | 12], tree_depth=[2 | 6], learn_rate=[0.3 | 0.1], min_n=[1 | 3]",
    "ranger": _FOREST,
    "randomForest": _FOREST,
    "kknn": 'neighbors=[5 | 1 | 8], weight_func=["optimal" | "rectangular" | "inv" | "gaussian"], '
    "dist_power=[2 | 1]",
    "nnet": "penalty=[0.1 | 1]",
    "kernlab": "cost=[1 | 0.25 | 4]",
}
# The argument to tune, and values of it.
TUNED = {
    "glmnet": ("penalty", [0.003, 0.03, 0.3]),
    "rpart": ("cost_complexity", [0.001, 0.03, 0.1]),
    "kknn": ("neighbors", [3, 5, 9]),
    "xgboost": ("tree_depth", [1, 3]),
}

# caret's methods, with the outcomes that they take and what else `train` is told.
_ALL, _CLASSES = ("numeric", "two", "three"), ("two", "three")
METHODS = {
    "lm": (("numeric",), ""),
    "glm": (("numeric", "two"), ""),
    "glmnet": (_ALL, ", tuneLength=2"),
    "knn": (_ALL, ", tuneLength=2"),
    "rpart": (_ALL, ", tuneLength=[2 | 3]"),
    "lda": (_CLASSES, ""),
    "rf": (_ALL, ", tuneLength=1, ntree=20"),
    "ranger": (_ALL, ", tuneLength=1, num_trees=20"),
}
CONTROLS = [
    '"cv", number=[3 | 2]',
    '"boot", number=2',
    '"repeatedcv", number=2, repeats=2',
    '"LGOCV", number=2, p=[0.75 | 0.6]',
]
PREPROCESSING = (
    '[ | | , preProcess=("zv", "center", "scale") | , preProcess=("zv", "range") | '
    ', preProcess=("nzv", "pca")]'
)
# The pinned R lacks probably, which tailor's other adjustments need.
ADJUSTMENTS = {
    "two": ["adjust_probability_threshold([0.3 | 0.5 | 0.8])"],
    "numeric": ['adjust_predictions_custom(**{{".pred": "[.pred * 2 | pmax(.pred, 12)]"}})'],
}

# Right sides of formulas.
TERMS = [
    ".",
    ".",
    "{r_x} + {r_z}",
    "{r_x} * {r_g} + {r_z}",
    ". - {r_x}",
    "{r_x}:{r_z} + {r_g}",
    "I({r_x}^2) + log(abs({r_z}) + 1)",
    "poly({r_x}, 2) + {r_z}",
    "({r_x} + {r_z} + {r_g})^2",
]

_STRATA = '[ | , strata="y" | , strata={g} | , strata={x}, breaks=3 | , strata={g}, pool=0.2]'
FOLDS = [
    f"vfold_cv(train, v=[3 | 2]{_STRATA})",
    f"bootstraps(train, times=2{_STRATA})",
    f"mc_cv(train, prop=[0.75 | 0.6], times=2{_STRATA})",
]
RESAMPLERS = [
    *FOLDS,
    f"initial_split(train, prop=[0.75 | 0.5 | 0.9 | 1 / 3]{_STRATA})",
    f"initial_validation_split(train, prop=[(0.6, 0.2) | (0.5, 0.35)]{_STRATA})",
    f"vfold_cv(train, v=[10 | 5 | 7], repeats=[1 | 2]{_STRATA})",
    f"bootstraps(train, times=3, apparent=True{_STRATA})",
    "initial_time_split(train, prop=[0.75 | 0.55])",
    'group_initial_split(train, "group", prop=[0.75 | 0.5])',
    'group_vfold_cv(train, "group"[ | , v=3 | , v=4, balance="observations" | , v=2, repeats=2])',
    'group_bootstraps(train, "group", times=2)',
    'group_mc_cv(train, "group", prop=[0.75 | 0.5], times=2)',
    "rolling_origin(train, initial=[10 | 17], assess=[1 | 4], "
    "skip=[0 | 3], cumulative=[True | False])",
    "sliding_window(train, lookback=[5 | 12], assess_stop=[1 | 3], step=[1 | 4])",
    "permutations(train, {x}, times=2)",
    "loo_cv(train)",
    "nested_cv(train, outside=tv.vfold_cv(v=2), inside=tv.bootstraps(times=2))",
]
