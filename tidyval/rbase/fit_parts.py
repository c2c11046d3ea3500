"""The parts that R's models have, and that tidyval's hold in another form or compute."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret import ConfusionMatrix, PreProcess, Rfe, Train
from tidyval.caret.held_out_table import ResampledConfusion
from tidyval.classic import Ksvm, Multinom, NaiveBayes, Nnet, Prcomp, RandomForest, as_classic
from tidyval.classic.neural import Neuralnet
from tidyval.classic.subsets import SubsetsSummary
from tidyval.classic.voting_trees import Votes, VotingTrees
from tidyval.classic.weighted_neighbors import WeightedNeighbors
from tidyval.core.errors import ArgumentError
from tidyval.core.row_data import required
from tidyval.parsnip.engines.kernlab import SvmFit
from tidyval.parsnip.engines.linear_tables import deviance_residuals
from tidyval.parsnip.engines.svm import Machine
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.values import Named, labelled, labels_of, simplest
from tidyval.yardstick import ConfMat

Parts = dict[str, Callable[[Any], Any]]

GLANCED = {"aic": "AIC"} | {
    name: name for name in ("deviance", "null.deviance", "df.residual", "df.null")
}
_OF_A_FIT: Parts = {
    name: lambda x, column=column: x.fit.glance()[column].item()  # type: ignore[misc]
    for name, column in GLANCED.items()
}
_OF_VOTES: Parts = {"votes": lambda x: x.votes.to_numpy(), "prob": lambda x: x.prob.to_numpy()}


def matrix_of(table: pl.DataFrame, prefix: str = "") -> Any:
    """A frame whose first column names the rows, as a matrix."""
    rows = [prefix + name for name in table.to_series()]
    return labelled(table[:, 1:].to_numpy(), rows, table.columns[1:])


def _numbers(table: pl.DataFrame) -> Any:
    return labelled(table.to_numpy(), [], table.columns)


def _counts(x: ConfMat) -> Any:
    from tidyval.rbase.tables import cross_table

    is_whole = (x.table % 1 == 0).all()
    return cross_table(x.table.astype(np.int64) if is_whole else x.table, [x.levels] * 2, x.dnn)


def _by_class(x: ConfusionMatrix) -> Any:
    return Named(x.byClass) if x.positive else matrix_of(x.byClass, "Class: ")


def _coefficient_table(x: LinearSummary) -> Any:
    test, table = "t" if x.fit.family.estimates_dispersion else "z", x.coefficients
    headings = ["term", "Estimate", "Std. Error", f"{test} value", f"Pr(>|{test}|)"]
    return matrix_of(
        table.drop_nulls("estimate").rename(dict(zip(table.columns, headings, strict=True)))
    )


def _f_statistic(x: LinearSummary) -> Named:
    names = {"value": "statistic", "numdf": "df", "dendf": "df.residual"}
    return Named({name: x.statistics[key] for name, key in names.items()})


def _model_frame(x: LinearModel) -> pl.DataFrame:
    table = x.augment()
    return table[:, : table.columns.index(".fitted")]


def _loadings(x: PreProcess) -> Any:
    if x.rotation is None:
        return None
    return labelled(
        x.rotation, x.method["pca"], [f"PC{at + 1}" for at in range(x.rotation.shape[1])]
    )


def _starred(x: SubsetsSummary) -> Any:
    """A star for each column that a model has."""
    chosen = x.which.drop("(Intercept)")
    return labelled(np.where(chosen.to_numpy(), "*", " "), [], chosen.columns)


def _machines(x: Ksvm) -> list[Machine]:
    """kernlab lists each machine's support vectors in the order of their rows."""
    fit = x.model.fit
    assert isinstance(fit, SvmFit)
    orders = (np.argsort(each.support) for each in fit.machines)
    return [
        m._replace(support=m.support[at], vectors=m.vectors[at], coefficients=m.coefficients[at])
        for m, at in zip(fit.machines, orders, strict=True)
    ]


def _of_machines(part: Callable[[Ksvm, Machine], Any]) -> Callable[[Ksvm], Any]:
    """A list with an item for each pair of classes, or a regression's one item."""

    def listed(x: Ksvm) -> Any:
        items = [part(x, machine) for machine in _machines(x)]
        return items if x.levels else items[0]

    return listed


def _support_vectors(x: Ksvm, machine: Machine) -> Any:
    names = list(required(x.rows).names)
    return labelled(machine.vectors, [], names if len(names) == machine.vectors.shape[1] else [])


def _supporting_rows(x: Ksvm) -> pl.Series:
    return pl.Series(np.unique(np.concatenate([m.support for m in _machines(x)])) + 1)


PARTS: dict[type, Parts] = {
    Ksvm: {
        "xmatrix": _of_machines(_support_vectors),
        "coef": _of_machines(lambda _, machine: pl.Series(machine.coefficients)),
        "alphaindex": _of_machines(lambda _, machine: pl.Series(machine.support + 1)),
        "b": lambda x: simplest(pl.Series([-machine.intercept for machine in _machines(x)])),
        "SVindex": _supporting_rows,
        "nSV": lambda x: len(_supporting_rows(x)),
        "fitted": lambda x: x.predict(),
    },
    LinearModel: _OF_A_FIT
    | {
        "coefficients": lambda x: Named(x.coef()),
        "fitted.values": lambda x: x.fitted(),
        "residuals": lambda x: x.residuals("working"),
        "linear.predictors": lambda x: x.predict(type="link"),
        "y": lambda x: pl.Series(x.fit.y),
        "rank": lambda x: x.fit.rank,
        "model": _model_frame,
    },
    LinearSummary: _OF_A_FIT
    | {
        "coefficients": _coefficient_table,
        "residuals": lambda x: pl.Series(deviance_residuals(x.fit)),
        "fstatistic": _f_statistic,
        "df": lambda x: pl.Series([x.fit.rank, x.fit.df_residual, len(x.fit.terms)]),
    },
    ModelFit: {"fit": as_classic},
    Train: {"finalModel": as_classic},
    Rfe: {"optsize": lambda x: x.bestSubset},
    PreProcess: {
        "rotation": _loadings,
        "bc": lambda x: {name: {"lambda": power} for name, power in x.powers("BoxCox").items()},
    },
    ConfMat: {"table": _counts},
    ResampledConfusion: {"table": lambda x: _counts(x.counts)},
    ConfusionMatrix: {
        "positive": lambda x: x.positive,
        "table": lambda x: _counts(x.counts),
        "overall": lambda x: Named(x.overall),
        "byClass": _by_class,
    },
    RandomForest: {
        "importance": lambda x: matrix_of(x.importance(scale=False)),
        "votes": lambda x: _numbers(x.predict(type="prob")),
        "classes": lambda x: pl.Series(x.levels),
        "type": lambda x: "classification" if x.levels else "regression",
    },
    NaiveBayes: {"tables": lambda x: {name: matrix_of(each) for name, each in x.tables.items()}},
    Multinom: {"fitted.values": lambda x: _as_matrix(x.predict(type="probs"))},
    Nnet: {"fitted.values": lambda x: _as_matrix(x.predict())},
    Prcomp: {"x": lambda x: _numbers(x.x)},
    WeightedNeighbors: {"prob": lambda x: None if x.prob is None else _numbers(x.prob)},
    Neuralnet: {"weights": lambda x: x.weights, "net.result": lambda x: x.net_result},
    SubsetsSummary: {"outmat": _starred},
    Votes: _OF_VOTES,
    VotingTrees: _OF_VOTES,
}


def _as_matrix(made: pl.Series | pl.DataFrame) -> Any:
    return _numbers(made) if isinstance(made, pl.DataFrame) else made.to_numpy()[:, None]


def parts_of(cls: type | None) -> Parts:
    return next((PARTS[base] for base in getattr(cls, "__mro__", ()) if base in PARTS), {})


def with_component_part(x: Prcomp, key: str, value: Any) -> Prcomp:
    """Principal components with other loadings or scores, as when their signs are turned."""
    if key == "rotation":
        return replace(x, projection=replace(x.projection, loadings=np.asarray(value)))
    if key != "x":
        raise ArgumentError("Only `rotation` and `x` of principal components can be replaced.")
    return replace(x, x=pl.DataFrame(np.asarray(value), labels_of(value)[1] or x.x.columns))
