"""R's rules for which columns each term gets, and for their names."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import polars as pl

from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import LOGICAL_LEVELS, is_ordered, levels_of
from tidyval.rlang.formula.contrasts import Contrast, default_contrast, one_hot
from tidyval.rlang.formula.design import Block, Design, Indicators, Part
from tidyval.rlang.formula.terms import Term, Terms
from tidyval.rlang.formula.variables import Reader


def lay_out(
    terms: Terms, readers: Mapping[int, Reader], rows: int, indicators: Indicators, mold: bool
) -> Design:
    """The design of the predictors. `mold` follows hardhat where it departs from `model.matrix`.

    `rows` is how many must fit into a dense matrix.
    A variable with no reader is a column of plain numbers, and is in no interaction.
    """
    whole = indicators == "none"
    factors = {at for at, reader in readers.items() if isinstance(reader.dtype, pl.Enum)}
    logicals = {at for at, reader in readers.items() if isinstance(reader.dtype, pl.Boolean)}
    ordered_terms = terms.terms
    if whole:
        _check_no_crossed_factor(terms, factors)
        expanded = logicals if mold else set()
        if mold:
            ordered_terms = tuple(sorted(ordered_terms, key=lambda term: term[0] in factors))
    else:
        expanded = factors | logicals
    blocks: list[Block] = []
    names: list[str] = []
    levels: dict[int, tuple[str, ...]] = {}
    ordered: set[int] = set()
    plain: dict[str, int] = {}
    term_labels: list[str] = []
    in_full = dict(_coded_in_full(ordered_terms, expanded, terms.intercept)) if expanded else {}
    for term in ordered_terms:
        if term[0] not in readers:
            label, column = terms.variables[term[0]]
            assert column is not None
            plain[column] = len(names)
            names.append(column if whole and not mold else label)
            term_labels.append(label)
            continue
        parts = []
        for at in term:
            reader, contrast = readers[at], None
            if at in expanded or (at in logicals and len(term) > 1):
                hot = indicators == "one_hot" and not (mold and at in logicals)
                contrast = _contrast(reader, at in in_full.get(term, ()), hot)
            parts.append(Part(reader, contrast))
        if whole and term[0] in factors:
            levels[len(names)] = levels_of(reader.dtype)
            ordered.update([len(names)] * is_ordered(reader.dtype))
        bare = whole and len(term) == 1 and (not mold or term[0] in factors)
        labels = [_names(part, bare) for part in parts]
        width = math.prod(map(len, labels))
        label = terms.label(term)
        if width > 1:
            remedy = f"Drop the term {label!r}, or pool its levels with step_other()."
            check_cells(max(rows, 1024), len(names) + width, "The model matrix", remedy)
        blocks.append(Block(label, tuple(parts), len(names), width))
        term_labels.append(label)
        names += (":".join(reversed(each)) for each in product(*reversed(labels)))
    return Design(
        tuple(term_labels),
        plain,
        tuple(blocks),
        tuple(names),
        terms.intercept,
        levels,
        frozenset(ordered),
    )


def _check_no_crossed_factor(terms: Terms, factors: set[int]) -> None:
    for term in terms.terms:
        if len(term) > 1 and not factors.isdisjoint(term):
            raise ArgumentError(
                f"This model takes factors whole, so it cannot use the interaction "
                f"{terms.label(term)!r}. Join the columns with + instead."
            )


def _coded_in_full(
    terms: Sequence[Term], factors: set[int], intercept: bool
) -> Iterator[tuple[Term, set[int]]]:
    """The terms with factors that need a column for every level, and those factors.

    A factor drops a column only if the rest of its term lies within an earlier term. With no
    intercept, the first factor that would drop one takes the intercept's place.
    """
    earlier: defaultdict[int, list[Term]] = defaultdict(list)
    for term in terms:
        own = [at for at in term if at in factors]
        full = set()
        for at in own if len(term) > 1 else ():
            rest = set(term) - {at}
            candidates = min((earlier[other] for other in rest), key=len)
            if not any(map(rest.issubset, candidates)):
                full.add(at)
        if own and not intercept:
            full.add(own[0])
            intercept = True
        for at in term:
            earlier[at].append(term)
        if full:
            yield term, full


def _contrast(reader: Reader, full: bool, hot: bool) -> Contrast:
    ordered = is_ordered(reader.dtype)
    levels = LOGICAL_LEVELS if reader.dtype == pl.Boolean else levels_of(reader.dtype)
    hot = hot and not ordered
    if len(levels) < (1 if hot else 2):
        raise DataError(
            f"The factor {reader.variable.name!r} needs two or more levels in the training data, "
            f"but has {len(levels)}. Drop it, or use a recipe with step_zv()."
        )
    return one_hot(levels) if full or hot else default_contrast(levels, ordered)


def _names(part: Part, bare: bool) -> list[str]:
    variable = part.reader.variable
    stem = variable.name if bare else variable.label
    if part.contrast is not None:
        return [stem + label for label in part.contrast.labels]
    width, dtype = part.reader.width, part.reader.dtype
    if part.reader.expression is None and isinstance(dtype, pl.Struct):
        return [stem + field.name for field in dtype.fields]
    return [stem] if width == 1 else [f"{stem}{number}" for number in range(1, width + 1)]
