"""The parts of models and of results, by the names that R gives them."""

from itertools import compress

from tidyval.caret import Train
from tidyval.classic.networks import Multinom
from tidyval.classic.rebalancing import Rebalanced
from tidyval.dials import ParameterSet
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.rbase.fit_parts import GLANCED, parts_of
from tidyval.rbase.indexing import ROW_ATTRIBUTES
from tidyval.rbase.model_parts import whole_name
from tidyval.rbase.results import RESULT_COLUMNS
from tidyval.recipes import Recipe
from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator import library
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    as_in_r,
)
from tidyval.translator.families.engines import engine_fit, tuned_part
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    call_of,
    name_of,
    number_of,
    operands_of,
)
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.tuning.sets import WorkflowSet

_OF_LAST_FIT = {".workflow": "extract_workflow", ".metrics": "collect_metrics"}


_PARTS_OF_LM = {"residuals": "tv.residuals({}, 'working')", "fitted.values": "tv.fitted({})"}


def _part_of_lm(name: str) -> str | None:
    return next((v for k, v in _PARTS_OF_LM.items() if len(name) > 2 and k.startswith(name)), None)


def _completed(cls: type, name: str) -> str | None:
    return library.completed(cls, python_spelling(name)) if len(name) > 1 else None


def of_a_step(t: Translator, node: Node, name: str) -> Code | None:
    """What a recipe's step has learned is in its `tidy`, not in its parts."""
    step, inner = operands_of(node, "$", 2) or (node, None)
    steps, number = operands_of(step, "[[", 2) or (None, None)
    recipe, field = operands_of(steps, "$", 2) or (None, None)
    if recipe is None or number is None or name_of(field) != "steps" or name == "id":
        return None
    if (name_of(inner), name) != ("res", "sdev"):
        raise Untranslatable("a step's parts are not covered; use tidy(recipe, number)")
    variances = f"tv.tidy({t.computed(recipe)}, {t.computed(number)}, type='variance')"
    return Code(f"{variances}.filter(terms='variance')['value'].sqrt()", Kind.SERIES)


def part_of_last_fit(t: Translator, source: Node, indices: list[Node]) -> Node | None:
    """The verb that gives `x$.workflow[[1]]` and the like."""
    owner, part, *rest = [*(operands_of(source, "$", 2) or [source]), *indices]
    known = t.variable(owner.name) if isinstance(owner, Symbol) else None
    verb = _OF_LAST_FIT.get(name_of(part) or "")
    is_whole = known is not None and known.cls is LastFit and list(map(number_of, rest)) == [1]
    return call_of(verb, owner, like=source) if verb and is_whole else None


def part_of(container: Code, name: str) -> Code:
    """`x$name`, for anything but a frame or a list whose fields are known."""
    if container.cls is LinearModel and (part := _part_of_lm(name)):
        return Code(part.format(container), Kind.SERIES)
    if container.cls is LinearModel and name in GLANCED:
        return Code(f"{container}.glance()[{GLANCED[name]!r}].item()", Kind.NUMBER)
    if container.cls is Multinom and name == "AIC":
        return Code(f"{container}.AIC()", Kind.NUMBER)
    if container.cls is LinearModel and name == "coef":
        name = "coefficients"
    if container.cls is Recipe and name in ("var_info", "term_info"):
        return Code(f"{container}.summary(original={name == 'var_info'})", Kind.FRAME)
    if (container.cls, name) in ((ModelFit, "fit"), (Train, "finalModel")):
        return engine_fit(container)
    if (chosen := tuned_part(container, name)) is not None:
        return chosen
    if container.cls is not None and name in ("call", "terms"):
        shown = f"{container}.formula" if container.cls is LinearModel else container.text
        return Code(shown, Kind.DISPLAY)
    if container.cls is Rebalanced and name == "data":
        return Code(f"{container}.data", Kind.FRAME)
    if container.cls is WorkflowSet and name in ("info", "option", "result"):
        return Code(f"rbase.as_tibble({container})[{name!r}]", Kind.SERIES)
    if container.cls is ParameterSet and name == "object":
        return Code(f"list({container}.members.values())", Kind.LIST)
    if (
        container.cls is not None
        and issubclass(container.cls, TuneResults)
        and name in RESULT_COLUMNS
    ):
        return Code(f"rbase.element({container}, {name!r})")
    if name == "importance" and getattr(container.cls, "__name__", "") == "VarImp":
        return Code(f"rbase.element({container}, {name!r})", Kind.FRAME)
    found = library.attribute(container, python_spelling(name))
    parts = list(parts_of(container.cls))
    is_reshaped = (name if found else whole_name(name, parts)) in parts
    if is_reshaped and (found is None or found.kind not in (Kind.NAMED, Kind.STRING)):
        return Code(f"rbase.element({container}, {name!r})")
    if container.cls is not None and not library.may_have(container.cls, python_spelling(name)):
        if (whole := _completed(container.cls, name)) is not None:
            return part_of(container, whole)
        raise Untranslatable(f"tidyval's {container.cls.__name__} has no `{name}`")
    if container.cls is LinearModel and library.methods(name, container.cls):
        raise Untranslatable(f"tidyval's LinearModel has no `{name}`")
    if found is None:
        return Code(f"rbase.element({container}, {name!r})")
    if name in ROW_ATTRIBUTES:
        return Code(found.text, Kind.ROWS)
    if library.is_classic(container.cls) and found.kind is Kind.FRAME:
        return as_in_r(found)
    return Code(f"rbase.element({container}, {name!r})") if found.kind is Kind.UNKNOWN else found


def parts_named(container: Code, names: list[str]) -> dict[str, Code]:
    """Those of the names that are a model's parts, as `with` finds them."""
    assert container.cls is not None
    is_part = [
        name in parts_of(container.cls) or library.attribute(container, python_spelling(name))
        for name in names
    ]
    return {name: part_of(container, name) for name in compress(names, is_part)}
