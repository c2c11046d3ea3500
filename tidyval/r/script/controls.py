"""Making a search in R keep what a later call needs."""

from tidyval.core.syntax.nodes import Apply, Argument, Node
from tidyval.r.script.literals import apply, constant
from tidyval.r.script.statement import Statement

CONTROLS = {
    "tune_grid": "control_grid",
    "fit_resamples": "control_resamples",
    "tune_bayes": "control_bayes",
    "tune_race_anova": "control_race",
    "tune_race_win_loss": "control_race",
    "tune_sim_anneal": "control_sim_anneal",
}


def with_control(statement: Statement, *flags: str) -> Node:
    """The statement's code, with these options of its control turned on if it is a search."""
    code = statement.code
    assert code is not None
    if statement.call.name not in CONTROLS or not isinstance(code, Apply):
        return code
    control = dict(code.arguments).get("control")
    if not isinstance(control, Apply):
        control = apply(CONTROLS[statement.call.name])
    options = [option for option in control.arguments if option.name not in flags]
    options += [Argument(flag, constant(True)) for flag in flags]
    others = [argument for argument in code.arguments if argument.name != "control"]
    return Apply(
        code.function, (*others, Argument("control", Apply(control.function, (*options,))))
    )
