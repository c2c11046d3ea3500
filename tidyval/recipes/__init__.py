"""Preprocessing that learns from the training rows alone."""

from tidyval.recipes import reports as reports
from tidyval.recipes.define import add_step, rand_id, recipe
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
from tidyval.recipes.specification import Recipe
from tidyval.recipes.steps.basis import (
    step_bs,
    step_ns,
    step_poly,
    step_spline_b,
    step_spline_natural,
)
from tidyval.recipes.steps.columns import step_rename, step_rm, step_select
from tidyval.recipes.steps.combine import denom_vars, step_interact, step_ratio
from tidyval.recipes.steps.dummy import dummy_names, step_dummy
from tidyval.recipes.steps.impute import step_impute_median
from tidyval.recipes.steps.mutate import step_mutate, step_mutate_at
from tidyval.recipes.steps.rows import step_arrange, step_filter, step_sample, step_slice
from tidyval.recipes.steps.scale import step_center, step_normalize, step_range, step_scale
from tidyval.recipes.steps.series import step_harmonic, step_intercept, step_lag
from tidyval.recipes.steps.transform import step_log

__all__ = [
    "Recipe",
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
    "denom_vars",
    "dummy_names",
    "has_role",
    "has_type",
    "juice",
    "prep",
    "rand_id",
    "recipe",
    "remove_role",
    "step_arrange",
    "step_bs",
    "step_center",
    "step_dummy",
    "step_filter",
    "step_harmonic",
    "step_impute_median",
    "step_interact",
    "step_intercept",
    "step_lag",
    "step_log",
    "step_mutate",
    "step_mutate_at",
    "step_normalize",
    "step_ns",
    "step_poly",
    "step_range",
    "step_ratio",
    "step_rename",
    "step_rm",
    "step_sample",
    "step_scale",
    "step_select",
    "step_slice",
    "step_spline_b",
    "step_spline_natural",
    "update_role",
    "update_role_requirements",
]
