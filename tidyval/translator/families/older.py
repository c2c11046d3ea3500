"""The spellings of older course notes, which today's tidymodels has renamed or refuses."""

import tidyval
from tidyval.dials import Parameter
from tidyval.recipes import Recipe
from tidyval.rlang.syntax.nodes import Constant
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import RULES, Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    operand_of,
    operands_of,
    string_of,
)
from tidyval.verbs.decorator import VERBS
from tidyval.workflows import Workflow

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
    "map_vec": "map_dbl",
    "pull_dials_object": "extract_parameter_dials",
    "listHolidays": "list_holidays",
    "identity_trans": "transform_identity",
    **{f"{name}_trans": f"transform_{name}" for name in ("log", "log2", "log10")},
    **dict.fromkeys(("map2_chr", "map2_int", "map2_lgl"), "map2_dbl"),
    "map2_df": "map2_dfr",
    "pmap_df": "pmap_dfr",
    "imap_df": "imap_dfr",
    "cbind.data.frame": "data.frame",
    "rbind.fill": "bind_rows",
    "ggroc": "autoplot",
    "today": "Sys.Date",
    "now": "Sys.time",
}
_CONTROLS = ("control_grid", "control_resamples", "control_bayes", "control_race")
_OF_PROBABILITIES = (
    "roc_auc", "roc_curve", "pr_auc", "pr_curve", "gain_curve", "lift_curve", "mn_log_loss",
)  # fmt: skip


@rule(*_RENAMED)
def _renamed(t: Translator, call: Call) -> Code:
    renamed = call.changed(call.arguments, _RENAMED[call.name])
    return RULES.get(renamed.name, library_call)(t, Call(renamed.name, None, renamed.node))


@rule("select_best", "show_best")
def _best(t: Translator, call: Call) -> Code:
    """The metric once came second, and `maximize` said its direction."""
    given = call.bind(f"x metric? {'n? ...' if call.name == 'show_best' else '... n?'} maximize?")
    rest = [(key, given[key]) for key in ("metric", "n") if key in given.given]
    metric = getattr(tidyval, string_of(given.get("metric")) or "", None)
    is_metric = (
        metric in VERBS
        and VERBS[metric].package == "yardstick"
        and hasattr(tidyval, f"{metric.__name__}_vec")
    )
    its_own = tidyval.metric_set(metric).metrics[0].direction if metric and is_metric else None
    direction = {True: "maximize", False: "minimize", None: ""}[flag_of(given.get("maximize"))]
    if "maximize" in given.given and its_own != direction:
        raise Untranslatable("`maximize` is gone, as each metric knows its direction; remove it")
    named = [argument for argument in given.dots if argument[0]]
    return library_call(t, call.changed([(None, given["x"]), *rest, *named]))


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


@rule(*_CONTROLS)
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


@rule("parameters")
def _parameters(t: Translator, call: Call) -> Code:
    """Of a model, a recipe or a workflow, this once gave the parameters to tune."""
    if len(call.operands) != 1 or call.arguments[0][0]:
        return library_call(t, call)
    subject = t.whole_object(call.operands[0])
    is_tunable = subject.kind is Kind.OBJECT and subject.cls is not Parameter
    name = "extract_parameter_set_dials" if is_tunable else call.name
    return library_call(t, call.changed(call.arguments, name), subject)


@rule("tune_grid", "fit_resamples", "tune_bayes")
def _search(t: Translator, call: Call) -> Code:
    """The recipe or the formula once came first, with the `model` after it."""
    flow = t.variable(name_of(call.operands[0]) or "") if call.operands else None
    if flow is not None and flow.cls is Workflow and "resamples" in dict(call.arguments):
        # With a warning, R passes over any further argument that has no name.
        call = call.changed([call.arguments[0], *(a for a in call.arguments[1:] if a[0])])
    if "resamples" in dict(call.arguments):
        # With no name, a control falls into `...` too.
        call = call.changed([a for a in call.arguments if a[0] or not is_call(a[1], *_CONTROLS)])
    first, *rest = call.arguments or [(None, call.node)]
    is_preprocessor = is_call(first[1], "~") or (flow is not None and flow.cls is Recipe)
    if is_preprocessor and rest and first[0] is None and rest[0][0] is None:
        call = call.changed([rest[0], first, *rest[1:]])
    if "model" not in dict(call.arguments):
        return library_call(t, call)
    given = call.bind("object ... model")
    return library_call(
        t, call.changed([(None, given["model"]), (None, given["object"]), *given.dots])
    )


@rule("initial_split")
def _initial_split(t: Translator, call: Call) -> Code:
    """`p` stood for `prop` until there was a `pool` too."""
    return library_call(
        t, call.changed([("prop" if k == "p" else k, v) for k, v in call.arguments])
    )


@rule("step_bs", "step_ns")
def _spline(t: Translator, call: Call) -> Code:
    """Numbers with no name among the `options` fall to arguments that the step sets itself."""
    options = as_call(dict(call.arguments).get("options"))
    if options is None or options.name != "list":
        return library_call(t, call)
    named = options.changed([argument for argument in options.arguments if argument[0]]).node
    return library_call(
        t, call.changed([(k, named if k == "options" else v) for k, v in call.arguments])
    )


@rule("spec")
def _specificity(t: Translator, call: Call) -> Code:
    """Of a frame alone, this is readr's list of the columns' types."""
    subject = t.whole_object(call.operands[0]) if len(call.operands) == 1 else None
    if subject is not None and subject.kind is Kind.FRAME:
        return Code(f"{subject}.schema")
    return library_call(t, call, subject)


@rule("select_by_one_std_err", "select_by_pct_loss")
def _simplest(t: Translator, call: Call) -> Code:
    """A minus sorts a parameter downwards."""
    turned = [
        (
            key,
            call_of("desc", inner, like=node)
            if not key and (inner := operand_of(node, "-"))
            else node,
        )
        for key, node in call.arguments
    ]
    return library_call(t, call.changed(turned))
