"""The confusion matrix of a model's held-out predictions, over all its resamples."""

from dataclasses import replace

from tidyval.caret.result import Train, resampling_title
from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.verbs.record import Recorded
from tidyval.yardstick.confusion import ConfMat

_ENTRIES = {
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
    "none": "un-normalized aggregated counts",
}


@frozen
class ResampledConfusion(Recorded):
    """What `confusionMatrix` gives for a result of `train`."""

    counts: ConfMat
    norm: str
    resampling: str

    @property
    def table(self) -> Floats:
        return self.counts.table

    def __repr__(self) -> str:
        rounded = replace(self.counts, table=self.table.round(1))
        return (
            f"{self.resampling} Confusion Matrix\n\n(entries are {_ENTRIES[self.norm]})\n\n"
            f"{rounded!r}\n\n Accuracy (average) : {self.table.trace() / self.table.sum():.4f}"
        )


def resampled_confusion(fit: Train, norm: object) -> ResampledConfusion:
    norm = check_choice(norm, "norm", _ENTRIES)
    if fit.held_out_counts is None or fit.levels is None:
        raise ArgumentError("confusionMatrix() of a model needs classes, and resampling.")
    counts, resamples = fit.held_out_counts, len(fit.control.index or ())
    scale = {"overall": counts.sum() / 100, "average": resamples, "none": 1}[norm]
    table = ConfMat(counts / scale, fit.levels, ("Prediction", "Reference"))
    return ResampledConfusion(table, norm, resampling_title(fit.control))
