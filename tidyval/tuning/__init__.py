"""Resampling a workflow, searching its parameters and choosing among them."""

from tidyval.tuning.annealing import control_sim_anneal, tune_sim_anneal
from tidyval.tuning.bayes import (
    conf_bound,
    control_bayes,
    exp_improve,
    expo_decay,
    prob_improve,
    tune_bayes,
)
from tidyval.tuning.control import Control, control_grid, control_last_fit, control_resamples
from tidyval.tuning.final_fit import last_fit
from tidyval.tuning.finalizing import (
    finalize_model,
    finalize_recipe,
    finalize_tailor,
    finalize_workflow,
)
from tidyval.tuning.grid import fit_resamples, tune_grid
from tidyval.tuning.nested import nested_tune_grid
from tidyval.tuning.predictions import compute_metrics, conf_mat_resampled
from tidyval.tuning.racing import RaceResults, control_race, tune_race_anova
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.tuning.selection import (
    desc,
    select_best,
    select_by_one_std_err,
    select_by_pct_loss,
    show_best,
)
from tidyval.tuning.set_results import extract_workflow_set_result, rank_results
from tidyval.tuning.sets import (
    WorkflowSet,
    as_workflow_set,
    option_add,
    option_remove,
    workflow_map,
    workflow_set,
)

__all__ = [
    "Control",
    "LastFit",
    "RaceResults",
    "TuneResults",
    "WorkflowSet",
    "as_workflow_set",
    "compute_metrics",
    "conf_bound",
    "conf_mat_resampled",
    "control_bayes",
    "control_grid",
    "control_last_fit",
    "control_race",
    "control_resamples",
    "control_sim_anneal",
    "desc",
    "exp_improve",
    "expo_decay",
    "extract_workflow_set_result",
    "finalize_model",
    "finalize_recipe",
    "finalize_tailor",
    "finalize_workflow",
    "fit_resamples",
    "last_fit",
    "nested_tune_grid",
    "option_add",
    "option_remove",
    "prob_improve",
    "rank_results",
    "select_best",
    "select_by_one_std_err",
    "select_by_pct_loss",
    "show_best",
    "tune_bayes",
    "tune_grid",
    "tune_race_anova",
    "tune_sim_anneal",
    "workflow_map",
    "workflow_set",
]
