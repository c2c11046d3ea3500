"""The ids and seeds of steps, drawn as R's pipe draws them: from the last step to the first."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_letters, digits
from typing import Any, NamedTuple

from tidyval.core.arguments import check_string, check_whole
from tidyval.random.positions import stream_at
from tidyval.random.stream import Position, check_seed, current_stream, seed_or_drawn
from tidyval.recipes.step import Step

_ID_CHARACTERS = ascii_letters + digits
# A step holds its `Drawn` beside its fields, so that a copy or a stored one ends the chain.
_DRAWN = "_drawn"


class Drawn(NamedTuple):
    """What adding a step drew: its id or not, and each seed as (field, among, count).

    `start` and `end` are where the stream stood before and after the chain of steps up to this one.
    """

    id: bool
    seeds: tuple[tuple[str, int, int], ...]
    start: Position | None
    end: Position | None


class _Undrawn(int):
    """A valid seed that stands in until the step is added to a recipe."""

    among: int
    count: int


def step_seed(seed: int | None, among: int = 10**5, count: int = 1) -> int:
    """A step's `seed`, whose default in R is the first of `sample.int(among, count)`."""
    if seed is not None:
        return check_seed(seed)
    undrawn = _Undrawn(1)
    undrawn.among, undrawn.count = among, count
    return undrawn


def rand_id(prefix: str = "step", len: int = 5) -> str:
    """A random id for a step, drawn from the stream as R draws it.

    It is `prefix`, an underscore and `len` letters or digits.

    >>> tv.set_seed(1)
    >>> tv.rand_id("center")
    'center_4dMaH'
    """
    drawn = current_stream().indices(62, check_whole(len, "len", 0, 1000), replace=True)
    return check_string(prefix, "prefix") + "_" + "".join(_ID_CHARACTERS[at] for at in drawn)


def last_chain(steps: Sequence[Step[Any]]) -> list[Drawn]:
    """What the last steps drew, back to where something else drew or the recipe was settled."""
    chain: list[Drawn] = []
    for step in reversed(steps):
        drawn = vars(step).get(_DRAWN)
        if drawn is None or (chain and drawn.start != chain[0].start):
            break
        chain.insert(0, drawn)
    return chain


def with_draws(
    earlier: tuple[Step[Any], ...], step: Step[Any], may_continue: bool
) -> tuple[Step[Any], ...]:
    """The steps with one more. Ids stay as they were drawn, since a user may already hold them."""
    stream, chain = current_stream(), last_chain(earlier)
    start = stream.position
    if may_continue and start is not None and chain and chain[-1].end == start:
        start = chain[0].start
    else:
        chain = []
    values = vars(step).items()
    seeds = tuple((name, s.among, s.count) for name, s in values if isinstance(s, _Undrawn))
    drawn, prefix = Drawn(step.id is None, seeds, start, None), step.id_prefix or step.name
    step = replace(step, **_seeds(drawn), id=rand_id(prefix) if drawn.id else step.id)
    steps = [*earlier, step]
    if chain and start is not None and any(each.seeds for each in [*chain, drawn]):
        _draw_backwards(steps, [*chain, drawn], start)
    vars(steps[-1])[_DRAWN] = drawn._replace(end=stream.position)
    return tuple(steps)


def _seeds(drawn: Drawn) -> dict[str, Any]:
    return {name: seed_or_drawn(None, among, count) for name, among, count in drawn.seeds}


def _draw_backwards(steps: list[Step[Any]], chain: list[Drawn], start: Position) -> None:
    current_stream().restore(stream_at(start))
    for back, drawn in enumerate(reversed(chain), 1):
        if seeds := _seeds(drawn):
            lineage = (*steps[-back]._lineage, repr(seeds))
            steps[-back] = replace(steps[-back], **seeds, _lineage=lineage)
            vars(steps[-back])[_DRAWN] = drawn
        if drawn.id:
            rand_id()
