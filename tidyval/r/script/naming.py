"""What to call each variable of a script."""

from typing import Any

import polars as pl

from tidyval.core.names import make_name
from tidyval.verbs.record import Call

# By the name of the class. Objects of other classes are written where they are used, if short.
_OBJECTS = {
    "Split": "data_split",
    "ThreeWaySplit": "data_split",
    "Rset": "resamples",
    "Recipe": "rec",
    "ModelSpec": "model_spec",
    "ModelFit": "model_fit",
    "LinearModel": "model_fit",
    "Workflow": "wflow",
    "WorkflowSet": "wflow_set",
    "Tailor": "post",
    "TuneResults": "results",
    "MetricSet": "scores",
    "ConfMat": "confusion",
    "ConfusionMatrix": "confusion",
    "Train": "model_fit",
    "TrainControl": "control",
    "PreProcess": "transformation",
    "Resamples": "compared",
    "DataStack": "data_stack",
    "ModelStack": "model_stack",
    "Inference": "specified",
    "NullDistribution": "theory",
}
# By the start of the verb's name.
_RESULTS = {
    "training": "train_data",
    "testing": "test_data",
    "validation_set": "resamples",
    "validation": "validation_data",
    "analysis": "analysis_data",
    "assessment": "assessment_data",
    "vfold_cv": "folds",
    "group_vfold_cv": "folds",
    "get_rsplit": "fold",
    "grid_": "grid",
    "expand_grid": "grid",
    "prep": "prepped",
    "bake": "baked",
    "juice": "baked",
    "predict": "predictions",
    "augment": "predictions",
    "collect_predictions": "predictions",
    "collect_metrics": "estimates",
    "select_": "best",
    "finalize_": "finalized",
    "fit_resamples": "results",
    "fit_members": "ensemble",
    "fit": "model_fit",
    "workflow_map": "results",
    "control_": "ctrl",
    "generate": "replicates",
    "calculate": "statistics",
    "int_conformal": "intervals",
    "last_fit": "final_fit",
    "train": "model_fit",
    "(": "estimates",
}


def is_named(value: Any) -> bool:
    """Whether a person would give the value a variable, or else pipe it on."""
    return isinstance(value, pl.DataFrame) or _object_name(value) is not None


def variable_for(call: Call, value: Any) -> str:
    for start, name in _RESULTS.items():
        if call.name == start or call.name.startswith(start.rstrip("_") + "_"):
            return name
    return _object_name(value) or make_name(f"{call.name}_result")


def _object_name(value: Any) -> str | None:
    classes = (cls.__name__ for cls in type(value).__mro__)
    return next((_OBJECTS[name] for name in classes if name in _OBJECTS), None)
