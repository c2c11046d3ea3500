"""Model specifications, and the engines that fit them."""

from tidyval.parsnip import engines as engines
from tidyval.parsnip.engines.rpart import pruning_path
from tidyval.parsnip.families import Gamma, binomial, gaussian, poisson, quasibinomial, quasipoisson
from tidyval.parsnip.fitting import add_rowindex, fit_xy
from tidyval.parsnip.models import (
    bag_tree,
    boost_tree,
    decision_tree,
    discrim_linear,
    discrim_quad,
    discrim_regularized,
    linear_reg,
    logistic_reg,
    mars,
    mlp,
    multinom_reg,
    naive_Bayes,
    nearest_neighbor,
    null_model,
    poisson_reg,
    rand_forest,
    svm_linear,
    svm_poly,
    svm_rbf,
)
from tidyval.parsnip.prediction import multi_predict
from tidyval.parsnip.spec import ModelSpec, set_args, set_engine, set_mode, show_engines, translate
from tidyval.parsnip.training import ModelFit

__all__ = [
    "Gamma",
    "ModelFit",
    "ModelSpec",
    "add_rowindex",
    "bag_tree",
    "binomial",
    "boost_tree",
    "decision_tree",
    "discrim_linear",
    "discrim_quad",
    "discrim_regularized",
    "fit_xy",
    "gaussian",
    "linear_reg",
    "logistic_reg",
    "mars",
    "mlp",
    "multi_predict",
    "multinom_reg",
    "naive_Bayes",
    "nearest_neighbor",
    "null_model",
    "poisson",
    "poisson_reg",
    "pruning_path",
    "quasibinomial",
    "quasipoisson",
    "rand_forest",
    "set_args",
    "set_engine",
    "set_mode",
    "show_engines",
    "svm_linear",
    "svm_poly",
    "svm_rbf",
    "translate",
]
