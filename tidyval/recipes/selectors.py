"""Choosing columns by role and by type."""

from collections.abc import Sequence

from tidyval.core.arguments import check_strings, one_or_more
from tidyval.recipes.column_types import types_of
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selectable, Selector


def _with_role(columns: Selectable, wanted: frozenset[str]) -> list[str]:
    roles = columns.roles
    return [name for name in columns.names if not wanted.isdisjoint(roles.get(name, ()))]


def _with_type(columns: Selectable, wanted: frozenset[str], role: str | None = None) -> list[str]:
    roles, names, last, is_wanted = columns.roles, [], None, False
    for name, dtype in columns.dtypes.items():
        # Columns of a common numeric type share one object.
        if dtype is not last:
            last, is_wanted = dtype, not wanted.isdisjoint(types_of(dtype))
        if is_wanted and (role is None or role in roles.get(name, ())):
            names.append(name)
    return names


def _predictors(type_name: str) -> Selector:
    return Selector(_with_type, (frozenset(one_or_more(type_name)), "predictor"))


@verb("recipes")
def has_role(match: str | Sequence[str] = "predictor") -> Selector:
    """Select the columns that have a role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.has_role("outcome")).columns
    ['species']
    """
    return Selector(_with_role, (frozenset(check_strings(match, "match")),))


@verb("recipes")
def has_type(match: str | Sequence[str] = "numeric") -> Selector:
    """Select the columns that have a type, as `summary` of a recipe lists them.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.has_type("nominal")).columns
    ['island', 'species']
    """
    return Selector(_with_type, (frozenset(check_strings(match, "match")),))


@verb("recipes")
def all_predictors() -> Selector:
    """Select the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_predictors()).columns
    ['island', 'year', 'bill_depth_mm']
    """
    return has_role("predictor")


@verb("recipes")
def all_outcomes() -> Selector:
    """Select the outcomes.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_outcomes()).columns
    ['species']
    """
    return has_role("outcome")


@verb("recipes")
def all_numeric() -> Selector:
    """Select the numeric columns, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_numeric()).columns
    ['year', 'bill_depth_mm']
    """
    return has_type("numeric")


@verb("recipes")
def all_numeric_predictors() -> Selector:
    """Select the numeric columns among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_numeric_predictors()).columns
    ['year', 'bill_depth_mm']
    """
    return _predictors("numeric")


@verb("recipes")
def all_nominal() -> Selector:
    """Select the factors and strings, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_nominal()).columns
    ['island', 'species']
    """
    return has_type("nominal")


@verb("recipes")
def all_nominal_predictors() -> Selector:
    """Select the factors and strings among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_nominal_predictors()).columns
    ['island']
    """
    return _predictors("nominal")


@verb("recipes")
def all_double() -> Selector:
    """Select the floating-point and decimal columns, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_double()).columns
    ['bill_depth_mm']
    """
    return has_type("double")


@verb("recipes")
def all_double_predictors() -> Selector:
    """Select the floating-point and decimal columns among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_double_predictors()).columns
    ['bill_depth_mm']
    """
    return _predictors("double")


@verb("recipes")
def all_integer() -> Selector:
    """Select the integer columns, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_integer()).columns
    ['year']
    """
    return has_type("integer")


@verb("recipes")
def all_integer_predictors() -> Selector:
    """Select the integer columns among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_integer_predictors()).columns
    ['year']
    """
    return _predictors("integer")


@verb("recipes")
def all_logical() -> Selector:
    """Select the boolean columns, whatever their role."""
    return has_type("logical")


@verb("recipes")
def all_logical_predictors() -> Selector:
    """Select the boolean columns among the predictors."""
    return _predictors("logical")


@verb("recipes")
def all_string() -> Selector:
    """Select the string columns, whatever their role."""
    return has_type("string")


@verb("recipes")
def all_string_predictors() -> Selector:
    """Select the string columns among the predictors."""
    return _predictors("string")


@verb("recipes")
def all_factor() -> Selector:
    """Select the unordered factors, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_factor()).columns
    ['island', 'species']
    """
    return has_type("factor")


@verb("recipes")
def all_factor_predictors() -> Selector:
    """Select the unordered factors among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_factor_predictors()).columns
    ['island']
    """
    return _predictors("factor")


@verb("recipes")
def all_ordered() -> Selector:
    """Select the ordered factors, whatever their role."""
    return has_type("ordered")


@verb("recipes")
def all_ordered_predictors() -> Selector:
    """Select the ordered factors among the predictors."""
    return _predictors("ordered")


@verb("recipes")
def all_unordered() -> Selector:
    """Select the strings and unordered factors, whatever their role.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_unordered()).columns
    ['island', 'species']
    """
    return has_type("unordered")


@verb("recipes")
def all_unordered_predictors() -> Selector:
    """Select the strings and unordered factors among the predictors.

    >>> rec = tv.recipe("species ~ island + year + bill_depth_mm", tv.data("penguins"))
    >>> rec.prep().bake(None, tv.all_unordered_predictors()).columns
    ['island']
    """
    return _predictors("unordered")


@verb("recipes")
def all_date() -> Selector:
    """Select the date columns, whatever their role."""
    return has_type("date")


@verb("recipes")
def all_date_predictors() -> Selector:
    """Select the date columns among the predictors."""
    return _predictors("date")


@verb("recipes")
def all_datetime() -> Selector:
    """Select the date-time columns, whatever their role."""
    return has_type("datetime")


@verb("recipes")
def all_datetime_predictors() -> Selector:
    """Select the date-time columns among the predictors."""
    return _predictors("datetime")
