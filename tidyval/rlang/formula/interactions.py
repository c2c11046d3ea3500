"""The interactions of a formula, without its main effects."""

import polars as pl

from tidyval.rlang.formula.design import Block, Design
from tidyval.rlang.formula.formula import Formula
from tidyval.rlang.formula.layout import lay_out
from tidyval.rlang.formula.terms import Expander, Terms, expand_terms
from tidyval.rlang.formula.variables import FrameColumns, learn_reader


def learn_interactions(formula: Formula, frame: pl.DataFrame, expander: Expander) -> Design:
    """As in recipes, each interaction is coded as if it stood alone with its main effects."""
    terms = expand_terms(formula.right, expander)
    crossed = [term for term in terms.terms if len(term) > 1]
    columns = FrameColumns(frame)
    used = sorted({at for term in crossed for at in term})
    readers = {at: learn_reader(terms.variables[at], columns) for at in used}
    blocks: list[Block] = []
    names: list[str] = []
    for term in crossed:
        # Only a factor's coding depends on the main effects.
        has_levels = any(isinstance(readers[at].dtype, pl.Enum | pl.Boolean) for at in term)
        alone = Terms(terms.variables, (*((at,) for at in term if has_levels), term))
        design = lay_out(
            alone, {at: readers[at] for at in term}, frame.height, "traditional", False
        )
        blocks.append(design.blocks[-1]._replace(start=len(names)))
        names += design.names[design.blocks[-1].span]
    labels = tuple(block.label for block in blocks)
    return Design(labels, {}, tuple(blocks), tuple(names), False, {}, frozenset())
