"""The parameters of MARS, of additive models and of lightgbm."""

from collections.abc import Sequence

from tidyval.core.intake import as_column
from tidyval.dials.parameter import Parameter, Range
from tidyval.dials.transforms import Transform
from tidyval.verbs.decorator import verb

_PRUNE_METHODS = ("backward", "none", "exhaustive", "forward", "seqrep", "cv")


@verb("dials")
def max_num_terms(range: Range = (20, 200), trans: Transform | None = None) -> Parameter:
    """How many terms the forward pass of MARS may add: earth's `nk`.

    `range` and `trans` are as in `penalty`.

    >>> tv.max_num_terms().value_seq(3).to_list()
    [20, 110, 200]
    """
    label = "Maximum Number of Terms"
    return Parameter("max_num_terms", label, "integer", range, trans, simpler="low")


@verb("dials")
def prune_method(values: Sequence[str] = _PRUNE_METHODS) -> Parameter:
    """How MARS drops terms. Of R's six `values`, "seqrep" and "cv" need `backend="r"`.

    >>> tv.prune_method().value_seq(2).to_list()
    ['backward', 'none']
    """
    methods = tuple(as_column(values, "values"))
    return Parameter("prune_method", "Pruning Method", "character", values=methods)


@verb("dials")
def select_features(values: Sequence[bool] = (True, False)) -> Parameter:
    """Whether a smooth term may shrink to nothing. `values` are those to try.

    >>> tv.select_features().value_seq(2).to_list()
    [True, False]
    """
    flags = tuple(as_column(values, "values"))
    return Parameter("select_features", "Select Features?", "logical", values=flags)


@verb("dials")
def adjust_deg_free(range: Range = (0.25, 4), trans: Transform | None = None) -> Parameter:
    """The factor on the cost of an additive model's degrees of freedom.

    `range` and `trans` are as in `penalty`.

    >>> tv.adjust_deg_free().value_seq(3).to_list()
    [0.25, 2.125, 4.0]
    """
    label = "Smoothness Adjustment"
    return Parameter("adjust_deg_free", label, "double", range, trans, simpler="high")


@verb("dials")
def num_leaves(range: Range = (5, 100), trans: Transform | None = None) -> Parameter:
    """The most leaves of one of lightgbm's trees.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_leaves().value_seq(2).to_list()
    [5, 100]
    """
    return Parameter("num_leaves", "Number of Leaves", "integer", range, trans, simpler="low")
