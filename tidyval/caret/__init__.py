"""R's caret, in its own spelling, on tidyval's steps, engines, metrics and executor."""

# The plots attach `autoplot` to caret's classes, and cannot load before those do.
import tidyval.plots.caret  # noqa: F401
from tidyval.caret import variants  # noqa: F401 (it adds to the methods of `train`)
from tidyval.caret.box_cox import BoxCoxTrans
from tidyval.caret.class_tables import multiClassSummary
from tidyval.caret.comparison import Resamples, diff, modelCor, resamples
from tidyval.caret.confusion import (
    ConfusionMatrix,
    F_meas,
    confusionMatrix,
    precision,
    recall,
    sensitivity,
    specificity,
)
from tidyval.caret.control import TrainControl, trainControl
from tidyval.caret.dummies import dummyVars
from tidyval.caret.elimination import Rfe, lmFuncs, rfe, rfeControl, rfFuncs
from tidyval.caret.filters import findCorrelation, findLinearCombos, nearZeroVar
from tidyval.caret.importance import filterVarImp, predictors, varImp
from tidyval.caret.methods import getModelInfo, modelLookup
from tidyval.caret.neighbors import knn3, knnreg
from tidyval.caret.preprocessing import PreProcess, preProcess
from tidyval.caret.result import Train, getTrainPerf
from tidyval.caret.sampling import downSample, upSample
from tidyval.caret.selection import best, oneSE, tolerance
from tidyval.caret.simulation import twoClassSim
from tidyval.caret.splitting import (
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    createTimeSlices,
    groupKFold,
)
from tidyval.caret.summaries import (
    MAE,
    R2,
    RMSE,
    defaultSummary,
    mnLogLoss,
    postResample,
    prSummary,
    twoClassSummary,
)
from tidyval.caret.thresholds import thresholder
from tidyval.caret.training import train
from tidyval.plots.generic import autoplot as plot
from tidyval.verbs.generics import predict, summary
from tidyval.verbs.signatures import shorten_signatures

__all__ = [
    "MAE",
    "R2",
    "RMSE",
    "BoxCoxTrans",
    "ConfusionMatrix",
    "F_meas",
    "PreProcess",
    "Resamples",
    "Rfe",
    "Train",
    "TrainControl",
    "best",
    "confusionMatrix",
    "createDataPartition",
    "createFolds",
    "createMultiFolds",
    "createResample",
    "createTimeSlices",
    "defaultSummary",
    "diff",
    "downSample",
    "dummyVars",
    "filterVarImp",
    "findCorrelation",
    "findLinearCombos",
    "getModelInfo",
    "getTrainPerf",
    "groupKFold",
    "knn3",
    "knnreg",
    "lmFuncs",
    "mnLogLoss",
    "modelCor",
    "modelLookup",
    "multiClassSummary",
    "nearZeroVar",
    "oneSE",
    "plot",
    "postResample",
    "prSummary",
    "preProcess",
    "precision",
    "predict",
    "predictors",
    "recall",
    "resamples",
    "rfFuncs",
    "rfe",
    "rfeControl",
    "sensitivity",
    "specificity",
    "summary",
    "thresholder",
    "tolerance",
    "train",
    "trainControl",
    "twoClassSim",
    "twoClassSummary",
    "upSample",
    "varImp",
]

shorten_signatures(globals().values())
