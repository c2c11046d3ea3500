"""Model specifications, and the engines that fit them."""

from tidyval.parsnip import engines as engines
from tidyval.parsnip.engine import Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.rpart import pruning_path
from tidyval.parsnip.families import Gamma, binomial, gaussian, poisson, quasibinomial, quasipoisson
from tidyval.parsnip.fitting import add_rowindex, balanced_weights, fit_xy
from tidyval.parsnip.from_sklearn import sklearn_model
from tidyval.parsnip.models import (
    bag_mars,
    bag_tree,
    boost_tree,
    decision_tree,
    discrim_linear,
    discrim_quad,
    discrim_regularized,
    gen_additive_mod,
    linear_reg,
    logistic_reg,
    mars,
    mlp,
    multinom_reg,
    naive_Bayes,
    nearest_neighbor,
    null_model,
    poisson_reg,
    proportional_hazards,
    rand_forest,
    survival_reg,
    svm_linear,
    svm_poly,
    svm_rbf,
)
from tidyval.parsnip.prediction import multi_predict
from tidyval.parsnip.spec import ModelSpec, set_args, set_engine, set_mode, show_engines, translate
from tidyval.parsnip.stats import LinearModel, glm, lm
from tidyval.parsnip.stats_reading import coef, confint, fitted, hatvalues, residuals
from tidyval.parsnip.stats_tables import AIC, BIC, anova
from tidyval.parsnip.surv import Surv
from tidyval.parsnip.training import ModelFit

__all__ = [
    "AIC",
    "BIC",
    "Encoding",
    "Engine",
    "EngineFit",
    "Gamma",
    "LinearModel",
    "ModelFit",
    "ModelSpec",
    "Surv",
    "Takes",
    "Task",
    "add_rowindex",
    "anova",
    "bag_mars",
    "bag_tree",
    "balanced_weights",
    "binomial",
    "boost_tree",
    "coef",
    "confint",
    "decision_tree",
    "discrim_linear",
    "discrim_quad",
    "discrim_regularized",
    "fit_xy",
    "fitted",
    "gaussian",
    "gen_additive_mod",
    "glm",
    "hatvalues",
    "linear_reg",
    "lm",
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
    "proportional_hazards",
    "pruning_path",
    "quasibinomial",
    "quasipoisson",
    "rand_forest",
    "residuals",
    "set_args",
    "set_engine",
    "set_mode",
    "show_engines",
    "sklearn_model",
    "survival_reg",
    "svm_linear",
    "svm_poly",
    "svm_rbf",
    "translate",
]
