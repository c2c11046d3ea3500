"""Taking the parts out of a workflow."""

from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError
from tidyval.dials.defaults import default_parameter
from tidyval.dials.parameter import Parameter
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip import stats
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.training import ModelFit
from tidyval.postprocess.specification import Tailor
from tidyval.recipes.specification import Recipe
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Preprocessor, Workflow


@verb("workflows")
def extract_spec_parsnip(x: Workflow) -> ModelSpec:
    """The model's specification."""
    return x.model


@verb("workflows")
def extract_preprocessor(x: Workflow) -> Preprocessor:
    """The formula, recipe or variables, as they were added."""
    return x.required_preprocessor


@verb("workflows")
def extract_recipe(x: Workflow, *, estimated: bool = True) -> Recipe:
    """The trained recipe, or with `estimated=False` the recipe as it was added."""
    if not isinstance(x.preprocessor, Recipe):
        raise ArgumentError("The workflow has no recipe. Use extract_preprocessor().")
    return (check_flag(estimated, "estimated") and x.fitted.mold.recipe) or x.preprocessor


@verb("workflows")
def extract_tailor(x: Workflow, *, estimated: bool = True) -> Tailor:
    """The trained tailor, or with `estimated=False` the tailor as it was added."""
    if x.postprocessor is None:
        raise ArgumentError("The workflow has no postprocessor. Add one with add_tailor().")
    return (check_flag(estimated, "estimated") and x.fitted.tailor) or x.postprocessor


@verb("workflows")
def extract_postprocessor(x: Workflow, *, estimated: bool = False) -> Tailor:
    """The tailor as it was added, or with `estimated=True` the trained one."""
    return extract_tailor(x, estimated=estimated)


@verb("workflows")
def extract_fit_parsnip(x: Workflow) -> ModelFit:
    """The fitted model. After a recipe, it expects rows that are already baked."""
    return x.fitted.model


@verb("workflows")
def extract_fit_engine(x: Workflow) -> EngineFit | stats.LinearModel:
    """The engine's own fitted object."""
    return stats.extract_fit_engine(x.fitted.model)


@verb("workflows")
def is_trained_workflow(x: Workflow) -> bool:
    """Whether the workflow has been fitted.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> flow.is_trained_workflow(), flow.fit(tv.data("mtcars")).is_trained_workflow()
    (False, True)
    """
    return x.state is not None


@verb("workflows")
def extract_parameter_set_dials(x: Workflow | ModelSpec | Recipe | Tailor) -> ParameterSet:
    """The parameters that are marked with `tune()`, with their default ranges.

    >>> tv.decision_tree(tree_depth=tv.tune()).extract_parameter_set_dials()
    Collection of 1 parameter for tuning
      tree_depth  Tree Depth (quantitative); Range: [1, 15]
    """
    if isinstance(x, ModelSpec):
        x = Workflow(spec=x)
    elif isinstance(x, Recipe):
        x = Workflow(preprocessor=x)
    elif isinstance(x, Tailor):
        x = Workflow(postprocessor=x)
    engine = None if x.spec is None else x.spec.engine
    return ParameterSet({each.id: default_parameter(each, engine) for each in x.tunables()})


@verb("workflows")
def extract_parameter_dials(
    x: Workflow | ModelSpec | Recipe | Tailor | ParameterSet, parameter: str
) -> Parameter:
    """One tuned parameter, by its id.

    `parameter` is that id.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> flow.extract_parameter_dials("penalty").range_get(original=False)
    {'lower': -10.0, 'upper': 0.0}
    """
    return (x if isinstance(x, ParameterSet) else extract_parameter_set_dials(x))[parameter]
