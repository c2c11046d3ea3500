"""Putting a workflow together. Each verb returns a new workflow, which is not trained."""

from dataclasses import replace
from typing import Any

from tidyval.core.errors import ArgumentError, warn
from tidyval.parsnip.spec import ModelSpec
from tidyval.postprocess.specification import Tailor
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.variables import Variables

_NAMES: dict[type, str] = {Recipe: "recipe", str: "formula", Variables: "variables"}


def _changed(x: Workflow, **parts: Any) -> Workflow:
    return replace(x, state=None, **parts)


def _without(x: Workflow, present: bool, name: str, **parts: Any) -> Workflow:
    if not present:
        warn(f"The workflow has no {name} to remove.")
        return x
    return _changed(x, **parts)


def _with_preprocessor(x: Workflow, preprocessor: object, kind: type) -> Workflow:
    name = _NAMES[kind]
    if kind is str:
        parse_formula(preprocessor)
    if not isinstance(preprocessor, kind):
        raise ArgumentError(f"`{name}` must be a {name}, not {type(preprocessor).__name__}.")
    if x.preprocessor is not None:
        held = _NAMES[type(x.preprocessor)]
        remedy = f"Use update_{name}()" if held == name else f"Call remove_{held}() first"
        raise ArgumentError(f"The workflow already has a preprocessor. {remedy}.")
    if isinstance(preprocessor, Recipe) and preprocessor.state is not None:
        raise ArgumentError(
            "A prepped recipe has already seen data, so it cannot go in a workflow. "
            "Pass the recipe from before prep()."
        )
    return _changed(x, preprocessor=preprocessor)


def _without_preprocessor(x: Workflow, kind: type) -> Workflow:
    return _without(x, isinstance(x.preprocessor, kind), _NAMES[kind], preprocessor=None)


@verb("workflows", formulas="preprocessor")
def workflow(
    preprocessor: Preprocessor | None = None,
    spec: ModelSpec | None = None,
    postprocessor: Tailor | None = None,
) -> Workflow:
    """Bundle a preprocessor (a formula, a recipe or `workflow_variables`) with a model.

    A `postprocessor`, from `tailor`, adjusts the model's predictions.

    `preprocessor` and the model, `spec`, may also be added later, by `add_recipe`, `add_formula`
    and `add_model`.

    >>> cars = tv.data("mtcars")
    >>> tv.workflow("mpg ~ wt", tv.linear_reg()).fit(cars).predict(cars).shape
    (32, 1)
    """
    made = Workflow() if spec is None else add_model(Workflow(), spec)
    if postprocessor is not None:
        made = add_tailor(made, postprocessor)
    if preprocessor is None:
        return made
    if type(preprocessor) not in _NAMES:
        raise ArgumentError(
            "`preprocessor` must be a formula, a recipe or workflow_variables(), not "
            f"{type(preprocessor).__name__}."
        )
    return _with_preprocessor(made, preprocessor, type(preprocessor))


@verb("workflows", formulas="formula")
def add_model(x: Workflow, spec: ModelSpec, *, formula: str | None = None) -> Workflow:
    """Add a model. `formula` is the model's own, and works on what the preprocessor gives.

    `spec` is a specification, such as `linear_reg()`.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow().add_formula("mpg ~ wt").add_model(tv.linear_reg())
    >>> flow.fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'wt']
    """
    if not isinstance(spec, ModelSpec):
        raise ArgumentError(
            f"`spec` must be an unfitted model such as linear_reg(), not {type(spec).__name__}."
        )
    if x.spec is not None:
        raise ArgumentError("The workflow already has a model. Use update_model().")
    if formula is not None:
        parse_formula(formula)
    return _changed(x, spec=spec, model_formula=formula)


@verb("workflows")
def remove_model(x: Workflow) -> Workflow:
    """Take the model out of a workflow.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> flow.remove_model().add_model(tv.null_model("regression")).extract_spec_parsnip().model
    'null_model'
    """
    return _without(x, x.spec is not None, "model", spec=None, model_formula=None)


@verb("workflows", formulas="formula")
def update_model(x: Workflow, spec: ModelSpec, *, formula: str | None = None) -> Workflow:
    """Replace a workflow's model.

    `spec` and `formula` are as in `add_model`.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> flow.update_model(tv.decision_tree("regression")).extract_spec_parsnip().engine
    'rpart'
    """
    return add_model(remove_model(x), spec, formula=formula)


@verb("workflows")
def add_recipe(x: Workflow, recipe: Recipe) -> Workflow:
    """Preprocess with a recipe, which the workflow preps on whatever rows it is fitted to.

    `recipe` must not have been prepped.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_poly("hp")
    >>> flow = tv.workflow().add_recipe(rec).add_model(tv.linear_reg())
    >>> flow.fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp_poly_1', 'hp_poly_2']
    """
    return _with_preprocessor(x, recipe, Recipe)


@verb("workflows")
def remove_recipe(x: Workflow) -> Workflow:
    """Take the recipe out of a workflow.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow(tv.recipe("mpg ~ .", cars), tv.linear_reg())
    >>> flow.remove_recipe().add_formula("mpg ~ hp").fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp']
    """
    return _without_preprocessor(x, Recipe)


@verb("workflows")
def update_recipe(x: Workflow, recipe: Recipe) -> Workflow:
    """Replace a workflow's recipe.

    `recipe` is the new one.

    >>> cars = tv.data("mtcars")
    >>> rec = tv.recipe("mpg ~ hp", cars).step_poly("hp")
    >>> flow = tv.workflow(rec, tv.linear_reg())
    >>> flow.update_recipe(tv.recipe("mpg ~ wt", cars)).fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'wt']
    """
    return add_recipe(remove_recipe(x), recipe)


@verb("workflows", formulas="formula")
def add_formula(x: Workflow, formula: str) -> Workflow:
    """Preprocess with a formula. Factors become indicators only if the model needs that.

    `formula` is a string in R's syntax, such as `"y ~ a + log(b)"`.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow().add_formula("mpg ~ log(hp)").add_model(tv.linear_reg())
    >>> flow.fit(cars).tidy()["term"].to_list()
    ['(Intercept)', '`log(hp)`']
    """
    return _with_preprocessor(x, formula, str)


@verb("workflows")
def remove_formula(x: Workflow) -> Workflow:
    """Take the formula out of a workflow.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> flow.remove_formula().add_variables("mpg", "hp").fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp']
    """
    return _without_preprocessor(x, str)


@verb("workflows", formulas="formula")
def update_formula(x: Workflow, formula: str) -> Workflow:
    """Replace a workflow's formula.

    `formula` is the new one.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> flow.update_formula("mpg ~ hp").fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp']
    """
    return add_formula(remove_formula(x), formula)


@verb("workflows")
def add_variables(
    x: Workflow,
    outcomes: Selection | None = None,
    predictors: Selection | None = None,
    *,
    variables: Variables | None = None,
) -> Workflow:
    """Give the model these columns as they are: `outcomes` and `predictors`, or `variables`.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow().add_variables("mpg", ["hp", "wt"]).add_model(tv.linear_reg())
    >>> flow.fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp', 'wt']
    """
    if variables is None and outcomes is not None and predictors is not None:
        variables = Variables(outcomes, predictors)
    elif variables is None or outcomes is not None or predictors is not None:
        raise ArgumentError("Give both `outcomes` and `predictors`, or else `variables`.")
    return _with_preprocessor(x, variables, Variables)


@verb("workflows")
def remove_variables(x: Workflow) -> Workflow:
    """Take the variables out of a workflow.

    >>> cars = tv.data("mtcars")
    >>> flow = tv.workflow(tv.workflow_variables("mpg", "wt"), tv.linear_reg())
    >>> flow.remove_variables().add_formula("mpg ~ hp").fit(cars).tidy()["term"].to_list()
    ['(Intercept)', 'hp']
    """
    return _without_preprocessor(x, Variables)


@verb("workflows")
def update_variables(
    x: Workflow,
    outcomes: Selection | None = None,
    predictors: Selection | None = None,
    *,
    variables: Variables | None = None,
) -> Workflow:
    """Replace a workflow's variables."""
    return add_variables(remove_variables(x), outcomes, predictors, variables=variables)


@verb("workflows", columns="col")
def add_case_weights(x: Workflow, col: str) -> Workflow:
    """Weigh the rows by a column made with `importance_weights` or `frequency_weights`.

    `col` is its name.

    >>> cars = tv.data("mtcars")
    >>> cars = cars.with_columns(n=tv.frequency_weights(cars["carb"]))
    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg()).add_case_weights("n")
    >>> flow.fit(cars).tidy()["estimate"].round(2).to_list()
    [34.15, -4.61]
    """
    if not isinstance(col, str):
        raise ArgumentError(f"`col` must be a column name in quotes, not {type(col).__name__}.")
    if x.case_weights is not None:
        raise ArgumentError("The workflow already has case weights. Use update_case_weights().")
    return _changed(x, case_weights=col)


@verb("workflows")
def remove_case_weights(x: Workflow) -> Workflow:
    """Stop weighing the rows."""
    return _without(
        x, x.case_weights is not None, "case weights", case_weights=None, weights_were_removed=True
    )


@verb("workflows", columns="col")
def update_case_weights(x: Workflow, col: str) -> Workflow:
    """Weigh the rows by another column."""
    return add_case_weights(remove_case_weights(x), col)


@verb("workflows")
def add_tailor(x: Workflow, tailor: Tailor) -> Workflow:
    """Adjust the model's predictions with a tailor, which is trained along with the workflow."""
    if not isinstance(tailor, Tailor):
        raise ArgumentError(f"A postprocessor must come from tailor(), not be {tailor!r}.")
    if x.postprocessor is not None:
        raise ArgumentError("The workflow already has a tailor. Use update_tailor().")
    if tailor.layout is not None:
        raise ArgumentError(
            "A fitted tailor has already seen data, so it cannot go in a workflow. "
            "Pass the tailor from before fit()."
        )
    return _changed(x, postprocessor=tailor)


@verb("workflows")
def remove_tailor(x: Workflow) -> Workflow:
    """Take the tailor out of a workflow."""
    return _without(x, x.postprocessor is not None, "tailor", postprocessor=None)


@verb("workflows")
def update_tailor(x: Workflow, tailor: Tailor) -> Workflow:
    """Replace a workflow's tailor."""
    return add_tailor(remove_tailor(x), tailor)
