"""R's modelling packages, in their own spelling, on tidyval's engines."""

import tidyval.plots.forests  # noqa: F401 (it attaches `autoplot` to a forest)
from tidyval.classic import elastic_net_results  # noqa: F401 (its verbs become methods)
from tidyval.classic.additive import Gam, gam
from tidyval.classic.additive_tables import GamSummary
from tidyval.classic.adopting import as_classic
from tidyval.classic.bayes import NaiveBayes, naiveBayes
from tidyval.classic.boosting import Gbm, gbm, gbm_perf
from tidyval.classic.bootstrap_trees import IpredBag, ipred_bagging
from tidyval.classic.c5 import C5, C5_0, C5_0Control, C5imp
from tidyval.classic.clusters import Dist, Hclust, Kmeans, as_dist, cutree, dist, hclust, kmeans
from tidyval.classic.components import MSEP, R2, RMSEP, Mvr, explvar, pcr, plsr
from tidyval.classic.conditional import ctree, ctree_control
from tidyval.classic.count_tests import binom_test, fisher_test, poisson_test, prop_test
from tidyval.classic.curves import Roc, auc, ci_auc, coords, roc
from tidyval.classic.cutoffs import Performance, Prediction, performance, prediction
from tidyval.classic.density_bayes import klaR_NaiveBayes, naive_bayes
from tidyval.classic.discriminant import Discriminant, lda, qda
from tidyval.classic.elastic_net import CvGlmnet, Glmnet, cv_glmnet, glmnet
from tidyval.classic.forest_tools import na_roughfix, tuneRF
from tidyval.classic.forests import RandomForest, Ranger, importance, randomForest, ranger
from tidyval.classic.generics import anova, coef, fitted, prune
from tidyval.classic.gradient_boosting import xgb_cv, xgb_DMatrix, xgb_importance, xgb_train
from tidyval.classic.inference import HypothesisTest, chisq_test, cor_test, t_test
from tidyval.classic.influence import (
    cooks_distance,
    dfbetas,
    dffits,
    hatvalues,
    rstandard,
    rstudent,
    sigma,
    vcov,
    vif,
)
from tidyval.classic.kernel_widths import sigest
from tidyval.classic.local import Loess, loess
from tidyval.classic.mars import Earth, earth, evimp
from tidyval.classic.measures import logLik
from tidyval.classic.medoids import Pam, pam, silhouette
from tidyval.classic.neighbors import knn, knn_cv
from tidyval.classic.networks import Multinom, Nnet, multinom, nnet
from tidyval.classic.neural import neuralnet
from tidyval.classic.nonlinear import Nls, nls, nls_control
from tidyval.classic.ordinal import Polr, polr
from tidyval.classic.partitioning import Rpart, printcp, rpart, rpart_control
from tidyval.classic.penalised_smooths import mgcv_gam
from tidyval.classic.principal import Prcomp, prcomp
from tidyval.classic.rebalancing import ovun_sample
from tidyval.classic.resampling import Boot, boot, boot_ci, cv_glm
from tidyval.classic.sample_tests import (
    bartlett_test,
    kruskal_test,
    ks_test,
    shapiro_test,
    var_test,
    wilcox_test,
)
from tidyval.classic.scaling import Princomp, cmdscale, loadings, princomp
from tidyval.classic.simulation import mvrnorm
from tidyval.classic.splines import SmoothSpline, smooth_spline
from tidyval.classic.stepwise import step, stepAIC
from tidyval.classic.subsets import Regsubsets, regsubsets
from tidyval.classic.support_vectors import Ksvm, Svm, ksvm, svm
from tidyval.classic.tree_pruning import cv_tree, prune_misclass, prune_tree
from tidyval.classic.trees import Tree, tree, tree_control
from tidyval.classic.tuning import Tuned, tune, tune_control
from tidyval.classic.variance import Aov, TukeyHSD, aov
from tidyval.classic.voting_trees import bagging, boosting
from tidyval.classic.weighted_neighbors import kknn
from tidyval.plots.classic import biplot, plotcp, validationplot, varImpPlot
from tidyval.plots.classic_effects import plot_Gam
from tidyval.plots.generic import autoplot as plot
from tidyval.verbs.generics import predict, summary

__all__ = [
    "C5",
    "C5_0",
    "MSEP",
    "R2",
    "RMSEP",
    "Aov",
    "Boot",
    "C5_0Control",
    "C5imp",
    "CvGlmnet",
    "Discriminant",
    "Dist",
    "Earth",
    "Gam",
    "GamSummary",
    "Gbm",
    "Glmnet",
    "Hclust",
    "HypothesisTest",
    "IpredBag",
    "Kmeans",
    "Ksvm",
    "Loess",
    "Multinom",
    "Mvr",
    "NaiveBayes",
    "Nls",
    "Nnet",
    "Pam",
    "Performance",
    "Polr",
    "Prcomp",
    "Prediction",
    "Princomp",
    "RandomForest",
    "Ranger",
    "Regsubsets",
    "Roc",
    "Rpart",
    "SmoothSpline",
    "Svm",
    "Tree",
    "TukeyHSD",
    "Tuned",
    "anova",
    "aov",
    "as_classic",
    "as_dist",
    "auc",
    "bagging",
    "bartlett_test",
    "binom_test",
    "biplot",
    "boosting",
    "boot",
    "boot_ci",
    "chisq_test",
    "ci_auc",
    "cmdscale",
    "coef",
    "cooks_distance",
    "coords",
    "cor_test",
    "ctree",
    "ctree_control",
    "cutree",
    "cv_glm",
    "cv_glmnet",
    "cv_tree",
    "dfbetas",
    "dffits",
    "dist",
    "earth",
    "evimp",
    "explvar",
    "fisher_test",
    "fitted",
    "gam",
    "gbm",
    "gbm_perf",
    "glmnet",
    "hatvalues",
    "hclust",
    "importance",
    "ipred_bagging",
    "kknn",
    "klaR_NaiveBayes",
    "kmeans",
    "knn",
    "knn_cv",
    "kruskal_test",
    "ks_test",
    "ksvm",
    "lda",
    "loadings",
    "loess",
    "logLik",
    "mgcv_gam",
    "multinom",
    "mvrnorm",
    "na_roughfix",
    "naiveBayes",
    "naive_bayes",
    "neuralnet",
    "nls",
    "nls_control",
    "nnet",
    "ovun_sample",
    "pam",
    "pcr",
    "performance",
    "plot",
    "plot_Gam",
    "plotcp",
    "plsr",
    "poisson_test",
    "polr",
    "prcomp",
    "predict",
    "prediction",
    "princomp",
    "printcp",
    "prop_test",
    "prune",
    "prune_misclass",
    "prune_tree",
    "qda",
    "randomForest",
    "ranger",
    "regsubsets",
    "roc",
    "rpart",
    "rpart_control",
    "rstandard",
    "rstudent",
    "shapiro_test",
    "sigest",
    "sigma",
    "silhouette",
    "smooth_spline",
    "step",
    "stepAIC",
    "summary",
    "svm",
    "t_test",
    "tree",
    "tree_control",
    "tune",
    "tuneRF",
    "tune_control",
    "validationplot",
    "varImpPlot",
    "var_test",
    "vcov",
    "vif",
    "wilcox_test",
    "xgb_DMatrix",
    "xgb_cv",
    "xgb_importance",
    "xgb_train",
]
