"""R's infer: intervals and tests from simulated statistics."""

from tidyval.inference.simulation import Inference, generate, hypothesize, specify
from tidyval.inference.statistics import calculate, get_confidence_interval, get_p_value

__all__ = [
    "Inference",
    "calculate",
    "generate",
    "get_confidence_interval",
    "get_p_value",
    "hypothesize",
    "specify",
]
