"""R's modelling packages, in their own spelling, on tidyval's engines."""

from tidyval.classic.bayes import NaiveBayes, naiveBayes
from tidyval.classic.clusters import Dist, Hclust, Kmeans, as_dist, cutree, dist, hclust, kmeans
from tidyval.classic.components import MSEP, R2, RMSEP, Mvr, explvar, pcr, plsr
from tidyval.classic.curves import Roc, auc, ci_auc, coords, roc
from tidyval.classic.discriminant import Discriminant, lda, qda
from tidyval.classic.elastic_net import CvGlmnet, Glmnet, cv_glmnet, glmnet
from tidyval.classic.generics import coef, fitted
from tidyval.classic.inference import HypothesisTest, chisq_test, cor_test, t_test
from tidyval.classic.influence import (
    cooks_distance,
    dfbetas,
    dffits,
    rstandard,
    rstudent,
    vcov,
    vif,
)
from tidyval.classic.neighbors import knn, knn_cv
from tidyval.classic.networks import Multinom, Nnet, multinom, nnet
from tidyval.classic.principal import Prcomp, prcomp
from tidyval.classic.resampling import Boot, boot, boot_ci, cv_glm
from tidyval.classic.stepwise import step, stepAIC
from tidyval.classic.subsets import Regsubsets, regsubsets
from tidyval.classic.support_vectors import Ksvm, Svm, ksvm, svm
from tidyval.classic.tuning import Tuned, tune, tune_control
from tidyval.classic.variance import Aov, TukeyHSD, aov
from tidyval.plots.generic import autoplot as plot
from tidyval.verbs.generics import predict, summary

__all__ = [
    "MSEP",
    "R2",
    "RMSEP",
    "Aov",
    "Boot",
    "CvGlmnet",
    "Discriminant",
    "Dist",
    "Glmnet",
    "Hclust",
    "HypothesisTest",
    "Kmeans",
    "Ksvm",
    "Multinom",
    "Mvr",
    "NaiveBayes",
    "Nnet",
    "Prcomp",
    "Regsubsets",
    "Roc",
    "Svm",
    "TukeyHSD",
    "Tuned",
    "aov",
    "as_dist",
    "auc",
    "boot",
    "boot_ci",
    "chisq_test",
    "ci_auc",
    "coef",
    "cooks_distance",
    "coords",
    "cor_test",
    "cutree",
    "cv_glm",
    "cv_glmnet",
    "dfbetas",
    "dffits",
    "dist",
    "explvar",
    "fitted",
    "glmnet",
    "hclust",
    "kmeans",
    "knn",
    "knn_cv",
    "ksvm",
    "lda",
    "multinom",
    "naiveBayes",
    "nnet",
    "pcr",
    "plot",
    "plsr",
    "prcomp",
    "predict",
    "qda",
    "regsubsets",
    "roc",
    "rstandard",
    "rstudent",
    "step",
    "stepAIC",
    "summary",
    "svm",
    "t_test",
    "tune",
    "tune_control",
    "vcov",
    "vif",
]
