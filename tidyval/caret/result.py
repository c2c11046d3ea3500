"""What `train` returns, and its predictions."""

from functools import cached_property
from hashlib import sha256
from textwrap import fill
from typing import Any, Literal

import numpy as np
import polars as pl

from tidyval.caret.control import TrainControl
from tidyval.caret.inputs import NA_ACTIONS, NaAction, new_rows
from tidyval.caret.methods import Method, method_named
from tidyval.caret.preprocessing import PreProcess
from tidyval.caret.train_input import TrainInput
from tidyval.classic.adopting import as_classic
from tidyval.classic.outputs import predictions_of
from tidyval.classic.text import format_column
from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, collect_warnings
from tidyval.core.frames import to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.printing import table_lines
from tidyval.core.row_data import required
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import to_outcome
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.stats import LinearModel, extract_fit_engine
from tidyval.parsnip.training import ModelFit
from tidyval.recipes.statistics import incomplete_rows
from tidyval.tuning.execute import Scale
from tidyval.verbs.decorator import verb
from tidyval.verbs.generics import dispatch
from tidyval.verbs.methods import TrainVerbs
from tidyval.workflows.bundle import Workflow

_WIDTH = 80
_SIZES_SHOWN = 6
_SAMPLING = {"down": "down-sampling", "up": "up-sampling", "smote": "SMOTE"}


@frozen
class Train(TrainVerbs):
    """A tuned and fitted model.

    `results` has each candidate's mean scores, `bestTune` the chosen one, `resample` its scores in
    each resample, and `pred` any saved held-out predictions. `workflow` is the final fit.
    `original_resample` is `resample` on the outcome's original scale, if that was changed.
    """

    row_data = ("problem.data", "pred", "control.index", "control.indexOut")
    row_summaries = ("levels", "rows", "scales", "resamples_digest", "_printout")

    method: str
    metric: str
    maximize: bool
    perfNames: tuple[str, ...]
    results: pl.DataFrame
    bestTune: pl.DataFrame
    resample: pl.DataFrame | None
    pred: pl.DataFrame | None
    control: TrainControl
    preProcess: PreProcess | None
    workflow: Workflow
    problem: TrainInput
    original_resample: pl.DataFrame | None = None
    held_out_counts: Ints | None = None

    @property
    def finalModel(self) -> EngineFit | LinearModel:
        """The engine's own fit, on the preprocessed predictors."""
        return extract_fit_engine(self.workflow.fitted.model)

    @property
    def coefnames(self) -> list[str]:
        """The predictors, with a formula's factors as dummy columns."""
        return self.problem.predictors

    def extract_fit_parsnip(self) -> ModelFit:
        """The final model, on the preprocessed predictors."""
        return self.workflow.fitted.model

    @property
    def modelInfo(self) -> Method:
        return method_named(self.method)

    @cached_property
    def rows(self) -> int:
        return self.problem.data.height

    @cached_property
    def scales(self) -> tuple[Scale, Scale]:
        """Of the outcome that the model learned, and of that with its transformations undone."""
        mold, problem = self.workflow.fitted.mold, self.problem
        with collect_warnings():
            learned = mold.truth(mold.processed(problem.data)) if problem.is_recipe else problem.y
        assert learned is not None
        scale = to_outcome(learned).scale
        if self.original_resample is None:
            return scale, scale
        values = to_floats(problem.y)
        undone = values if problem.design is None else problem.design.to_original_scale(values)
        return scale, NumericOutcome("", undone).scale

    @cached_property
    def resamples_digest(self) -> str:
        """Equal for models that were resampled on the same rows."""
        digest = sha256()
        for side in (self.control.index, self.control.indexOut):
            for rows in (side or {}).values():
                digest.update(np.append(np.sort(rows), -1).astype("<i8").tobytes())
        return digest.hexdigest()

    @cached_property
    def levels(self) -> tuple[str, ...] | None:
        return self.problem.levels

    @property
    def modelType(self) -> str:
        return "Regression" if self.levels is None else "Classification"

    @property
    def trainingData(self) -> pl.DataFrame:
        """The rows that were resampled. A formula's factors are dummy columns here."""
        return required(self.problem.data)

    @property
    def parity(self) -> str:
        """How near to R's the numbers are: the loosest among the engine and the steps."""
        steps = [step.parity for step in self.problem.recipe.steps]
        found = [self.workflow.model.implementation().parity, *steps]
        return next((p for p in found if p != "equal"), "equal")

    def __repr__(self) -> str:
        return self._printout

    @cached_property
    def _printout(self) -> str:
        design, control = self.problem.design, self.control
        width = len(self.problem.predictors if design is None else design.predictor_columns)
        counts = {"samples": self.problem.data.height, "predictor" + "s" * (width != 1): width}
        if self.levels is not None:
            counts[f"classes: {', '.join(map(repr, self.levels))}"] = len(self.levels)
        digits = len(str(max(counts.values())))
        lines = [self.modelInfo.label, "", *(f"{n:{digits}} {what}" for what, n in counts.items())]
        lines += [
            "",
            fill(self._preprocessing(), _WIDTH),
            f"Resampling: {resampling_title(control)}",
        ]
        if control.index:
            names = list(control.index)
            sizes = [str(len(control.index[name])) for name in names[:_SIZES_SHOWN]]
            sizes += ["..."] * (len(names) >= _SIZES_SHOWN)
            lines.append(f"Summary of sample sizes: {', '.join(sizes)}")
        if control.sampling is not None:
            lines += [f"Additional sampling using {_SAMPLING[control.sampling]}", ""]
        return "\n".join(lines + (self._findings() if self.results.height else []))

    def _preprocessing(self) -> str:
        if self.problem.is_recipe:
            return f"Recipe steps: {', '.join(step.name for step in self.problem.recipe.steps)}"
        if self.preProcess is None:
            return "No pre-processing"
        counts = [f"{title} ({n})" for title, n in self.preProcess.counts().items() if n]
        return f"Pre-processing: {', '.join(counts) or 'None'}"

    def _findings(self) -> list[str]:
        results, is_tuned = self.results, self.results.height > 1
        parameters = [c for c in results if c.name in self.bestTune and c.name != "parameter"]
        varied = [column for column in parameters if column.n_unique() > 1]
        if varied:
            results = results.sort([column.name for column in varied])
        shown = map(results.get_column, [*(column.name for column in varied), *self.perfNames])
        table = [[""] * (results.height + 1), *([c.name, *format_column(c)] for c in shown)]
        notes = [
            f"Tuning parameter '{column.name}' was held constant at a value of "
            + format_column(column)[0]
            for column in parameters
            if column.n_unique() == 1
        ]
        if is_tuned:
            *others, last = [f"{c.name} = {format_column(c)[0]}" for c in self.bestTune]
            values = f"values used for the model were {', '.join(others)} and"
            notes += [
                f"{self.metric} was used to select the optimal model using {self._rule()}.",
                f"The final {values if others else 'value used for the model was'} {last}.",
            ]
        title = f"Resampling results{' across tuning parameters' * is_tuned}:"
        body = table_lines(table, left=len(table), gap=2)
        return [title, "", *body, *[""] * bool(notes), *(fill(note, _WIDTH) for note in notes)]

    def _rule(self) -> str:
        rule = self.control.selectionFunction
        if callable(rule):
            return "a custom selection rule"
        extreme = f"the {'largest' if self.maximize else 'smallest'} value"
        return {"oneSE": "the one SE rule", "tolerance": "a tolerance rule"}.get(rule, extreme)


def resampling_title(control: TrainControl) -> str:
    count, window = len(control.index or ()), "a" if control.fixedWindow else "no"
    return {
        "none": "None",
        "oob": "Out of Bag Resampling",
        "cv": f"Cross-Validated ({count} fold)",
        "repeatedcv": f"Cross-Validated ({control.number} fold, repeated {control.repeats} times)",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "LGOCV": f"Repeated Train/Test Splits Estimated ({count} reps, {100 * control.p:.3g}%)",
        "timeslice": "Rolling Forecasting Origin Resampling "
        f"({control.horizon} held-out with {window} fixed window)",
    }.get(control.method, f"Bootstrapped ({count} reps)")


@verb("caret")
def predict(
    object: Train,
    newdata: Data | Vector | None = None,
    type: Literal["raw", "prob"] = "raw",
    na_action: NaAction = "na.pass",
) -> Any:
    """A series of classes or numbers, or with `type="prob"` a frame with a column for each class.

    There is one prediction for each row, and it is missing if the model cannot take the row. R
    drops incomplete rows by default; `na_action="na.omit"` does that here.
    """
    check_choice(type, "type", ("raw", "prob"))
    problem, final = object.problem, object.workflow.fitted
    rows = object.trainingData if newdata is None else new_rows(problem.design, newdata)
    if check_choice(na_action, "na_action", NA_ACTIONS) != "na.pass":
        gaps = incomplete_rows(rows, (name for name in problem.predictors if name in rows))
        if na_action == "na.fail" and gaps.any():
            raise DataError(f"{gaps.sum()} rows of `newdata` have missing values. Use 'na.pass'.")
        rows = rows.filter(~gaps)
    elif problem.design is not None and np.any(rows.null_count().row(0) if rows.width else ()):
        note_correction("a prediction for every row")
    return predictions_of(final.model, final.mold.predictors(rows), type == "prob")


@verb("caret")
def summary(object: Train) -> Any:
    """The summary of the final model; or that model itself, if it has no summary."""
    model = as_classic(object)
    return dispatch("summary", model) if hasattr(model, "summary") else model


@verb("stats", replay="never")
def fitted(object: Train) -> pl.Series:
    """The predictions of the training rows. For "glm", they are the second class's chances."""
    model = object.finalModel
    made: pl.Series = model.fitted() if isinstance(model, LinearModel) else predict(object)
    return made


@verb("stats", aliases="resid", replay="never")
def residuals(object: Train) -> pl.Series:
    """The outcome less its prediction in each training row. For "glm", the deviance residuals."""
    if isinstance(model := object.finalModel, LinearModel):
        return model.residuals()
    if object.levels is not None:
        raise ArgumentError("Classes have no residuals. See confusionMatrix().")
    return (object.problem.y - fitted(object)).alias("residuals")


@verb("caret")
def getTrainPerf(x: Train) -> pl.DataFrame:
    """The chosen candidate's mean scores, in one row.

    >>> from tidyval import caret
    >>> cars = tv.data("mtcars")
    >>> tv.set_seed(1)
    >>> control = caret.trainControl("cv", number=4)
    >>> line = caret.train("mpg ~ wt + hp", data=cars, method="lm", trControl=control)
    >>> caret.getTrainPerf(line)["TrainRMSE"].round(2).item()
    2.76
    """
    if x.results.is_empty():
        raise ArgumentError("This model was not resampled. Use another trainControl(method=).")
    row = x.results.join(x.bestTune, on=x.bestTune.columns)
    scores = (row.get_column(name).alias(f"Train{name}") for name in x.perfNames)
    return pl.DataFrame([*scores, pl.Series("method", [x.method])])
