"""R's infer: intervals and tests from simulated statistics, or from their theory."""

from tidyval.inference import regression as regression
from tidyval.inference.conclusions import get_confidence_interval, get_p_value
from tidyval.inference.hypotheses import Inference, hypothesize, specify
from tidyval.inference.simulation import generate, rep_sample_n, rep_slice_sample
from tidyval.inference.statistics import calculate, observe
from tidyval.inference.tests import chisq_test, prop_test, t_test
from tidyval.inference.theory import NullDistribution, assume

__all__ = [
    "Inference",
    "NullDistribution",
    "assume",
    "calculate",
    "chisq_test",
    "generate",
    "get_confidence_interval",
    "get_p_value",
    "hypothesize",
    "observe",
    "prop_test",
    "rep_sample_n",
    "rep_slice_sample",
    "specify",
    "t_test",
]
