"""The tailor object: adjustments to a model's predictions, in order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import MISSING_CODE, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frozen import frozen
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.postprocess.calibrator import Calibrator, learn_calibrator, likeliest
from tidyval.postprocess.columns import Layout
from tidyval.postprocess.custom import mutated
from tidyval.verbs.methods import TailorVerbs
from tidyval.verbs.placeholders import Tunable, Tune, chosen, marked

# What each adjustment reads, what it writes, and how it prints.
_KINDS = {
    "probability_calibration": ("probability", "probability_class", "Re-calibrate probabilities"),
    "probability_threshold": ("probability", "class", "Adjust probability threshold"),
    "equivocal_zone": ("probability", "class", "Add equivocal zone"),
    "numeric_calibration": ("numeric", "numeric", "Re-calibrate numeric predictions"),
    "numeric_range": ("numeric", "numeric", "Constrain numeric predictions"),
    "predictions_custom": ("everything", "everything", "Adjust predictions using custom code"),
}
_RANGES = {"threshold": (1e-10, 1 - 1e-10), "value": (0, 0.5)}
# A grid over dials' threshold() includes both ends, which R takes from a grid though not by hand.
_TUNED_RANGES = {**_RANGES, "threshold": (0, 1)}


class Evidence(NamedTuple):
    """One candidate's predictions for rows that it did not train on."""

    truth: Outcome
    predictions: Predictions
    weights: Floats | None


@frozen
class Adjustment:
    name: str
    arguments: Mapping[str, Any]
    calibrator: Calibrator | None = None

    @property
    def input(self) -> str:
        return _KINDS[self.name][0]

    @property
    def output(self) -> str:
        return _KINDS[self.name][1]

    @property
    def requires_fit(self) -> bool:
        return self.name.endswith("calibration")

    @property
    def is_custom(self) -> bool:
        return self.name == "predictions_custom"

    @property
    def usual_method(self) -> str:
        return "linear" if self.input == "numeric" else "logistic"

    def checked(self, ranges: Mapping[str, tuple[float, float]] = _RANGES) -> "Adjustment":
        given = {k: v for k, v in self.arguments.items() if not isinstance(v, Tune)}
        for name, value in () if self.is_custom else given.items():
            if name == "method":
                check_choice(value, name, (self.usual_method, "isotonic", "none", None))
            elif name == "smooth":
                check_flag(value, name)
            else:
                check_number(value, name, *ranges.get(name, (-np.inf, np.inf)))
        if self.name == "numeric_range" and len(given) == 2:
            check_number(given["upper_limit"], "upper_limit", given["lower_limit"])
        return self

    def trained_on(self, truth: Outcome, made: Predictions, weights: Floats | None) -> "Adjustment":
        method = self.arguments["method"] or self.usual_method
        if method == "none":
            return self
        values = made["numeric"] if isinstance(truth, NumericOutcome) else made["probabilities"]
        assert values is not None
        smooth = self.arguments.get("smooth", True)
        return replace(self, calibrator=learn_calibrator(method, truth, values[0], weights, smooth))

    def __repr__(self) -> str:
        shown = ", ".join(f"{k} = {v}" for k, v in self.arguments.items() if v is not None)
        return _KINDS[self.name][2] + f" ({shown})" * bool(shown)


@frozen
class Tailor(TailorVerbs):
    """A postprocessor. Once it is trained, `layout` says which columns it adjusts."""

    adjustments: tuple[Adjustment, ...] = ()
    layout: Layout | None = None

    @property
    def requires_fit(self) -> bool:
        return any(each.requires_fit for each in self.adjustments)

    @property
    def inputs(self) -> set[str]:
        return {each.input for each in self.adjustments}

    @property
    def sets_classes(self) -> bool:
        """Whether the class may be another than the most probable."""
        return any(each.output == "class" for each in self.adjustments)

    def adding(self, name: str, **arguments: Any) -> "Tailor":
        new, order = Adjustment(name, arguments).checked(), list(_KINDS)
        for old in () if new.is_custom else (a for a in self.adjustments if not a.is_custom):
            if old.input != new.input:
                raise ArgumentError(
                    f"adjust_{name}() and adjust_{old.name}() are for different kinds of model. "
                    "Use a tailor for each."
                )
            if old.name == name:
                raise ArgumentError(f"The tailor already has adjust_{name}(). Use it once.")
            if order.index(old.name) > order.index(name):
                raise ArgumentError(f"adjust_{name}() must come before adjust_{old.name}().")
        return Tailor((*(replace(each, calibrator=None) for each in self.adjustments), new))

    def tunables(self) -> list[Tunable]:
        return [
            Tunable(id, name, "tailor", each.name, each.name)
            for each in self.adjustments
            for name, id in marked(each.arguments).items()
        ]

    def with_values(self, values: Mapping[str, Any]) -> "Tailor":
        """Put values, by id, in the place of `tune()`. The result is not trained."""
        filled = (
            Adjustment(each.name, {**each.arguments, **chosen(each.arguments, values)})
            for each in self.adjustments
        )
        return Tailor(tuple(each.checked(_TUNED_RANGES) for each in filled))

    def check_layout(self, layout: Layout) -> None:
        """Refuse predictions that the adjustments cannot work on."""
        for each in self.adjustments:
            if each.input == "numeric" and not isinstance(layout.target, NumericOutcome):
                raise ArgumentError(f"adjust_{each.name}() is for a regression, not for classes.")
            if each.input == "probability" and not layout.probabilities:
                raise ArgumentError(
                    f"adjust_{each.name}() needs class `probabilities`, and there are none."
                )
            if each.output == "class" and len(layout.probabilities) != 2:
                raise ArgumentError(
                    f"adjust_{each.name}() needs two classes, not {listing(layout.target.levels)}."
                )

    def trained_on(
        self,
        layout: Layout,
        held_out: Evidence | None,
        cache: dict[str, Adjustment] | None = None,
    ) -> "Tailor":
        """Learn from one candidate's predictions, which only a calibration needs.

        Tailors that are trained on the same predictions share calibrations through `cache`.
        """
        self.check_layout(layout)
        cache = {} if cache is None else cache
        done: list[Adjustment] = []
        for each in self.adjustments:
            key = repr(each) if each.requires_fit else ""
            if key and key not in cache:
                assert held_out is not None
                truth, made, weights = held_out
                made = Tailor(tuple(done), layout).adjusted(made)
                cache[key] = each.trained_on(truth, made, weights)
            done.append(cache.get(key, each))
        return Tailor(tuple(done), layout)

    def adjusted(self, made: Predictions) -> Predictions:
        """One candidate's predictions, after all the adjustments."""
        assert self.layout is not None
        for each in self.adjustments:
            if each.is_custom:
                frame = pl.DataFrame(self.layout.written(made))
                made = self.layout.read(mutated(frame, each.arguments, may_add=False))
            else:
                made = self.after(each, made)
        return made

    def after(self, adjustment: Adjustment, made: Predictions) -> Predictions:
        """The effect of one adjustment that is not custom."""
        calibrator, arguments = adjustment.calibrator, adjustment.arguments
        if adjustment.requires_fit and calibrator is None:
            return made
        if "numeric" in made:
            if calibrator is not None:
                return Predictions(numeric=calibrator(made["numeric"][0])[None])
            limits = arguments["lower_limit"], arguments["upper_limit"]
            return Predictions(numeric=made["numeric"].clip(*limits))
        assert "probabilities" in made
        if calibrator is None:
            classes = self.classes(
                made["probabilities"], self.layout.target.event if self.layout else 0
            )
            return Predictions(classes=classes, probabilities=made["probabilities"])
        probabilities = calibrator(made["probabilities"][0])[None]
        return Predictions(classes=likeliest(probabilities), probabilities=probabilities)

    def classes(self, probabilities: Floats, event: int) -> Ints:
        """The classes that the threshold and the equivocal zone give, for this event."""
        if event:
            note_correction("the threshold of booleans is that of True")
        rules = [each.arguments for each in self.adjustments if each.output == "class"]
        rule = {"threshold": 0.5} | {name: value for r in rules for name, value in r.items()}
        chance, cut = probabilities[..., event], rule["threshold"]
        unknown = np.isnan(chance)
        if "value" in rule:
            unknown |= (chance >= cut - rule["value"]) & (chance <= cut + rule["value"])
        return np.where(unknown, MISSING_CODE, (chance < cut) != event)

    def __repr__(self) -> str:
        count, trained = len(self.adjustments), " [trained]" * (self.layout is not None)
        title = f"A postprocessor with {count} adjustment{'s' * (count != 1)}{trained}"
        return "\n".join([title, *(f"• {each}" for each in self.adjustments)])
