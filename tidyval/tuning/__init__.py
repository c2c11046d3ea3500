"""Resampling a workflow, searching its parameters and choosing among them."""

from tidyval.tuning.control import control_grid, control_last_fit, control_resamples
from tidyval.tuning.final_fit import last_fit
from tidyval.tuning.finalizing import finalize_model, finalize_recipe, finalize_workflow
from tidyval.tuning.grid import fit_resamples, tune_grid
from tidyval.tuning.predictions import compute_metrics, conf_mat_resampled
from tidyval.tuning.selection import (
    desc,
    select_best,
    select_by_one_std_err,
    select_by_pct_loss,
    show_best,
)

__all__ = [
    "compute_metrics",
    "conf_mat_resampled",
    "control_grid",
    "control_last_fit",
    "control_resamples",
    "desc",
    "finalize_model",
    "finalize_recipe",
    "finalize_workflow",
    "fit_resamples",
    "last_fit",
    "select_best",
    "select_by_one_std_err",
    "select_by_pct_loss",
    "show_best",
    "tune_grid",
]
