"""Reading the pickles of tidyval 0.1.0, whose classes have since moved or changed their fields.

A pickle of the present version passes through unchanged.
"""

import pickle
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engines.forest_fit import RandomForestFit, RangerFit
from tidyval.postprocess.columns import Layout
from tidyval.storage.calls import restored_call
from tidyval.storage.released_forests import forest_fit, released_rules
from tidyval.tuning.execute import Batch
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.record import Call

Fields = dict[str, Any]

# Of two that fit a module, the earlier counts.
_MODULES = {
    "core.random": "random",
    "core.syntax": "rlang.syntax",
    "core.formula": "rlang.formula",
    "core.expressions": "rlang.expressions",
    "core.contrasts": "rlang.formula.contrasts",
    "core.cart": "numerics.cart",
    "core.verbs": "verbs.decorator",
    "caret.problem": "caret.train_input",
    "assess.giveaways": "assess.single_column_fit",
    "recipes.supervision": "recipes.step_outcome",
    **{
        f"core.{name}": f"numerics.{name}"
        for name in ("bases", "least_squares", "neighbors", "log_odds")
    },
    **{
        f"core.{name}": f"verbs.{name}"
        for name in ("record", "generics", "extractors", "placeholders", "selectors")
    },
}
# By the module that a class is in now.
_CLASSES = {
    "caret.train_input:Problem": "TrainInput",
    "numerics.cart.layout:Columns": "RankedColumns",
    "numerics.cart.layout:Target": "TreeOutcome",
    "parsnip.engines.glmnet.path:_Columns": "Standardised",
    "parsnip.engines.glmnet.problem:Problem": "ElasticNet",
    "parsnip.engines.naive_bayes:Table": "LevelChances",
    "recipes.projections:Search": "IcaSettings",
    "recipes.steps.balance:Target": "ClassSize",
    "recipes.steps.target:Table": "LevelEncoding",
    "verbs.selectors:Columns": "Selectable",
}
# Classes that left a module which is still there.
_HOMES = dict.fromkeys(
    ("caret.engines:VotingBag", "caret.engines:VotingBagFit"), "classic.bootstrap_trees"
)


def moved(module: str, name: str) -> tuple[str, str]:
    """Where a class or a function of the release is now."""
    inner = module.removeprefix("tidyval.")
    for old, new in _MODULES.items():
        if inner == old or inner.startswith(old + "."):
            inner = new + inner.removeprefix(old)
            break
    inner = _HOMES.get(f"{inner}:{name}", inner)
    return f"tidyval.{inner}", _CLASSES.get(f"{inner}:{name}", name)


def _outcome(old: Fields) -> Outcome:
    """Outcomes and targets had `levels`, which were None for numbers."""
    if old["levels"] is None:
        return NumericOutcome(old["name"], old.get("values", np.empty(0)))
    values = old.get("values", np.empty(0, np.int64))
    return ClassOutcome(
        old["name"], values, old["levels"], old["ordered"], seen=old.get("seen", ())
    )


def _predictors(old: Fields) -> Predictors:
    return Predictors(old.pop("values"), **old)


def _call(old: Fields) -> Call:
    """A call named only its verb's module."""
    module, name = old.pop("module"), old["name"]
    if not module.startswith("tidyval."):
        return restored_call(None, old)
    module = moved(module, name)[0]
    verb = getattr(import_module(module), name, None)
    if verb not in VERBS:
        verb = next((each for each in VERBS if each.__name__ == name), None)
    return restored_call(None if verb is None else VERBS[verb].package, old)


def _layout(*old: Any) -> Layout:
    if isinstance(old[0], Outcome):
        return Layout(*old)
    estimate, probabilities, levels, ordered = old
    return Layout(
        _outcome({"name": "", "levels": levels, "ordered": ordered}), estimate, probabilities
    )


def _estimator(kind: type, old: Fields) -> Any:
    """The values of its parameters had a public name."""
    made: Any = object.__new__(kind)
    if "values" in old:
        old["_values"] = old.pop("values")
    vars(made).update(old)
    return made


def _from_fields(kind: type, convert: Callable[[Fields], Any]) -> type:
    """A stand-in, whose objects become the `kind` that `convert` makes of their fields."""

    def become(self: Any, fields: Fields) -> None:
        # Other parts of the pickle already refer to this object, so it changes in place.
        made = convert(dict(fields))
        vars(self).update(vars(made))
        object.__setattr__(self, "__class__", type(made))

    # An object can change its class only for one with the same layout in memory.
    base = next(each for each in reversed(kind.__mro__) if "__dict__" in vars(each)).__base__
    stand_in: Any = type("StandIn", (base or object,), {"__setstate__": become})
    stand_in.__abstractmethods__ = frozenset()
    return cast(type, stand_in)


def _forest(kind: type) -> type:
    """The present version's fits are in the same place."""

    def convert(old: Fields) -> Any:
        made: Any = forest_fit(old) if "rules" in old else object.__new__(kind)
        vars(made).update({k: v for k, v in old.items() if "rules" not in old or k[0] == "_"})
        return made

    return _from_fields(kind, convert)


def _from_values(convert: Callable[..., Any]) -> type:
    """A stand-in for a named tuple."""
    return type("StandIn", (), {"__new__": lambda _, *values: convert(*values)})


_RESHAPED = {
    "core.arrays:Outcome": _from_fields(Outcome, _outcome),
    "core.arrays:Predictions": _from_fields(Predictions, lambda old: Predictions(**old)),
    "core.arrays:Predictors": _from_fields(Predictors, _predictors),
    "core.cart.forest:Forest": SimpleNamespace,
    "core.cart.forest:Member": _from_values(lambda *old: old),
    "core.cart.forest:Sampling": _from_values(lambda *old: old),
    "core.cart.layout:Rules": _from_values(released_rules),
    "core.record:Call": _from_fields(Call, _call),
    "parsnip.engines.forest_fit:RandomForestFit": _forest(RandomForestFit),
    "parsnip.engines.forest_fit:RangerFit": _forest(RangerFit),
    "parsnip.training:Target": _from_fields(Outcome, _outcome),
    "postprocess.columns:Layout": _from_values(_layout),
    "tuning.execute:Batch": _from_values(
        lambda *old: Batch(*old) if old else object.__new__(Batch)
    ),
}


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if not module.startswith("tidyval."):
            return super().find_class(module, name)
        if module == "tidyval.workflows.estimators":
            kind = super().find_class(module, name)
            return _from_fields(kind, partial(_estimator, kind))
        reshaped = _RESHAPED.get(f"{module.removeprefix('tidyval.')}:{name}")
        return reshaped or super().find_class(*moved(module, name))
