"""The interactions of a formula, without its main effects."""

import polars as pl

from tidyval.core.formula.design import Block, Design
from tidyval.core.formula.formula import Formula
from tidyval.core.formula.layout import lay_out
from tidyval.core.formula.terms import Expander, Terms, expand_terms
from tidyval.core.formula.variables import learn_reader
from tidyval.core.frames import columns_of


def learn_interactions(formula: Formula, frame: pl.DataFrame, expander: Expander) -> Design:
    """As in recipes, each interaction is coded as if it stood alone with its main effects."""
    terms = expand_terms(formula.right, expander)
    crossed = [term for term in terms.terms if len(term) > 1]
    columns = columns_of(frame)
    used = sorted({at for term in crossed for at in term})
    readers = {at: learn_reader(terms.variables[at], columns) for at in used}
    blocks: list[Block] = []
    names: list[str] = []
    for term in crossed:
        alone = Terms(terms.variables, (*((at,) for at in term), term))
        design = lay_out(
            alone, {at: readers[at] for at in term}, frame.height, "traditional", False
        )
        blocks.append(design.blocks[-1])
        names += design.names[-blocks[-1].width :]
    return Design(tuple(blocks), tuple(names), False, {}, frozenset())
