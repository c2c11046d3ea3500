"""What R saved before anything was trained, such as a recipe, as the call that would make it."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from tidyval.core.wire import ATOMIC, Wire, attribute, parts_of, to_series
from tidyval.datasets.r_values import NoPythonForm, Reader, as_constant, classes_of
from tidyval.r.objects import RObject
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol

TEMPLATE = Symbol(".template")
"""In a call, it stands for the data of the recipe."""
Arguments = list[tuple[str | None, Node]]

_CONTROLS = ("control_grid", "control_resamples", "control_bayes", "control_race")
_NOTHING: Wire = ("NULL", None, {})
_NULL = Constant(None, "NULL")
_PACKAGES_FUNCTIONS = ("naming", "terms")
# Each says only how R holds or computes a step, if it has this value.
_IDLE: dict[str, Any] = {
    "trained": False,
    "preserve": False,
    "contrasts": {"unordered": "contr.treatment", "ordered": "contr.poly"},
    "options": {"nthread": 1, "eps": 1e-8},
}


class SavedPlan(RObject):
    """A recipe, a model or a workflow that is not trained, a set of metrics, or a control."""

    def __init__(self, content: bytes, path: tuple[int, ...], wire: Wire) -> None:
        super().__init__(content, classes_of(wire), path)
        self._wire = wire

    @property
    def template(self) -> pl.DataFrame:
        """The data that its recipe was given. It needs no R."""
        return Reader().frame(parts_of(_recipe_in(self._wire))["template"])

    def as_call(self) -> Node:
        """Raises `NoPythonForm` where no call is sure to make the same."""
        return _call_for(self._wire)


def is_plan(wire: Wire) -> bool:
    return _writer(wire) is not None


def _writer(wire: Wire) -> Callable[[Wire], Node] | None:
    """None if the object is trained, or only shares its class's name with those of tidymodels."""
    kinds: dict[str, tuple[Callable[[Wire], Node], set[str]]] = {
        "recipe": (_recipe, {"var_info", "steps", "template"}),
        "model_spec": (_model, {"args", "eng_args", "mode", "engine"}),
        "workflow": (_workflow, {"pre", "fit", "post", "trained"}),
        **{name: (_control, {"verbose"}) for name in _CONTROLS},
    }
    classes = classes_of(wire)
    if "metric_set" in classes and "metrics" in wire[2]:
        return _metrics
    kind = next((name for name in classes if name in kinds), None)
    if kind is None or wire[0] != "list" or "names" not in wire[2]:
        return None
    (writer, needed), parts = kinds[kind], parts_of(wire)
    is_trained = "tr_info" in parts or (kind == "workflow" and _is_true(parts.get("trained")))
    return writer if needed <= parts.keys() and not is_trained else None


def _is_true(wire: Wire | None) -> bool:
    return wire is not None and wire[0] == "logical" and to_series(wire).any()


def _call_for(wire: Wire) -> Node:
    if (writer := _writer(wire)) is None:
        raise NoPythonForm("it is trained already")
    return writer(wire)


def _made(name: str, *operands: Node, named: Arguments | None = None) -> Node:
    given = [*((None, node) for node in operands), *(named or ())]
    return Apply(Symbol(name), tuple(Argument(*each) for each in given))


def _text(value: str) -> Node:
    return Constant(value, "character")


def _items(wire: Wire) -> list[tuple[str | None, Wire]]:
    names = attribute(wire, "names") or [None] * len(wire[1] or ())
    return [(name or None, item) for name, item in zip(names, wire[1] or (), strict=True)]


def _value(wire: Wire) -> Node:
    kind, data, attributes = wire
    if kind in ("call", "name"):
        code: Node = data()
        return code
    if kind == "list" and "class" not in attributes:
        return _made("list", named=[(name, _value(item)) for name, item in _items(wire)])
    return as_constant(wire)


def _options(wire: Wire) -> Iterator[tuple[str | None, Node]]:
    """The parts that are set."""
    for name, part in _items(wire):
        is_function = part[0] == "function"
        if is_function and not part[1]:
            raise NoPythonForm(f"its `{name}` is a function")
        if part[0] == "NULL" or not part[1] or (is_function and name in _PACKAGES_FUNCTIONS):
            continue
        is_data = part[0] in ATOMIC or name in ("contrasts", "options")
        held = Reader().value(part) if is_data else part
        if name in _IDLE and isinstance(held, bool | dict) and held == _IDLE[name]:
            continue
        if name in ("terms", "inputs") and part[0] == "list":
            yield from ((key, _value(item)) for key, item in _items(part))
        elif "quosures" in classes_of(part):
            yield name, _made("vars", *map(_value, part[1]))
        elif (node := _value(part)) not in (_NULL, Constant(None, "logical")):
            yield name, node


def _recipe(wire: Wire) -> Node:
    parts = parts_of(wire)
    about = parts_of(parts["var_info"])
    roles = list(zip(about["variable"][1], about["role"][1], strict=True))
    plain = [role for _, role in roles]
    outcomes = [Symbol(name) for name, role in roles if role == "outcome"]
    as_text = parts.get("strings_as_factors", _NOTHING)
    named: Arguments = [] if as_text[0] == "NULL" else [("strings_as_factors", _value(as_text))]
    if len(outcomes) == 1 and plain[-1] == "outcome" and None not in plain:
        made = _made("recipe", _made("~", outcomes[0], Symbol(".")), TEMPLATE, named=named)
        held = {name: "predictor" for name, _ in roles} | {outcomes[0].name: "outcome"}
    else:
        made, held = _made("recipe", TEMPLATE, named=named), {}
    changes: dict[tuple[str, str], list[Node]] = {}
    seen: set[str] = set()
    for name, role in roles:
        if role is not None and (name in seen or held.get(name) != role):
            verb = "add_role" if name in seen else "update_role"
            changes.setdefault((verb, role), []).append(Symbol(name))
        seen.add(name)
    for (verb, role), names in sorted(changes.items(), key=lambda item: item[0][0], reverse=True):
        made = _made(verb, made, *names, named=[("new_role", _text(role))])
    if any(map(len, (item[1] or () for _, item in _items(parts.get("requirements", _NOTHING))))):
        raise NoPythonForm("its roles have requirements of their own")
    for _, step in _items(parts["steps"]):
        made = _made(classes_of(step)[0], made, named=list(_options(step)))
    return made


def _model(wire: Wire) -> Node:
    parts = parts_of(wire)
    made = _made(classes_of(wire)[0], named=list(_options(parts["args"])))
    if parts["engine"][0] != "NULL":
        options = list(_options(parts["eng_args"]))
        made = _made("set_engine", made, _value(parts["engine"]), named=options)
    mode = _value(parts["mode"])
    return made if mode == _text("unknown") else _made("set_mode", made, mode)


def _actions(wire: Wire) -> dict[str | None, dict[str, Wire]]:
    stages = (parts_of(parts_of(wire)[stage])["actions"] for stage in ("pre", "fit", "post"))
    return {name: parts_of(action) for stage in stages for name, action in _items(stage)}


def _recipe_in(wire: Wire) -> Wire:
    return wire if "recipe" in classes_of(wire) else _actions(wire)["recipe"]["recipe"]


def _workflow(wire: Wire) -> Node:
    made = _made("workflow")
    for name, parts in _actions(wire).items():
        if name not in ("recipe", "formula", "model") or parts.get("blueprint", _NOTHING)[1]:
            raise NoPythonForm(f"its {name} is more than a recipe, a formula or a model")
        main, *rest = (part for part in parts.values() if part[0] != "NULL")
        first = _value(main) if name == "formula" else _call_for(main)
        made = _made(f"add_{name}", made, first, named=[("formula", _value(p)) for p in rest])
    return made


def _metrics(wire: Wire) -> Node:
    return _made("metric_set", *map(Symbol, attribute(wire[2]["metrics"], "names")))


def _control(wire: Wire) -> Node:
    return _made(classes_of(wire)[0], named=list(_options(wire)))
