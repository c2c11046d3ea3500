"""Preprocessing that learns from the training rows alone."""

from tidyval.recipes import reports as reports
from tidyval.recipes.chains import rand_id
from tidyval.recipes.define import add_step, recipe, settled
from tidyval.recipes.holidays import list_holidays
from tidyval.recipes.roles import add_role, remove_role, update_role, update_role_requirements
from tidyval.recipes.running import bake, juice, prep
from tidyval.recipes.selectors import (
    all_date,
    all_date_predictors,
    all_datetime,
    all_datetime_predictors,
    all_double,
    all_double_predictors,
    all_factor,
    all_factor_predictors,
    all_integer,
    all_integer_predictors,
    all_logical,
    all_logical_predictors,
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_ordered,
    all_ordered_predictors,
    all_outcomes,
    all_predictors,
    all_string,
    all_string_predictors,
    all_unordered,
    all_unordered_predictors,
    has_role,
    has_type,
)
from tidyval.recipes.shapes import ColumnStep, DeriveStep, ExpandStep, FilterStep, NumericStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Step, Training
from tidyval.recipes.steps.balance import step_downsample, step_smote, step_upsample
from tidyval.recipes.steps.basis import (
    step_bs,
    step_ns,
    step_poly,
    step_spline_b,
    step_spline_natural,
)
from tidyval.recipes.steps.bins import step_cut, step_discretize
from tidyval.recipes.steps.borders import step_adasyn, step_tomek
from tidyval.recipes.steps.checks import (
    check_class,
    check_cols,
    check_missing,
    check_new_values,
    check_range,
)
from tidyval.recipes.steps.columns import step_rename, step_rm, step_select
from tidyval.recipes.steps.combine import denom_vars, step_interact, step_ratio
from tidyval.recipes.steps.convert import (
    step_bin2factor,
    step_factor2string,
    step_integer,
    step_num2factor,
    step_ordinalscore,
    step_string2factor,
)
from tidyval.recipes.steps.dates import step_date, step_holiday, step_time
from tidyval.recipes.steps.distribution import step_BoxCox, step_percentile, step_YeoJohnson
from tidyval.recipes.steps.dummy import dummy_names, step_dummy
from tidyval.recipes.steps.evidence import step_woe
from tidyval.recipes.steps.filters import step_corr, step_lincomb, step_nzv, step_zv
from tidyval.recipes.steps.hashing import step_dummy_hash
from tidyval.recipes.steps.ica import step_ica
from tidyval.recipes.steps.impute import (
    step_impute_lower,
    step_impute_mean,
    step_impute_median,
    step_impute_mode,
    step_impute_roll,
)
from tidyval.recipes.steps.impute_bag import step_impute_bag
from tidyval.recipes.steps.impute_from_others import step_impute_knn, step_impute_linear
from tidyval.recipes.steps.missing import step_filter_missing, step_indicate_na, step_naomit
from tidyval.recipes.steps.mutate import step_mutate, step_mutate_at
from tidyval.recipes.steps.normal_scores import step_orderNorm
from tidyval.recipes.steps.pca import step_kpca_rbf, step_pca
from tidyval.recipes.steps.pls import step_pls
from tidyval.recipes.steps.relabel import (
    step_novel,
    step_other,
    step_relevel,
    step_unknown,
    step_unorder,
)
from tidyval.recipes.steps.rose import step_rose
from tidyval.recipes.steps.rows import step_arrange, step_filter, step_sample, step_slice
from tidyval.recipes.steps.scale import step_center, step_normalize, step_range, step_scale
from tidyval.recipes.steps.screening import step_select_top
from tidyval.recipes.steps.series import step_harmonic, step_intercept, step_lag
from tidyval.recipes.steps.target import step_lencode_glm, step_lencode_mixed, step_target_encode
from tidyval.recipes.steps.term_counts import step_texthash, step_tf, step_tfidf
from tidyval.recipes.steps.tokens import (
    step_ngram,
    step_stem,
    step_stopwords,
    step_tokenfilter,
    step_tokenize,
)
from tidyval.recipes.steps.transform import (
    step_inverse,
    step_invlogit,
    step_log,
    step_logit,
    step_relu,
    step_spatialsign,
    step_sqrt,
)
from tidyval.recipes.steps.transformer import step_sklearn

__all__ = [
    "ColumnStep",
    "DeriveStep",
    "ExpandStep",
    "FilterStep",
    "NumericStep",
    "Recipe",
    "Step",
    "Training",
    "add_role",
    "add_step",
    "all_date",
    "all_date_predictors",
    "all_datetime",
    "all_datetime_predictors",
    "all_double",
    "all_double_predictors",
    "all_factor",
    "all_factor_predictors",
    "all_integer",
    "all_integer_predictors",
    "all_logical",
    "all_logical_predictors",
    "all_nominal",
    "all_nominal_predictors",
    "all_numeric",
    "all_numeric_predictors",
    "all_ordered",
    "all_ordered_predictors",
    "all_outcomes",
    "all_predictors",
    "all_string",
    "all_string_predictors",
    "all_unordered",
    "all_unordered_predictors",
    "bake",
    "check_class",
    "check_cols",
    "check_missing",
    "check_new_values",
    "check_range",
    "denom_vars",
    "dummy_names",
    "has_role",
    "has_type",
    "juice",
    "list_holidays",
    "prep",
    "rand_id",
    "recipe",
    "remove_role",
    "settled",
    "step_BoxCox",
    "step_YeoJohnson",
    "step_adasyn",
    "step_arrange",
    "step_bin2factor",
    "step_bs",
    "step_center",
    "step_corr",
    "step_cut",
    "step_date",
    "step_discretize",
    "step_downsample",
    "step_dummy",
    "step_dummy_hash",
    "step_factor2string",
    "step_filter",
    "step_filter_missing",
    "step_harmonic",
    "step_holiday",
    "step_ica",
    "step_impute_bag",
    "step_impute_knn",
    "step_impute_linear",
    "step_impute_lower",
    "step_impute_mean",
    "step_impute_median",
    "step_impute_mode",
    "step_impute_roll",
    "step_indicate_na",
    "step_integer",
    "step_interact",
    "step_intercept",
    "step_inverse",
    "step_invlogit",
    "step_kpca_rbf",
    "step_lag",
    "step_lencode_glm",
    "step_lencode_mixed",
    "step_lincomb",
    "step_log",
    "step_logit",
    "step_mutate",
    "step_mutate_at",
    "step_naomit",
    "step_ngram",
    "step_normalize",
    "step_novel",
    "step_ns",
    "step_num2factor",
    "step_nzv",
    "step_orderNorm",
    "step_ordinalscore",
    "step_other",
    "step_pca",
    "step_percentile",
    "step_pls",
    "step_poly",
    "step_range",
    "step_ratio",
    "step_relevel",
    "step_relu",
    "step_rename",
    "step_rm",
    "step_rose",
    "step_sample",
    "step_scale",
    "step_select",
    "step_select_top",
    "step_sklearn",
    "step_slice",
    "step_smote",
    "step_spatialsign",
    "step_spline_b",
    "step_spline_natural",
    "step_sqrt",
    "step_stem",
    "step_stopwords",
    "step_string2factor",
    "step_target_encode",
    "step_texthash",
    "step_tf",
    "step_tfidf",
    "step_time",
    "step_tokenfilter",
    "step_tokenize",
    "step_tomek",
    "step_unknown",
    "step_unorder",
    "step_upsample",
    "step_woe",
    "step_zv",
    "update_role",
    "update_role_requirements",
]
