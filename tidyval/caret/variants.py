"""Further methods of `train`, most of them variants of those in `methods`."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret import engines, grids, linear_engines, variant_engines
from tidyval.caret.grids import Request, crossed
from tidyval.caret.methods import METHODS, Method, Setting, of_engine, svm_model, tree_settings
from tidyval.caret.more_methods import MORE_METHODS
from tidyval.classic.support_vectors import Libsvm
from tidyval.core.arguments import check_flag
from tidyval.parsnip import models
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.engines.rpart import RpartFit
from tidyval.parsnip.spec import ModelSpec, set_args, set_engine
from tidyval.random.draws import runif

_DEEPEST = 30


def _depths(request: Request) -> pl.DataFrame:
    pilot = request.fit(models.decision_tree("classification" if request.classes else "regression"))
    assert isinstance(pilot, RpartFit)
    splits = pilot.tree.path()[1]
    depths = splits[(splits > 0) & (splits <= _DEEPEST)]
    return pl.DataFrame(
        {"maxdepth": request.drawn(depths) if request.random else depths[: request.size]}
    )


def _shallow_tree(values: Arguments, setting: Setting) -> ModelSpec:
    spec = set_engine(models.decision_tree(setting.mode), variant_engines.ShallowRpart())
    return set_args(spec, xval=0, **tree_settings(setting) | {"tree_depth": values["maxdepth"]})


def _plain_tree(values: Arguments, setting: Setting) -> ModelSpec:
    return set_args(models.decision_tree(setting.mode), xval=10, **tree_settings(setting))


def _elastic_nets(request: Request) -> pl.DataFrame:
    penalties = grids.ridge(request)["lambda"]
    if request.random:
        return pl.DataFrame({"lambda": penalties, "fraction": runif(request.size)})
    return crossed(**{"lambda": penalties}, fraction=np.linspace(0.05, 1, request.size))


def _costs(request: Request) -> pl.Series:
    size = request.size
    return pl.Series(2 ** runif(size, -5, 10) if request.random else np.exp2(np.arange(size) - 2.0))


def _polynomials(request: Request) -> pl.DataFrame:
    size = request.size
    if request.random:
        degrees, scales = request.drawn([1, 2, 3]), 10 ** runif(size, -5, np.log10(2))
        return pl.DataFrame({"degree": degrees, "scale": scales, "C": _costs(request)})
    degrees = range(1, min(size, 3) + 1)
    return crossed(
        degree=degrees, scale=[10.0 ** (at - 3) for at in range(size)], C=_costs(request)
    )


def _polynomial_svm(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.svm_poly(
        setting.mode, cost=values["C"], degree=values["degree"], scale_factor=values["scale"]
    )
    return svm_model(spec, variant_engines.PolynomialSvm(), setting)


def _radial_by_cost(values: Arguments, setting: Setting) -> ModelSpec:
    return svm_model(models.svm_rbf(setting.mode, cost=values["C"]), engines.RadialSvm(), setting)


def _libsvm(values: Arguments, setting: Setting) -> ModelSpec:
    spec = svm_model(models.svm_linear(setting.mode, cost=values["cost"]), Libsvm(), setting)
    return set_args(spec, kernel="linear")


def _naive_bayes(values: Arguments, setting: Setting) -> ModelSpec:
    smooth = check_flag(values["usekernel"], "usekernel")
    adjust = values["adjust"] if smooth else 1
    spec = models.naive_Bayes(smoothness=adjust, Laplace=values["laplace"])
    return set_engine(spec, "naivebayes", usekernel=smooth)


def _spans(request: Request) -> pl.DataFrame:
    if request.random:
        return pl.DataFrame({"span": runif(request.size), "degree": request.drawn([1, 2])})
    return pl.DataFrame({"span": [0.5], "degree": [1]})


def _criteria(request: Request) -> pl.DataFrame:
    size = request.size
    return pl.DataFrame(
        {"mincriterion": runif(size) if request.random else np.linspace(0.99, 0.01, size)}
    )


def _depths_and_criteria(request: Request) -> pl.DataFrame:
    if request.random:
        return pl.DataFrame({"maxdepth": request.drawn(range(1, 16))}).hstack(_criteria(request))
    depths = range(1, request.size + 1)
    return crossed(maxdepth=depths, mincriterion=_criteria(request).to_series())


def _conditional_tree(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.decision_tree(setting.mode, "partykit", tree_depth=values.get("maxdepth"))
    return set_args(spec, mincriterion=values["mincriterion"], splitstat="maximum")


def _mars_by_gcv(values: Arguments, setting: Setting) -> ModelSpec:
    return models.mars(setting.mode, prod_degree=values["degree"])


_RPART, _SVM, _ADDITIVE = METHODS["rpart"], METHODS["svmLinear"], METHODS["gam"]
_UNTUNED: dict[str, Any] = {"parameters": METHODS["glm"].parameters, "grid": METHODS["glm"].grid}
_CRITERION = {"mincriterion": "1 - P-Value Threshold"}
_VARIANTS = {
    "ctree": Method(
        "Conditional Inference Tree", _RPART.type[::-1], _CRITERION, _criteria, _conditional_tree,
        ("-mincriterion",), has_importance=False,
    ),
    "ctree2": Method(
        "Conditional Inference Tree", _RPART.type, {"maxdepth": "Max Tree Depth", **_CRITERION},
        _depths_and_criteria, _conditional_tree, ("maxdepth",),
        has_importance=False,
    ),
    "enet": Method(
        "Elasticnet", ("Regression",),
        {"fraction": "Fraction of Full Solution", "lambda": "Weight Decay"}, _elastic_nets,
        of_engine(linear_engines.LarsLasso), ("fraction", "-lambda"),
        submodel=("fraction", "fraction"), has_importance=False,
    ),
    "gamLoess": Method(
        "Generalized Additive Model using LOESS", _ADDITIVE.type,
        {"span": "Span", "degree": "Degree"}, _spans, of_engine(variant_engines.AdditiveTerms),
        ("-span", "degree"),
    ),
    "gcvEarth": replace(
        METHODS["earth"], label="Multivariate Adaptive Regression Splines",
        parameters={"degree": "Product Degree"}, grid=grids.fixed(degree=1), model=_mars_by_gcv,
        simplest=(), submodel=None,
    ),
    "kernelpls": replace(METHODS["pls"]),
    "lmStepAIC": replace(
        METHODS["glmStepAIC"], label="Linear Regression with Stepwise Selection",
        type=("Regression",), options={"k": "k"},
    ),
    "naive_bayes": replace(
        METHODS["nb"],
        parameters={"laplace": "Laplace Correction", "usekernel": "Distribution Type",
                    "adjust": "Bandwidth Adjustment"},
        grid=grids.fixed(usekernel=[True, False], laplace=0.0, adjust=1.0), model=_naive_bayes,
        has_importance=False,
    ),
    "rlm": Method(
        "Robust Linear Model", ("Regression",), {"intercept": "intercept", "psi": "psi"},
        lambda request: crossed(intercept=[True, False], psi=variant_engines.robust_functions()),
        of_engine(variant_engines.RobustLm),
    ),
    "rpart1SE": replace(_RPART, **_UNTUNED, model=_plain_tree, simplest=(), submodel=None),
    "rpart2": replace(
        _RPART, parameters={"maxdepth": "Max Tree Depth"}, grid=_depths, model=_shallow_tree,
        simplest=(), submodel=("maxdepth", "tree_depth"),
    ),
    "svmLinear2": replace(
        _SVM, parameters={"cost": "Cost"}, grid=lambda request: _costs(request).to_frame("cost"),
        model=_libsvm, options={"scale": "scaled"}, has_importance=False,
    ),
    "svmPoly": replace(
        _SVM, label="Support Vector Machines with Polynomial Kernel",
        parameters={"degree": "Polynomial Degree", "scale": "Scale", "C": "Cost"},
        grid=_polynomials, model=_polynomial_svm, simplest=("degree", "C", "scale"),
        has_importance=False,
    ),
    "svmRadialCost": replace(
        _SVM, label=METHODS["svmRadial"].label, grid=lambda request: _costs(request).to_frame("C"),
        model=_radial_by_cost, has_importance=False,
    ),
    "svmRadialSigma": replace(METHODS["svmRadial"], grid=grids.radial_sigmas, has_importance=False),
}  # fmt: skip

for _name, _method in sorted(
    (METHODS | _VARIANTS | MORE_METHODS).items(), key=lambda item: item[0].lower()
):
    METHODS.pop(_name, None)
    METHODS[_name] = _method
