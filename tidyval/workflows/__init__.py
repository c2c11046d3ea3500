"""A preprocessor and a model, fitted and used as one."""

from tidyval.workflows import fitting as fitting
from tidyval.workflows.building import (
    add_case_weights,
    add_formula,
    add_model,
    add_recipe,
    add_tailor,
    add_variables,
    remove_case_weights,
    remove_formula,
    remove_model,
    remove_recipe,
    remove_tailor,
    remove_variables,
    update_case_weights,
    update_formula,
    update_model,
    update_recipe,
    update_tailor,
    update_variables,
    workflow,
)
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.extractors import (
    extract_parameter_dials,
    extract_tailor,
    is_trained_workflow,
)
from tidyval.workflows.for_sklearn import to_sklearn
from tidyval.workflows.variables import workflow_variables

__all__ = [
    "Workflow",
    "add_case_weights",
    "add_formula",
    "add_model",
    "add_recipe",
    "add_tailor",
    "add_variables",
    "extract_parameter_dials",
    "extract_tailor",
    "is_trained_workflow",
    "remove_case_weights",
    "remove_formula",
    "remove_model",
    "remove_recipe",
    "remove_tailor",
    "remove_variables",
    "to_sklearn",
    "update_case_weights",
    "update_formula",
    "update_model",
    "update_recipe",
    "update_tailor",
    "update_variables",
    "workflow",
    "workflow_variables",
]
