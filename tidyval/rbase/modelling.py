"""Small companions of tidymodels that scripts call."""

from typing import Any

import polars as pl

from tidyval.core.errors import MissingPackageError
from tidyval.core.factors import as_factor, levels_of
from tidyval.datasets.load import data, from_rdatasets
from tidyval.rbase.values import vector
from tidyval.recipes import Recipe
from tidyval.rsample.split import Split
from tidyval.verbs import generics

__all__ = ["add_predictions", "make_ames", "prepper"]

_GRADES = {"Ex": "Excellent", "Gd": "Good", "TA": "Typical", "Fa": "Fair", "Po": "Poor"}
# Each graded column that modeldata leaves out, the column after it, and its level for "none".
_GRADED = {
    "Exter_Qual": ("Exter_Cond", None),
    "Bsmt_Qual": ("Bsmt_Cond", "No_Basement"),
    "Kitchen_Qual": ("TotRms_AbvGrd", None),
    "Fireplace_Qu": ("Garage_Type", "No_Fireplace"),
    "Garage_Qual": ("Garage_Cond", "No_Garage"),
}


def make_ames() -> pl.DataFrame:
    """AmesHousing's table: `ames` and seven columns on quality. Needs `tidyval[data]`."""
    found = from_rdatasets("ames", "openintro")
    if found is None:
        raise MissingPackageError("make_ames() needs `pip install 'tidyval[data]'`.")
    raw, ames = found[0].rename(lambda name: name.replace(".", "_")), data("ames")
    scale = dict(enumerate(levels_of(ames["Overall_Cond"].dtype), 1))
    added = {
        "Overall_Cond": raw["Overall_Qual"].replace_strict(
            scale, return_dtype=ames["Overall_Cond"].dtype
        ),
        "Gr_Liv_Area": raw["Low_Qual_Fin_SF"],
    }
    for name, (following, none) in _GRADED.items():
        grades = raw[name].replace_strict(_GRADES, default=none)
        added[following] = as_factor(grades).alias(name)
    return pl.DataFrame([each for c in ames for each in (added.get(c.name), c) if each is not None])


def prepper(split_obj: Split, recipe: Recipe, *, retain: bool = True) -> Recipe:
    """The recipe, prepared on a split's analysis rows."""
    return recipe.prep(split_obj.analysis(), retain=retain)


def add_predictions(data: pl.DataFrame, model: Any, var: str = "pred") -> pl.DataFrame:
    """modelr's frame with a model's predictions as a column."""
    return data.with_columns(vector(generics.predict(model, data)).alias(var))
