"""The spellings of older course notes, which today's tidymodels has renamed or refuses."""

from tidyval.rlang.syntax.nodes import Constant
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import RULES, Call, rule
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, is_call, operands_of

_RENAMED = {
    "pull_workflow_fit": "extract_fit_parsnip",
    "pull_workflow_prepped_recipe": "extract_recipe",
    "pull_workflow_spec": "extract_spec_parsnip",
    "pull_workflow_preprocessor": "extract_preprocessor",
    "pull_workflow_set_result": "extract_workflow_set_result",
    "pull_workflow": "extract_workflow",
    "step_meanimpute": "step_impute_mean",
    "step_medianimpute": "step_impute_median",
    "step_modeimpute": "step_impute_mode",
    "step_knnimpute": "step_impute_knn",
    "step_bagimpute": "step_impute_bag",
    "step_lowerimpute": "step_impute_lower",
    "step_rollimpute": "step_impute_roll",
    "data_frame": "tibble",
    "as_data_frame": "as_tibble",
    "tbl_df": "as_tibble",
    "fct_explicit_na": "fct_na_value_to_level",
    "map_vec": "map_dbl",
}
_OF_PROBABILITIES = (
    "roc_auc", "roc_curve", "pr_auc", "pr_curve", "gain_curve", "lift_curve", "mn_log_loss",
)  # fmt: skip


@rule(*_RENAMED)
def _renamed(t: Translator, call: Call) -> Code:
    renamed = call.changed(call.arguments, _RENAMED[call.name])
    return RULES.get(renamed.name, library_call)(t, renamed)


@rule("select_best", "show_best")
def _best(t: Translator, call: Call) -> Code:
    """The metric once came second, and `maximize` said its direction."""
    given = call.bind("x metric? n? ... maximize?")
    rest = [(key, given[key]) for key in ("metric", "n") if key in given.given]
    if "maximize" in given.given:
        raise Untranslatable("`maximize` is gone, as each metric knows its direction; remove it")
    return library_call(t, call.changed([(None, given["x"]), *rest, *given.dots]))


@rule(*_OF_PROBABILITIES)
def _of_probabilities(t: Translator, call: Call) -> Code:
    """The column of probabilities could once be named `estimate`."""
    given = call.match(("data", "truth", "estimate"))
    if "estimate" not in dict(call.arguments) or not {"data", "truth"} <= given.given.keys():
        return library_call(t, call)
    leading = [(None, given[key]) for key in ("data", "truth", "estimate")]
    return library_call(t, call.changed([*leading, *given.dots]))


@rule("bake")
def _bake(t: Translator, call: Call) -> Code:
    renamed = [("new_data" if key == "newdata" else key, node) for key, node in call.arguments]
    return library_call(t, call.changed(renamed))


@rule("control_grid", "control_resamples", "control_bayes", "control_race")
def _control(t: Translator, call: Call) -> Code:
    """`pkgs` only tells R's workers what to attach."""
    return library_call(t, call.changed([a for a in call.arguments if a[0] != "pkgs"]))


@rule("step_interact")
def _interact(t: Translator, call: Call) -> Code:
    """R takes its terms from the right side alone."""
    arguments = []
    for key, node in call.arguments:
        left, right = operands_of(node, "~", 2) or (None, None)
        if left is not None and right is not None:
            if set(symbols(left)) & set(symbols(right)):
                raise Untranslatable("step_interact() takes a formula with no left side", node)
            node = call_of("~", right, like=node)
        arguments.append((key, node))
    return library_call(t, call.changed(arguments))


@rule("augment")
def _augment(t: Translator, call: Call) -> Code:
    """For a parsnip fit or a workflow, R's method passes over any further argument."""
    if "new_data" in dict(call.arguments):
        given = call.bind("x ... new_data")
        call.refuse_extra([a for a in given.dots if a[0] not in (None, "type", "type.predict")])
        call = call.changed([(None, given["x"]), ("new_data", given["new_data"])])
    return library_call(t, call)


@rule("rand_forest")
def _rand_forest(t: Translator, call: Call) -> Code:
    """`.cols()` asks for every predictor, as any number above theirs does."""
    every = Constant(1e6, "double", call.node.span)
    return library_call(
        t,
        call.changed(
            [(k, every if is_call(v, ".cols", ".preds") else v) for k, v in call.arguments]
        ),
    )


@rule("extract_cluster_assignment")
def _assignments(t: Translator, call: Call) -> Code:
    """R's method passes over further arguments that have no name."""
    given = call.bind("object ...")
    return library_call(
        t, call.changed([(None, given["object"]), *(a for a in given.dots if a[0])])
    )
