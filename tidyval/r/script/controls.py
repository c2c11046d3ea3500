"""Making a search in R keep what a later call needs."""

from tidyval.r.script.literals import apply, constant
from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol

CONTROLS = {
    "tune_grid": "control_grid",
    "fit_resamples": "control_resamples",
    "tune_cluster": "control_grid",
    "tune_bayes": "control_bayes",
    "tune_race_anova": "control_race",
    "tune_race_win_loss": "control_race",
    "tune_sim_anneal": "control_sim_anneal",
}


def control_function(statement: Statement) -> str | None:
    """R's function for the control of this search, if the call is one that sets its control."""
    call = statement.call
    if call.name != "workflow_map":
        return CONTROLS.get(call.name)
    has_own = any("control" in member.options for member in statement.value.members.values())
    search = call.kwargs.get("fn", call.args[1] if len(call.args) > 1 else "tune_grid")
    return None if has_own and "control" not in call.kwargs else CONTROLS[search]


def with_control(statement: Statement, *flags: str, **options: str | Symbol) -> Node:
    """The statement's code, with these options of its control set if it is a search."""
    code, function = statement.code, control_function(statement)
    if statement.call.name == "last_fit" and options:
        function = "control_last_fit"
    assert code is not None
    if function is None or not isinstance(code, Apply):
        return code
    control = dict(code.arguments).get("control")
    is_for_stack = isinstance(control, Apply) and str(control.name).startswith("control_stack")
    if is_for_stack and not options:
        return code
    wanted = (dict.fromkeys(flags, True) | options).items()
    on = {name: value if isinstance(value, Symbol) else constant(value) for name, value in wanted}
    is_modified = isinstance(control, Apply) and control.name == "modifyList"
    if control is not None and (isinstance(control, Symbol) or is_modified or is_for_stack):
        control = apply("modifyList", control, apply("list", **on))
    else:
        given = control if isinstance(control, Apply) else apply(function)
        kept = (option for option in given.arguments if option.name not in on)
        control = Apply(given.function, (*kept, *(Argument(*flag) for flag in on.items())))
    others = (argument for argument in code.arguments if argument.name != "control")
    return Apply(code.function, (*others, Argument("control", control)))
