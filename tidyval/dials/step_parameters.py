"""The parameters of recipe steps and of post-processing, with R's ranges and scales."""

from collections.abc import Sequence

from tidyval.core.intake import as_column
from tidyval.dials.finalizers import up_to_columns
from tidyval.dials.parameter import UNKNOWN, Parameter, Range
from tidyval.dials.transforms import LOG2, LOG10, Transform
from tidyval.verbs.decorator import verb

_STATISTICS = ("mean", "median", "sd", "var", "sum", "prod", "min", "max")


@verb("dials")
def num_comp(range: Range = (1, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """How many components a projection keeps."""
    return Parameter(
        "num_comp", "# Components", "integer", range, trans, finalizer=up_to_columns, simpler="low"
    )


@verb("dials")
def threshold(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """A cut-off between 0 and 1."""
    return Parameter("threshold", "Threshold", "double", range, trans)


@verb("dials")
def deg_free(range: Range = (1, 5), trans: Transform | None = None) -> Parameter:
    """The degrees of freedom of a smooth term."""
    return Parameter("deg_free", "Degrees of Freedom", "integer", range, trans, simpler="low")


@verb("dials")
def spline_degree(range: Range = (1, 10), trans: Transform | None = None) -> Parameter:
    """How many columns a spline basis has."""
    return Parameter(
        "spline_degree", "Spline Degrees of Freedom", "integer", range, trans, simpler="low"
    )


@verb("dials")
def num_hash(range: Range = (8, 12), trans: Transform | None = LOG2) -> Parameter:
    """How many columns levels are hashed into. The range is in powers of two."""
    return Parameter("num_hash", "# Hash Features", "integer", range, trans, simpler="low")


@verb("tidyval")
def smoothing(range: Range = (0, 3), trans: Transform | None = LOG10) -> Parameter:
    """How many rows the overall mean counts for in a target encoding, in powers of ten."""
    return Parameter("smoothing", "Amount of Smoothing", "double", range, trans, simpler="high")


@verb("dials")
def over_ratio(range: Range = (0.8, 1.2), trans: Transform | None = None) -> Parameter:
    """The size to which rare classes grow, relative to the largest."""
    return Parameter("over_ratio", "Over-Sampling Ratio", "double", range, trans)


@verb("dials")
def under_ratio(range: Range = (0.8, 1.2), trans: Transform | None = None) -> Parameter:
    """The size to which common classes shrink, relative to the smallest."""
    return Parameter("under_ratio", "Under-Sampling Ratio", "double", range, trans)


@verb("dials")
def freq_cut(range: Range = (5, 25), trans: Transform | None = None) -> Parameter:
    """The ratio of the two commonest values above which a column is nearly constant."""
    return Parameter(
        "freq_cut", "Frequency Distribution Ratio", "double", range, trans, simpler="low"
    )


@verb("dials")
def unique_cut(range: Range = (0, 100), trans: Transform | None = None) -> Parameter:
    """The percentage of distinct values below which a column is nearly constant."""
    return Parameter("unique_cut", "% Unique Values", "double", range, trans, simpler="high")


@verb("dials")
def num_breaks(range: Range = (2, 10), trans: Transform | None = None) -> Parameter:
    """How many bins a column is cut into."""
    return Parameter("num_breaks", "Number of Cut Points", "integer", range, trans, simpler="low")


@verb("dials")
def min_unique(range: Range = (5, 15), trans: Transform | None = None) -> Parameter:
    """The fewest distinct values that each bin needs."""
    return Parameter(
        "min_unique", "Unique Value Threshold", "integer", range, trans, simpler="high"
    )


@verb("dials")
def window_size(range: Range = (3, 11), trans: Transform | None = None) -> Parameter:
    """How many rows a moving window spans."""
    return Parameter("window_size", "Window Size", "integer", range, trans, simpler="high")


@verb("dials")
def trim_amount(range: Range = (0, 0.5), trans: Transform | None = None) -> Parameter:
    """The share that a trimmed mean drops from each end."""
    return Parameter("trim_amount", "Amount of Trimming", "double", range, trans)


@verb("dials")
def harmonic_frequency(range: Range = (0.01, 1), trans: Transform | None = None) -> Parameter:
    """The frequency of a pair of sine and cosine columns."""
    return Parameter(
        "harmonic_frequency", "Harmonic Frequency", "double", range, trans, simpler="low"
    )


@verb("dials")
def predictor_prop(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """The share of the predictors that each component may use."""
    return Parameter(
        "predictor_prop",
        "Proportion of Predictors",
        "double",
        range,
        trans,
        inclusive=(False, True),
        simpler="low",
    )


@verb("dials")
def buffer(range: Range = (0, 0.5), trans: Transform | None = None) -> Parameter:
    """The half-width of the zone round a threshold in which no class is predicted."""
    return Parameter("buffer", "buffer", "double", range, trans)


@verb("dials")
def summary_stat(values: Sequence[str] = _STATISTICS) -> Parameter:
    """The statistic of a moving window."""
    return Parameter(
        "summary_stat",
        "Rolling Summary Statistic",
        "character",
        values=tuple(as_column(values, "values")),
    )


@verb("dials")
def signed_hash(values: Sequence[bool] = (True, False)) -> Parameter:
    """Whether hashed indicators take a sign."""
    return Parameter(
        "signed_hash", "Signed Hash Value", "logical", values=tuple(as_column(values, "values"))
    )


@verb("dials")
def lower_limit(range: Range = (UNKNOWN, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """The least value that a regression may predict. A grid needs a `range`."""
    return Parameter("lower_limit", "Lower Limit", "double", range, trans, inclusive=(False, False))


@verb("dials")
def upper_limit(range: Range = (UNKNOWN, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """The greatest value that a regression may predict. A grid needs a `range`."""
    return Parameter("upper_limit", "Upper Limit", "double", range, trans, inclusive=(False, False))


@verb("dials")
def cal_method_class(values: Sequence[str] = ("logistic", "isotonic", "none")) -> Parameter:
    """How probabilities are calibrated. R also lists methods that tidyval lacks."""
    methods = tuple(as_column(values, "values"))
    return Parameter("cal_method_class", "Calibration Method", "character", values=methods)


@verb("dials")
def cal_method_reg(values: Sequence[str] = ("linear", "isotonic", "none")) -> Parameter:
    """How a regression is calibrated. R also lists methods that tidyval lacks."""
    methods = tuple(as_column(values, "values"))
    return Parameter("cal_method_reg", "Calibration Method", "character", values=methods)
