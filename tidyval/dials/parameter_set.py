"""Several parameters, each under the id that grids and results use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import polars as pl

from tidyval.core.arguments import check_string
from tidyval.core.errors import ArgumentError, alternatives, listing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.dials.parameter import Parameter
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ParameterSetVerbs


@frozen
class ParameterSet(ParameterSetVerbs):
    """Parameters by id. One is None when its argument has no known range."""

    members: Mapping[str, Parameter | None]

    @property
    def id(self) -> list[str]:
        return list(self.members)

    def __getitem__(self, id: str) -> Parameter:
        self.check_id(id)
        parameter = self.members[id]
        if parameter is None:
            raise ArgumentError(
                f"No range is known for {id!r}. Pass a frame of values as `grid`, or give a range "
                f"in `param_info`, as in parameters({id}=new_quant_param(...))."
            )
        return parameter

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def check_id(self, id: str) -> None:
        if check_string(id, "id") not in self.members:
            raise ArgumentError(f"There is no parameter {id!r}. " + alternatives(id, self.members))

    def __repr__(self) -> str:
        width = max(map(len, self.members), default=0)
        lines = [f"Collection of {len(self)} parameter{'s' * (len(self) != 1)} for tuning"]
        for id, parameter in self.members.items():
            about = (
                "no known range" if parameter is None else "; ".join(repr(parameter).splitlines())
            )
            lines.append(f"  {id:<{width}}  {about}")
        unknown = [id for id, member in self.members.items() if member and member.has_unknowns]
        return "\n".join(
            lines + [f"Needing finalize() or update(): {listing(unknown)}"] * bool(unknown)
        )


Parameters: TypeAlias = Parameter | ParameterSet | Sequence[Parameter] | Mapping[str, Parameter]


@verb("dials")
def parameters(*x: Parameters, **named: Parameter) -> ParameterSet:
    """Collect parameters into a set. A keyword or a dict key gives a parameter another id.

    `x` holds parameters, and `named` those with ids of their own.

    >>> tv.parameters(tv.penalty(), knots=tv.deg_free()).id
    ['penalty', 'knots']
    """
    members: dict[str, Parameter | None] = {}
    for group in (*x, named):
        for id, parameter in _entries(group):
            if id in members:
                raise ArgumentError(f"Two parameters have the id {id!r}. Name one with a keyword.")
            members[id] = parameter
    return ParameterSet(members)


def _entries(group: Parameters) -> list[tuple[str, Parameter | None]]:
    if isinstance(group, ParameterSet):
        return list(group.members.items())
    if isinstance(group, Mapping):
        return [(id, _checked(member)) for id, member in group.items()]
    members = group if isinstance(group, list | tuple) else [group]
    return [(_checked(member).name, _checked(member)) for member in members]


def _checked(member: object) -> Parameter:
    if not isinstance(member, Parameter):
        raise ArgumentError(
            f"Expected a parameter such as tv.penalty(), not {member!r}. "
            "For a grid of given values, use tv.crossing()."
        )
    return member


@verb("dials")
def update(object: ParameterSet, **replacements: Parameter) -> ParameterSet:
    """Replace parameters of a set, by id."""
    for id in replacements:
        object.check_id(id)
    return ParameterSet({**object.members, **dict(_entries(replacements))})


@verb("dials")
def finalize(object: Parameter | ParameterSet, x: Data) -> Parameter | ParameterSet:
    """Fill in the ends of ranges that depend on the predictors `x`, such as that of `mtry`.

    >>> tv.finalize(tv.mtry(), pl.DataFrame({"a": 1, "b": 2, "c": 3})).range
    (1, 3)
    """
    predictors = as_frame(x, "x")
    if isinstance(object, Parameter):
        return _completed(object, predictors)
    return finalized(object, predictors)


def finalized(given: ParameterSet, predictors: pl.DataFrame) -> ParameterSet:
    return ParameterSet(
        {id: each and _completed(each, predictors) for id, each in given.members.items()}
    )


def _completed(parameter: Parameter, predictors: pl.DataFrame) -> Parameter:
    if parameter.has_unknowns and parameter.finalizer is not None:
        return parameter.finalizer(parameter, predictors)
    return parameter
