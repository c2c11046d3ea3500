"""Questions about fitted models that go beyond a metric."""

from tidyval.assess.bootstrap import bootstrap_error, estimate_632
from tidyval.assess.bounds import generalization_bound, sample_size_bound
from tidyval.assess.calibration import (
    cal_apply,
    cal_estimate_isotonic,
    cal_estimate_linear,
    cal_estimate_logistic,
)
from tidyval.assess.comparison import compare_models, mcnemar_test
from tidyval.assess.conformal import int_conformal_cv, int_conformal_split
from tidyval.assess.conformal_quantiles import int_conformal_quantile
from tidyval.assess.curves import learning_curve, validation_curve
from tidyval.assess.decomposition import bias_variance
from tidyval.assess.equivocal import make_class_pred, make_two_class_pred, reportable_rate
from tidyval.assess.explanations import individual_profiles, partial_dependence, shap_values
from tidyval.assess.importance import vi
from tidyval.assess.intervals import int_refit
from tidyval.assess.leakage import check_leakage
from tidyval.assess.reg_intervals import reg_intervals
from tidyval.assess.thresholds import threshold_perf

__all__ = [
    "bias_variance",
    "bootstrap_error",
    "cal_apply",
    "cal_estimate_isotonic",
    "cal_estimate_linear",
    "cal_estimate_logistic",
    "check_leakage",
    "compare_models",
    "estimate_632",
    "generalization_bound",
    "individual_profiles",
    "int_conformal_cv",
    "int_conformal_quantile",
    "int_conformal_split",
    "int_refit",
    "learning_curve",
    "make_class_pred",
    "make_two_class_pred",
    "mcnemar_test",
    "partial_dependence",
    "reg_intervals",
    "reportable_rate",
    "sample_size_bound",
    "shap_values",
    "threshold_perf",
    "validation_curve",
    "vi",
]
