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
    """How many components a projection keeps.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_comp(range=(2, 10)).value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter(
        "num_comp", "# Components", "integer", range, trans, finalizer=up_to_columns, simpler="low"
    )


@verb("dials")
def threshold(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """A cut-off between 0 and 1.

    `range` and `trans` are as in `penalty`.

    >>> tv.threshold().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.5, 1.0]
    """
    return Parameter("threshold", "Threshold", "double", range, trans)


@verb("dials")
def deg_free(range: Range = (1, 5), trans: Transform | None = None) -> Parameter:
    """The degrees of freedom of a smooth term.

    `range` and `trans` are as in `penalty`.

    >>> tv.deg_free().value_seq(3).to_list()
    [1, 3, 5]
    """
    return Parameter("deg_free", "Degrees of Freedom", "integer", range, trans, simpler="low")


@verb("dials")
def spline_degree(range: Range = (1, 10), trans: Transform | None = None) -> Parameter:
    """How many columns a spline basis has.

    `range` and `trans` are as in `penalty`.

    >>> tv.spline_degree().value_seq(3).to_list()
    [1, 5, 10]
    """
    return Parameter(
        "spline_degree", "Spline Degrees of Freedom", "integer", range, trans, simpler="low"
    )


@verb("dials")
def num_hash(range: Range = (8, 12), trans: Transform | None = LOG2) -> Parameter:
    """How many columns levels are hashed into. The range is in powers of two.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_hash().value_seq(3).to_list()
    [256, 1024, 4096]
    """
    return Parameter("num_hash", "# Hash Features", "integer", range, trans, simpler="low")


@verb("tidyval")
def smoothing(range: Range = (0, 3), trans: Transform | None = LOG10) -> Parameter:
    """How many rows the overall mean counts for in a target encoding, in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.smoothing().value_seq(3).round_sig_figs(3).to_list()
    [1.0, 31.6, 1000.0]
    """
    return Parameter("smoothing", "Amount of Smoothing", "double", range, trans, simpler="high")


@verb("dials")
def over_ratio(range: Range = (0.8, 1.2), trans: Transform | None = None) -> Parameter:
    """The size to which rare classes grow, relative to the largest.

    `range` and `trans` are as in `penalty`.

    >>> tv.over_ratio().value_seq(3).round_sig_figs(3).to_list()
    [0.8, 1.0, 1.2]
    """
    return Parameter("over_ratio", "Over-Sampling Ratio", "double", range, trans)


@verb("dials")
def under_ratio(range: Range = (0.8, 1.2), trans: Transform | None = None) -> Parameter:
    """The size to which common classes shrink, relative to the smallest.

    `range` and `trans` are as in `penalty`.

    >>> tv.under_ratio().value_seq(3).round_sig_figs(3).to_list()
    [0.8, 1.0, 1.2]
    """
    return Parameter("under_ratio", "Under-Sampling Ratio", "double", range, trans)


@verb("dials")
def freq_cut(range: Range = (5, 25), trans: Transform | None = None) -> Parameter:
    """The ratio of the two commonest values above which a column is nearly constant.

    `range` and `trans` are as in `penalty`.

    >>> tv.freq_cut().value_seq(3).round_sig_figs(3).to_list()
    [5.0, 15.0, 25.0]
    """
    return Parameter(
        "freq_cut", "Frequency Distribution Ratio", "double", range, trans, simpler="low"
    )


@verb("dials")
def unique_cut(range: Range = (0, 100), trans: Transform | None = None) -> Parameter:
    """The percentage of distinct values below which a column is nearly constant.

    `range` and `trans` are as in `penalty`.

    >>> tv.unique_cut().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 50.0, 100.0]
    """
    return Parameter("unique_cut", "% Unique Values", "double", range, trans, simpler="high")


@verb("dials")
def num_breaks(range: Range = (2, 10), trans: Transform | None = None) -> Parameter:
    """How many bins a column is cut into.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_breaks().value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter("num_breaks", "Number of Cut Points", "integer", range, trans, simpler="low")


@verb("dials")
def min_unique(range: Range = (5, 15), trans: Transform | None = None) -> Parameter:
    """The fewest distinct values that each bin needs.

    `range` and `trans` are as in `penalty`.

    >>> tv.min_unique().value_seq(3).to_list()
    [5, 10, 15]
    """
    return Parameter(
        "min_unique", "Unique Value Threshold", "integer", range, trans, simpler="high"
    )


@verb("dials")
def window_size(range: Range = (3, 11), trans: Transform | None = None) -> Parameter:
    """How many rows a moving window spans.

    `range` and `trans` are as in `penalty`.

    >>> tv.window_size().value_seq(3).to_list()
    [3, 7, 11]
    """
    return Parameter("window_size", "Window Size", "integer", range, trans, simpler="high")


@verb("dials")
def trim_amount(range: Range = (0, 0.5), trans: Transform | None = None) -> Parameter:
    """The share that a trimmed mean drops from each end.

    `range` and `trans` are as in `penalty`.

    >>> tv.trim_amount().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.25, 0.5]
    """
    return Parameter("trim_amount", "Amount of Trimming", "double", range, trans)


@verb("dials")
def harmonic_frequency(range: Range = (0.01, 1), trans: Transform | None = None) -> Parameter:
    """The frequency of a pair of sine and cosine columns.

    `range` and `trans` are as in `penalty`.

    >>> tv.harmonic_frequency().value_seq(3).round_sig_figs(3).to_list()
    [0.01, 0.505, 1.0]
    """
    return Parameter(
        "harmonic_frequency", "Harmonic Frequency", "double", range, trans, simpler="low"
    )


@verb("dials")
def predictor_prop(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """The share of the predictors that each component may use.

    `range` and `trans` are as in `penalty`.

    >>> tv.predictor_prop().value_seq(3).round_sig_figs(3).to_list()
    [2.22e-16, 0.5, 1.0]
    """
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
    """The half-width of the zone round a threshold in which no class is predicted.

    `range` and `trans` are as in `penalty`.

    >>> tv.buffer().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.25, 0.5]
    """
    return Parameter("buffer", "buffer", "double", range, trans)


@verb("dials")
def summary_stat(values: Sequence[str] = _STATISTICS) -> Parameter:
    """The statistic of a moving window.

    >>> tv.summary_stat().value_seq(2).to_list()
    ['mean', 'median']
    """
    return Parameter(
        "summary_stat",
        "Rolling Summary Statistic",
        "character",
        values=tuple(as_column(values, "values")),
    )


@verb("dials")
def signed_hash(values: Sequence[bool] = (True, False)) -> Parameter:
    """Whether hashed indicators take a sign.

    >>> tv.signed_hash().value_seq(2).to_list()
    [True, False]
    """
    return Parameter(
        "signed_hash", "Signed Hash Value", "logical", values=tuple(as_column(values, "values"))
    )


@verb("dials")
def lower_limit(range: Range = (UNKNOWN, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """The least value that a regression may predict. A grid needs a `range`.

    `range` and `trans` are as in `penalty`.

    >>> tv.lower_limit(range=(2, 10)).value_seq(3).to_list()
    [2.0, 6.0, 10.0]
    """
    return Parameter("lower_limit", "Lower Limit", "double", range, trans, inclusive=(False, False))


@verb("dials")
def upper_limit(range: Range = (UNKNOWN, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """The greatest value that a regression may predict. A grid needs a `range`.

    `range` and `trans` are as in `penalty`.

    >>> tv.upper_limit(range=(2, 10)).value_seq(3).to_list()
    [2.0, 6.0, 10.0]
    """
    return Parameter("upper_limit", "Upper Limit", "double", range, trans, inclusive=(False, False))


@verb("dials")
def cal_method_class(values: Sequence[str] = ("logistic", "isotonic", "none")) -> Parameter:
    """How probabilities are calibrated. R also lists methods that tidyval lacks.

    >>> tv.cal_method_class().value_seq(2).to_list()
    ['logistic', 'isotonic']
    """
    methods = tuple(as_column(values, "values"))
    return Parameter("cal_method_class", "Calibration Method", "character", values=methods)


@verb("dials")
def cal_method_reg(values: Sequence[str] = ("linear", "isotonic", "none")) -> Parameter:
    """How a regression is calibrated. R also lists methods that tidyval lacks.

    >>> tv.cal_method_reg().value_seq(2).to_list()
    ['linear', 'isotonic']
    """
    methods = tuple(as_column(values, "values"))
    return Parameter("cal_method_reg", "Calibration Method", "character", values=methods)


@verb("dials")
def max_tokens(range: Range = (0, 1000), trans: Transform | None = None) -> Parameter:
    """How many tokens are kept.

    `range` and `trans` are as in `penalty`.

    >>> tv.max_tokens(range=(100, 500)).value_seq(3).to_list()
    [100, 300, 500]
    """
    return Parameter("max_tokens", "# Retained Tokens", "integer", range, trans, simpler="low")


@verb("dials")
def max_times(range: Range = (1, 100_000), trans: Transform | None = None) -> Parameter:
    """How often a token may occur and be kept."""
    return Parameter("max_times", "Maximum Token Frequency", "integer", range, trans)


@verb("dials")
def min_times(range: Range = (0, 1000), trans: Transform | None = None) -> Parameter:
    """How often a token must occur to be kept."""
    return Parameter(
        "min_times", "Minimum Token Frequency", "integer", range, trans, simpler="high"
    )


@verb("dials")
def num_tokens(range: Range = (1, 3), trans: Transform | None = None) -> Parameter:
    """How many tokens an n-gram has."""
    return Parameter("num_tokens", "Number of tokens", "integer", range, trans, simpler="low")


@verb("dials")
def weight(range: Range = (-10, 0), trans: Transform | None = LOG10) -> Parameter:
    """The weight of `step_tf` in its double normalization, in powers of ten."""
    return Parameter("weight", "Weight", "double", range, trans)


_SCHEMES = ("raw count", "binary", "term frequency", "log normalization", "double normalization")


@verb("dials")
def weight_scheme(values: Sequence[str] = _SCHEMES) -> Parameter:
    """How the counts of tokens are scaled."""
    choices = tuple(as_column(values, "values"))
    return Parameter("weight_scheme", "Term Frequency Weight Method", "character", values=choices)
