"""Giving columns their roles."""

from dataclasses import replace

from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError, alternatives, listing, warn
from tidyval.core.frames import pick
from tidyval.recipes.specification import Recipe
from tidyval.recipes.training import NO_ROLE, Roles
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selectable, Selection, resolve


def _check_role(role: object, argument: str) -> None:
    if not isinstance(role, str) or not role:
        raise ArgumentError(f"`{argument}` must be the name of a role, not {role!r}.")
    if role == "case_weights":
        raise ArgumentError(
            f"`{argument}` cannot be 'case_weights'. That role comes from a column made with "
            "frequency_weights() or importance_weights()."
        )


def _selected(recipe: Recipe, terms: tuple[Selection, ...], function: str) -> list[str]:
    if recipe.state is not None:
        raise ArgumentError(f"The recipe is trained already. Call {function}() before prep().")
    names = resolve(terms, Selectable(pick(recipe.template, recipe.roles), recipe.roles))
    if not names:
        warn(f"{function}() selected no columns.")
    if weights := [name for name in names if "case_weights" in recipe.roles[name]]:
        raise ArgumentError(f"{function}() cannot change the case weights {listing(weights)}.")
    return names


def _with_roles(recipe: Recipe, changed: Roles) -> Recipe:
    if both := [name for name, held in changed.items() if {"predictor", "outcome"} <= set(held)]:
        raise ArgumentError(
            f"{listing(both)} cannot be both predictor and outcome. Use update_role() to switch."
        )
    return replace(recipe, roles={**recipe.roles, **changed})


def _warn_lacking(recipe: Recipe, names: list[str], role: str) -> None:
    if lacking := [name for name in names if role not in recipe.roles[name]]:
        warn(f"The role {role!r} is not held by {listing(lacking)}.")


@verb("recipes")
def update_role(
    recipe: Recipe, *terms: Selection, new_role: str = "predictor", old_role: str | None = None
) -> Recipe:
    """Change the role of columns. For a column with several, `old_role` says which to change.

    A column with a role such as "id" stays in the data, but is not given to the model.

    `terms` selects the columns, and `new_role` is the role that they get.

    >>> cars = pl.DataFrame({"name": ["Fiat"], "hp": [66], "mpg": [32.4]})
    >>> tv.recipe("mpg ~ .", cars).update_role("name", new_role="id").summary()["role"].to_list()
    ['id', 'predictor', 'outcome']
    """
    _check_role(new_role, "new_role")
    names = _selected(recipe, terms, "update_role")
    if old_role is None:
        if several := [name for name in names if len(recipe.roles[name]) > 1]:
            raise ArgumentError(f"Give `old_role`, as there are several for {listing(several)}.")
        return _with_roles(recipe, dict.fromkeys(names, (new_role,)))
    _check_role(old_role, "old_role")
    _warn_lacking(recipe, names, old_role)
    changed = {
        name: tuple(dict.fromkeys(new_role if r == old_role else r for r in recipe.roles[name]))
        for name in names
    }
    return _with_roles(recipe, changed)


@verb("recipes")
def add_role(recipe: Recipe, *terms: Selection, new_role: str = "predictor") -> Recipe:
    """Give columns a further role, beside those that they have.

    `terms` selects the columns, and `new_role` is the role.

    >>> rec = tv.recipe("mpg ~ hp + wt", tv.data("mtcars"))
    >>> rec.add_role("wt", new_role="size").summary().select("variable", "role").rows()
    [('hp', 'predictor'), ('wt', 'predictor'), ('wt', 'size'), ('mpg', 'outcome')]
    """
    _check_role(new_role, "new_role")
    names = _selected(recipe, terms, "add_role")
    if bare := [name for name in names if not recipe.roles[name]]:
        raise ArgumentError(f"There is no role yet for {listing(bare)}. Use update_role().")
    if holding := [name for name in names if new_role in recipe.roles[name]]:
        warn(f"The role {new_role!r} is held already by {listing(holding)}.")
    changed = {name: tuple(dict.fromkeys([*recipe.roles[name], new_role])) for name in names}
    return _with_roles(recipe, changed)


@verb("recipes")
def remove_role(recipe: Recipe, *terms: Selection, old_role: str) -> Recipe:
    """Take a role away from columns, which stay in the recipe.

    >>> rec = tv.recipe("mpg ~ hp + wt", tv.data("mtcars"))
    >>> rec.remove_role("wt", old_role="predictor").summary()["role"].to_list()
    ['predictor', None, 'outcome']
    """
    _check_role(old_role, "old_role")
    names = _selected(recipe, terms, "remove_role")
    _warn_lacking(recipe, names, old_role)
    changed = {name: tuple(r for r in recipe.roles[name] if r != old_role) for name in names}
    return _with_roles(recipe, changed)


@verb("recipes")
def update_role_requirements(
    recipe: Recipe, role: str | None, *, bake: bool | None = None
) -> Recipe:
    """Say whether new data must have the columns with a role; None stands for no role.

    By default they must have all but the outcomes and the case weights.

    `bake=False` lets new data lack the columns with that `role`.

    >>> rec = tv.recipe("mpg ~ hp + wt", tv.data("mtcars"))
    >>> rec = rec.update_role("wt", new_role="id").update_role_requirements("id", bake=False)
    >>> rec.prep().bake(pl.DataFrame({"hp": [100]})).columns
    ['hp']
    """
    name = NO_ROLE if role is None else role
    known = dict.fromkeys(r for held in recipe.roles.values() for r in held or [NO_ROLE])
    if not isinstance(name, str) or name not in known:
        raise ArgumentError(f"No column has the `role` {role!r}. {alternatives(str(name), known)}")
    if bake is None:
        return recipe
    if name in ("predictor", "outcome"):
        raise ArgumentError(
            "New data always need the predictors and never the outcome. Name another `role`."
        )
    optional = recipe.optional_roles
    return replace(
        recipe, optional_roles=optional - {name} if check_flag(bake, "bake") else optional | {name}
    )
