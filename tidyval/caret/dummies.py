"""`dummyVars`: a formula's model matrix, with a column for every level."""

from dataclasses import replace

import polars as pl

from tidyval.caret.inputs import new_rows
from tidyval.core.arguments import check_flag, check_string
from tidyval.core.frames import check_distinct
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.rlang.formula import Design, parse_formula
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import DummyVarsVerbs


@frozen
class DummyVars(DummyVarsVerbs):
    """What `dummyVars` learned."""

    formula: str
    design: Design
    fullRank: bool

    def __repr__(self) -> str:
        encoding = "A full rank" if self.fullRank else "A less than full rank"
        return (
            f"Dummy Variable Object\n\nFormula: {self.formula}\n"
            f"{len(self.design.predictor_columns)} variables in {len(self.design.names)} columns\n"
            f"{encoding} encoding is used"
        )


@verb("caret", formulas="formula")
def dummyVars(
    formula: str,
    data: Data,
    sep: str | None = ".",
    levelsOnly: bool = False,
    fullRank: bool = False,
) -> DummyVars:
    """Learn a column for each level of each factor, or with `fullRank` for all but the first.

    As in R, `sep` and `levelsOnly` rename the columns of factors, and not those of plain strings.

    `formula` picks the columns of `data`. Apply the result with `predict`.

    >>> iris = tv.data("iris")
    >>> tv.caret.dummyVars("~ Species", iris).predict(iris).columns
    ['Species.setosa', 'Species.versicolor', 'Species.virginica']
    """
    frame, parsed = as_frame(data), parse_formula(formula)
    design = parsed.learn(frame, "traditional" if check_flag(fullRank, "fullRank") else "one_hot")
    joint, bare = (
        "" if sep is None else check_string(sep, "sep"),
        check_flag(levelsOnly, "levelsOnly"),
    )
    names, schema = list(design.names), frame.schema
    for at, term in enumerate(design.assign):
        label = design.terms[term]
        dtype, level = schema.get(label), names[at].removeprefix(label)
        if isinstance(dtype, pl.Enum) and level in dtype.categories:
            names[at] = level if bare else label + joint + level
    check_distinct(names, "The result of dummyVars()")
    return DummyVars(parsed.text, replace(design, names=tuple(names)), fullRank)


@verb("caret")
def predict(object: DummyVars, newdata: Data) -> pl.DataFrame:
    """The columns for these rows, without the outcome. A missing value stays missing."""
    return new_rows(object.design, newdata)
