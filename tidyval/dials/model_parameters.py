"""The parameters of models, with R's ranges and scales."""

from collections.abc import Sequence

from tidyval.core.intake import as_column
from tidyval.dials.finalizers import tenth_to_half_of_rows, up_to_columns, up_to_third_of_rows
from tidyval.dials.parameter import UNKNOWN, Parameter, Range
from tidyval.dials.transforms import LOG2, LOG10, Transform
from tidyval.numerics.hierarchy import LINKAGES
from tidyval.verbs.decorator import verb

_KERNELS = (
    "rectangular",
    "triangular",
    "epanechnikov",
    "biweight",
    "triweight",
    "cos",
    "inv",
    "gaussian",
    "rank",
)


@verb("dials")
def penalty(range: Range = (-10, 0), trans: Transform | None = LOG10) -> Parameter:
    """The size of a model's penalty. The range is in powers of ten.

    `range` holds the lowest and the highest value to try, on the scale of `trans`: so (-4, 0) runs
    from 0.0001 to 1. With `trans=None`, it holds the values themselves.

    >>> tv.penalty(range=(-4, 0)).value_seq(3).to_list()
    [0.0001, 0.01, 1.0]
    """
    return Parameter("penalty", "Amount of Regularization", "double", range, trans, simpler="high")


@verb("dials")
def mixture(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """The share of the penalty that is lasso; the rest is ridge.

    `range` and `trans` are as in `penalty`.

    >>> tv.mixture().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.5, 1.0]
    """
    return Parameter(
        "mixture", "Proportion of Lasso Penalty", "double", range, trans, simpler="high"
    )


@verb("dials")
def cost_complexity(range: Range = (-10, -1), trans: Transform | None = LOG10) -> Parameter:
    """What each split of a tree must gain. The range is in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.cost_complexity().value_seq(3).round_sig_figs(3).to_list()
    [1e-10, 3.16e-06, 0.1]
    """
    return Parameter(
        "cost_complexity", "Cost-Complexity Parameter", "double", range, trans, simpler="high"
    )


@verb("dials")
def tree_depth(range: Range = (1, 15), trans: Transform | None = None) -> Parameter:
    """The most splits between a tree's root and a leaf.

    `range` and `trans` are as in `penalty`.

    >>> tv.tree_depth().value_seq(3).to_list()
    [1, 8, 15]
    """
    return Parameter("tree_depth", "Tree Depth", "integer", range, trans, simpler="low")


@verb("dials")
def min_n(range: Range = (2, 40), trans: Transform | None = None) -> Parameter:
    """The fewest rows that a node needs in order to be split.

    `range` and `trans` are as in `penalty`.

    >>> tv.min_n().value_seq(3).to_list()
    [2, 21, 40]
    """
    return Parameter(
        "min_n",
        "Minimal Node Size",
        "integer",
        range,
        trans,
        finalizer=up_to_third_of_rows,
        simpler="high",
    )


@verb("dials")
def mtry(range: Range = (1, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """How many predictors each split may choose from.

    `range` and `trans` are as in `penalty`.

    >>> tv.mtry(range=(2, 10)).value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter(
        "mtry",
        "# Randomly Selected Predictors",
        "integer",
        range,
        trans,
        finalizer=up_to_columns,
        simpler="low",
    )


@verb("dials")
def mtry_prop(range: Range = (0.1, 1), trans: Transform | None = None) -> Parameter:
    """The share of the predictors that each split may choose from.

    `range` and `trans` are as in `penalty`.

    >>> tv.mtry_prop().value_seq(3).round_sig_figs(3).to_list()
    [0.1, 0.55, 1.0]
    """
    return Parameter(
        "mtry_prop",
        "Proportion Randomly Selected Predictors",
        "double",
        range,
        trans,
        simpler="low",
    )


@verb("dials")
def trees(range: Range = (1, 2000), trans: Transform | None = None) -> Parameter:
    """How many trees an ensemble has.

    `range` and `trans` are as in `penalty`.

    >>> tv.trees().value_seq(3).to_list()
    [1, 1000, 2000]
    """
    return Parameter("trees", "# Trees", "integer", range, trans, simpler="low")


@verb("dials")
def learn_rate(range: Range = (-10, -1), trans: Transform | None = LOG10) -> Parameter:
    """The step size of boosting or gradient descent. The range is in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.learn_rate().value_seq(3).round_sig_figs(3).to_list()
    [1e-10, 3.16e-06, 0.1]
    """
    return Parameter("learn_rate", "Learning Rate", "double", range, trans, simpler="low")


@verb("dials")
def loss_reduction(range: Range = (-10, 1.5), trans: Transform | None = LOG10) -> Parameter:
    """What a split must gain in boosting. The range is in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.loss_reduction().value_seq(3).round_sig_figs(3).to_list()
    [1e-10, 5.62e-05, 31.6]
    """
    return Parameter(
        "loss_reduction", "Minimum Loss Reduction", "double", range, trans, simpler="high"
    )


@verb("dials")
def sample_size(range: Range = (UNKNOWN, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """How many rows each tree of an ensemble sees.

    `range` and `trans` are as in `penalty`.

    >>> tv.sample_size(range=(2, 10)).value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter(
        "sample_size",
        "# Observations Sampled",
        "integer",
        range,
        trans,
        finalizer=tenth_to_half_of_rows,
    )


@verb("dials")
def sample_prop(range: Range = (0.1, 1), trans: Transform | None = None) -> Parameter:
    """The share of the rows that each tree of an ensemble sees.

    `range` and `trans` are as in `penalty`.

    >>> tv.sample_prop().value_seq(3).round_sig_figs(3).to_list()
    [0.1, 0.55, 1.0]
    """
    return Parameter("sample_prop", "Proportion Observations Sampled", "double", range, trans)


@verb("dials")
def stop_iter(range: Range = (3, 20), trans: Transform | None = None) -> Parameter:
    """How many rounds without improvement end the training.

    `range` and `trans` are as in `penalty`.

    >>> tv.stop_iter().value_seq(3).to_list()
    [3, 11, 20]
    """
    return Parameter(
        "stop_iter", "# Iterations Before Stopping", "integer", range, trans, simpler="low"
    )


@verb("dials")
def neighbors(range: Range = (1, 10), trans: Transform | None = None) -> Parameter:
    """How many neighbours are consulted.

    `range` and `trans` are as in `penalty`.

    >>> tv.neighbors().value_seq(3).to_list()
    [1, 5, 10]
    """
    return Parameter("neighbors", "# Nearest Neighbors", "integer", range, trans, simpler="high")


@verb("dials")
def dist_power(range: Range = (1, 2), trans: Transform | None = None) -> Parameter:
    """The power of the distance between rows: 1 is Manhattan, 2 is Euclidean.

    `range` and `trans` are as in `penalty`.

    >>> tv.dist_power().value_seq(3).round_sig_figs(3).to_list()
    [1.0, 1.5, 2.0]
    """
    return Parameter("dist_power", "Minkowski Distance Order", "double", range, trans)


@verb("dials")
def cost(range: Range = (-10, 5), trans: Transform | None = LOG2) -> Parameter:
    """What an SVM pays for a row inside its margin. The range is in powers of two.

    `range` and `trans` are as in `penalty`.

    >>> tv.cost().value_seq(3).round_sig_figs(3).to_list()
    [0.000977, 0.177, 32.0]
    """
    return Parameter("cost", "Cost", "double", range, trans, simpler="low")


@verb("dials")
def rbf_sigma(range: Range = (-10, 0), trans: Transform | None = LOG10) -> Parameter:
    """How quickly a radial kernel decays. The range is in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.rbf_sigma().value_seq(3).round_sig_figs(3).to_list()
    [1e-10, 1e-05, 1.0]
    """
    return Parameter(
        "rbf_sigma", "Radial Basis Function sigma", "double", range, trans, simpler="low"
    )


@verb("dials")
def svm_margin(range: Range = (0, 0.2), trans: Transform | None = None) -> Parameter:
    """The size of the errors that SVM regression ignores.

    `range` and `trans` are as in `penalty`.

    >>> tv.svm_margin().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.1, 0.2]
    """
    return Parameter("svm_margin", "Insensitivity Margin", "double", range, trans, simpler="high")


@verb("dials")
def degree(range: Range = (1, 3), trans: Transform | None = None) -> Parameter:
    """The degree of a polynomial, which may be fractional.

    `range` and `trans` are as in `penalty`.

    >>> tv.degree().value_seq(3).round_sig_figs(3).to_list()
    [1.0, 2.0, 3.0]
    """
    return Parameter("degree", "Polynomial Degree", "double", range, trans, simpler="low")


@verb("dials")
def degree_int(range: Range = (1, 3), trans: Transform | None = None) -> Parameter:
    """The degree of a polynomial, as a whole number.

    `range` and `trans` are as in `penalty`.

    >>> tv.degree_int().value_seq(3).to_list()
    [1, 2, 3]
    """
    return Parameter("degree_int", "Polynomial Degree", "integer", range, trans, simpler="low")


@verb("dials")
def prod_degree(range: Range = (1, 2), trans: Transform | None = None) -> Parameter:
    """The most predictors that one term multiplies.

    `range` and `trans` are as in `penalty`.

    >>> tv.prod_degree().value_seq(3).to_list()
    [1, 2]
    """
    return Parameter("prod_degree", "Degree of Interaction", "integer", range, trans, simpler="low")


@verb("dials")
def scale_factor(range: Range = (-10, -1), trans: Transform | None = LOG10) -> Parameter:
    """The scale of a polynomial kernel. The range is in powers of ten.

    `range` and `trans` are as in `penalty`.

    >>> tv.scale_factor().value_seq(3).round_sig_figs(3).to_list()
    [1e-10, 3.16e-06, 0.1]
    """
    return Parameter("scale_factor", "Scale Factor", "double", range, trans, simpler="low")


@verb("dials")
def hidden_units(range: Range = (1, 10), trans: Transform | None = None) -> Parameter:
    """The width of a network's hidden layer.

    `range` and `trans` are as in `penalty`.

    >>> tv.hidden_units().value_seq(3).to_list()
    [1, 5, 10]
    """
    return Parameter("hidden_units", "# Hidden Units", "integer", range, trans, simpler="low")


@verb("dials")
def epochs(range: Range = (10, 1000), trans: Transform | None = None) -> Parameter:
    """How many passes the training makes.

    `range` and `trans` are as in `penalty`.

    >>> tv.epochs().value_seq(3).to_list()
    [10, 505, 1000]
    """
    return Parameter("epochs", "# Epochs", "integer", range, trans, simpler="low")


@verb("dials")
def batch_size(range: Range = (2, 7), trans: Transform | None = LOG2) -> Parameter:
    """How many rows each gradient step uses. The range is in powers of two.

    `range` and `trans` are as in `penalty`.

    >>> tv.batch_size().value_seq(3).round_sig_figs(3).to_list()
    [4, 22, 128]
    """
    return Parameter("batch_size", "Batch Size", "integer", range, trans)


@verb("dials")
def Laplace(range: Range = (0, 3), trans: Transform | None = None) -> Parameter:
    """The count that naive Bayes adds to every level.

    `range` and `trans` are as in `penalty`.

    >>> tv.Laplace().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 1.5, 3.0]
    """
    return Parameter("Laplace", "Laplace Correction", "double", range, trans, simpler="high")


@verb("dials")
def smoothness(range: Range = (0.5, 1.5), trans: Transform | None = None) -> Parameter:
    """The factor on the bandwidth of naive Bayes's densities.

    `range` and `trans` are as in `penalty`.

    >>> tv.smoothness().value_seq(3).round_sig_figs(3).to_list()
    [0.5, 1.0, 1.5]
    """
    return Parameter("smoothness", "Kernel Smoothness", "double", range, trans, simpler="high")


@verb("discrim")
def frac_common_cov(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """How far each class's covariance is shrunk towards the pooled one.

    `range` and `trans` are as in `penalty`.

    >>> tv.frac_common_cov().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.5, 1.0]
    """
    return Parameter(
        "frac_common_cov",
        "Fraction of the Common Covariance Matrix",
        "double",
        range,
        trans,
        simpler="high",
    )


@verb("discrim")
def frac_identity(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """How far each covariance is shrunk towards the identity.

    `range` and `trans` are as in `penalty`.

    >>> tv.frac_identity().value_seq(3).round_sig_figs(3).to_list()
    [0.0, 0.5, 1.0]
    """
    return Parameter(
        "frac_identity", "Fraction of the Identity Matrix", "double", range, trans, simpler="high"
    )


@verb("dials")
def num_terms(range: Range = (1, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """How many terms a model keeps.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_terms(range=(2, 10)).value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter(
        "num_terms",
        "# Model Terms",
        "integer",
        range,
        trans,
        finalizer=up_to_columns,
        simpler="low",
    )


@verb("dials")
def regularization_factor(range: Range = (0, 1), trans: Transform | None = None) -> Parameter:
    """The factor on the gain of a split that brings in a new predictor.

    `range` and `trans` are as in `penalty`.

    >>> tv.regularization_factor().value_seq(3).round_sig_figs(3).to_list()
    [2.22e-16, 0.5, 1.0]
    """
    return Parameter(
        "regularization_factor",
        "Gain Penalization",
        "double",
        range,
        trans,
        inclusive=(False, True),
        simpler="low",
    )


@verb("dials")
def weight_func(values: Sequence[str] = _KERNELS) -> Parameter:
    """How a neighbour's distance becomes its weight.

    >>> tv.weight_func().value_seq(2).to_list()
    ['rectangular', 'triangular']
    """
    return Parameter(
        "weight_func",
        "Distance Weighting Function",
        "character",
        values=tuple(as_column(values, "values")),
    )


@verb("dials")
def num_clusters(range: Range = (1, 10), trans: Transform | None = None) -> Parameter:
    """How many clusters there are.

    `range` and `trans` are as in `penalty`.

    >>> tv.num_clusters().value_seq(3).to_list()
    [1, 5, 10]
    """
    return Parameter("num_clusters", "# Clusters", "integer", range, trans, simpler="low")


@verb("tidyclust")
def cut_height(range: Range = (0, UNKNOWN), trans: Transform | None = None) -> Parameter:
    """The height at which a tree of clusters is cut.

    `range` and `trans` are as in `penalty`.

    >>> tv.cut_height(range=(2, 10)).value_seq(3).to_list()
    [2, 6, 10]
    """
    return Parameter("cut_height", "Cut Height", "integer", range, trans, simpler="high")


@verb("tidyclust")
def linkage_method(values: Sequence[str] = LINKAGES) -> Parameter:
    """How the distance between two clusters is measured.

    >>> tv.linkage_method().value_seq(2).to_list()
    ['ward.D', 'ward.D2']
    """
    choices = tuple(as_column(values, "values"))
    return Parameter("linkage_method", "Linkage Method", "character", values=choices)


_DISTRIBUTIONS = ("weibull", "exponential", "gaussian", "logistic", "lognormal", "loglogistic")


@verb("dials")
def surv_dist(values: Sequence[str] = _DISTRIBUTIONS) -> Parameter:
    """The distribution of a parametric survival model."""
    choices = tuple(as_column(values, "values"))
    return Parameter("surv_dist", "Distribution", "character", values=choices)
