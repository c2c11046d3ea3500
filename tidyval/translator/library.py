"""The functions that R's names stand for, found by name, and what their annotations say."""

import inspect
import types
import typing
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import tidyval
from tidyval.translator.code import Code, Kind
from tidyval.translator.names import python_spelling
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.r_form import MODELLING_PACKAGES
from tidyval.verbs.record import Recorded

_GENERAL = {
    "base", "stats", "utils", "graphics", "datasets", "methods", "tidyverse", "dplyr", "tidyr",
    "tibble", "forcats", "purrr", "readr", "stringr", "magrittr", "tidyselect", "ggplot2", "knitr",
    "janitor", "lubridate", "e1071", "tictoc", "here", "grDevices", "ggrepel", "patchwork",
    "scales", "rlang", "splines", "reshape2", "corrr", "furrr", "caTools", "AmesHousing",
    "fastDummies", "RColorBrewer",
    "mlbench", "vcd", "irr", "AppliedPredictiveModeling", "Hmisc",
    "viridis", "viridisLite", "FNN", "lmtest", "pscl", "outliers", "InformationValue",
    "timeDate", "modelr", "glue", "rmarkdown", "plyr", "tidytext", "xaringanthemer",
}  # fmt: skip
_OF_CUTOFFS = ("confusionMatrix", "sensitivity", "specificity", "precision")
# These share only their name with the function that is covered.
_OTHERS = {
    ("stats", "filter"), ("stats", "lag"), ("timeDate", "skewness"), ("scales", "discard"),
    ("FNN", "knn"), ("FNN", "knn.cv"),
    *(("InformationValue", name) for name in _OF_CUTOFFS),
    *(("plyr", name) for name in ("count", "rename", "arrange", "join")),
    *(("modelr", name) for name in ("rmse", "mae", "mse", "mape", "model_matrix")),
}  # fmt: skip
_MODULES = {"tv": "tidyval"} | {name: f"tidyval.{name}" for name in ("caret", "classic", "rbase")}
# These run-time helpers stand for R's syntax. Any function of that name in R is something else.
_NOT_R = {
    "assign", "assign_element", "columns_to_bind", "as_in_r",
    "colon", "compare", "divide", "divisor", "element", "elements", "expression",
    "filter", "index", "lacking", "mutate", "plain", "power", "select", "single", "slice",
    "substitute", "summarise", "summary", "without",
    "along", "printed", "strings_as_factors", "with_types", "levels_if_any",
    "as_conf_mat", "as_rset", "as_workflows", "formula_of", "normal_intervals",
    "counted_tibble", "design_of", "error_array", "numbers_by_position", "one_value",
    "with_diagonal", "with_dimnames", "add_columns", "basis_at", "rows_of",
    "ERRORS", "from_cells", "error_shown", "look", "with_variables",
}  # fmt: skip
_KINDS: dict[Any, Kind] = {
    None: Kind.NOTHING,
    bool: Kind.FLAG,
    int: Kind.WHOLE,
    float: Kind.NUMBER,
    str: Kind.STRING,
    pl.Series: Kind.SERIES,
    pl.DataFrame: Kind.FRAME,
    pl.Expr: Kind.COLUMN,
}


class Function(NamedTuple):
    module: str
    name: str
    value: Any

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


def covers(package: str | None, name: str) -> bool:
    """Whether `package::name` is the function that the bare name is taken for."""
    is_masked = (package, name) in _OTHERS
    if package in _classic() - {"caret"}:
        return find(name, package, ()) is not None
    return not is_masked and package in (None, "caret", *MODELLING_PACKAGES, *_GENERAL)


@cache
def _classic() -> frozenset[str]:
    """The packages that `tidyval.classic` mirrors, and a name for all of them."""
    import_module("tidyval.classic")
    forms = (form for form in VERBS.values() if form.classic)
    return frozenset(
        {"classic", *(str(form.package) for form in forms)} - MODELLING_PACKAGES - _GENERAL
    )


def find(name: str, package: str | None, attached: Sequence[str]) -> Function | None:
    """The public function for an R name. As in R, the package attached last wins a clash."""
    modelling = [p for p in (*attached, package) if p == "caret" or p in MODELLING_PACKAGES]
    return _found(name, package, modelling[-1:] == ["caret"])


@lru_cache(4096)
def _found(name: str, package: str | None, prefers_caret: bool) -> Function | None:
    if name in ("t.test", "chisq.test", "prop.test"):
        # With an underscore, these are infer's.
        package = "classic"
    in_r, name = name, _python_names().get(name, name)
    order = ["caret", "tv"] if prefers_caret else ["tv", "caret"]
    order = ["classic"] if package in _classic() - {"caret"} else [*order, "classic"]
    is_modelling = package in MODELLING_PACKAGES or package == "caret" or order == ["classic"]
    modules = order if is_modelling or python_spelling(name) in _NOT_R else ["rbase", *order]
    # Where R has both `as.factor` and `as_factor`, the first is spelt `as_dot_factor`.
    spellings = (name.replace(".", "_dot_"), python_spelling(name), python_spelling(name) + "_")
    for module, spelt in product(modules, spellings):
        value = vars(import_module(_MODULES[module])).get(spelt)
        is_public = callable(value) and not isinstance(value, type) and spelt[:1] != "_"
        # infer's `t_test` is not R's `t.test`.
        form = VERBS.get(value) if is_public and value else None
        is_namesake = form is not None and in_r != name and in_r not in (form.name, *form.aliases)
        if is_public and not is_namesake and not name.startswith("."):
            is_shared = module != "rbase" and getattr(tidyval, spelt, None) is value
            return Function("tv" if is_shared else module, spelt, value)
    return None


def find_value(name: str, attached: Sequence[str]) -> Function | None:
    """What a bare name stands for: a function, or one of caret's objects, such as `rfFuncs`."""
    caret = import_module("tidyval.caret")
    is_object = name.endswith("Funcs") and name in caret.__all__
    return Function("caret", name, vars(caret)[name]) if is_object else find(name, None, attached)


@cache
def seeded_steps() -> frozenset[str]:
    steps = (verb for verb in VERBS if verb.__name__.startswith("step_"))
    return frozenset(s.__name__ for s in steps if any("seed" in p for p in signature(s).parameters))


def is_classic(cls: type | None) -> bool:
    return cls is not None and cls.__module__.startswith("tidyval.classic")


def package_of(function: Function) -> str | None:
    form = VERBS.get(function.value)
    return form.package if form else None


@cache
def _python_names() -> dict[str, str]:
    """The verb for each name in R that is not its own."""
    classic = import_module("tidyval.classic")
    return {
        name: function.__name__
        for function, form in VERBS.items()
        for name in (form.name, *form.aliases)
        if name != function.__name__ and not inspect.isfunction(vars(classic).get(name))
    }


def methods(name: str, cls: type | None) -> list[Callable[..., Any]]:
    """What a generic may call on an object of this class, or of any class."""
    if cls is not None:
        return [method] if callable(method := getattr(cls, name, None)) else []
    return [verb for verb in VERBS if verb.__name__ == name]


@cache
def is_generic(function: Callable[..., Any]) -> bool:
    """Whether tidyval's function only passes its arguments on to a method."""
    kinds = [p.kind.name for p in signature(function).parameters.values()]
    return kinds == ["POSITIONAL_ONLY", "VAR_POSITIONAL", "VAR_KEYWORD"]


signature = cache(inspect.signature)


def members(annotation: Any, owner: Any) -> list[Any]:
    """The alternatives of a union. A name that cannot be resolved stays a string."""
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        known = vars(inspect.getmodule(owner) or pl) | {"None": None, "pl.DataFrame": pl.DataFrame}
        parts = [part.strip() for part in annotation.split("|")]
        return [m for p in parts for m in (members(known[p], owner) if p in known else [p])]
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        return [member for part in typing.get_args(annotation) for member in members(part, owner)]
    return [None if annotation is type(None) else annotation]


@cache
def accepted(function: Callable[..., Any], parameter: str) -> frozenset[str]:
    """The names of the types that a parameter takes, such as "str", "Selector" and "Callable"."""
    found = members(signature(function).parameters[parameter].annotation, function)
    return frozenset(m if isinstance(m, str) else getattr(m, "__name__", "None") for m in found)


def arity(function: Callable[..., Any], parameter: str) -> int:
    """How many arguments a function that is passed here will be called with."""
    for member in members(signature(function).parameters[parameter].annotation, function):
        if getattr(member, "__name__", "") == "Callable":
            taken = typing.get_args(member)[0]
            return len(taken) if isinstance(taken, list) else 1
    return 1


def described(text: str, annotation: Any, owner: Any) -> Code:
    """Code whose value has this annotation."""
    # Only `lazy=True`, which R has not, gives a lazy frame.
    found = [member for member in members(annotation, owner) if member is not pl.LazyFrame]
    classes = [
        m for m in found if isinstance(m, type) and (issubclass(m, Recorded) or is_classic(m))
    ]
    if len(classes) == len(found):
        return Code(text, Kind.OBJECT, classes[0] if len(classes) == 1 else None)
    origins = {typing.get_origin(member) or member for member in found}
    if np.ndarray in origins and origins <= {np.ndarray, pl.Series}:
        return Code(text, Kind.ARRAY)
    if len(found) != 1:
        return Code(text)
    if origins <= {list, tuple} and (item := typing.get_args(found[0])[:1]):
        inner = described("", item[0], owner)
        is_vector = inner.kind in (Kind.STRING, Kind.NUMBER, Kind.WHOLE)
        return Code(text, Kind.LITERAL if is_vector else Kind.LIST, inner=inner)
    if typing.get_args(found[0]) == (str, float):
        return Code(text, Kind.NAMED)
    if "ggplot" in str(found[0]):
        return Code(text, Kind.PLOT)
    return Code(text, _KINDS.get(found[0], Kind.UNKNOWN))


def may_have(cls: type, name: str) -> bool:
    """Whether an object of this class, or of a subclass, can have the attribute."""
    declared = any(name in inspect.get_annotations(base) for base in cls.__mro__)
    subclasses: list[type] = cls.__subclasses__()
    return declared or hasattr(cls, name) or any(may_have(sub, name) for sub in subclasses)


def completed(cls: type, start: str) -> str | None:
    """The one attribute that begins so, as R's `$` would match it."""
    names = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
    names |= {name for name in dir(cls) if not callable(getattr(cls, name))}
    longer = [name for name in names if name.startswith(start)]
    return longer[0] if len(longer) == 1 else None


def attribute(code: Code, name: str) -> Code | None:
    """An attribute that the object's class declares."""
    for cls in code.cls.__mro__ if code.cls else ():
        declared = vars(cls).get(name)
        getter = getattr(declared, "fget", None) or getattr(declared, "func", None)
        annotations = inspect.get_annotations(getter or cls)
        if (key := "return" if getter else name) in annotations:
            found = [m for m in members(annotations[key], cls) if m is not None]
            # A frame or a number that may be None is left so only where R has NULL too.
            is_plain = found in ([pl.DataFrame], [float])
            return described(f"{code}.{name}", found[0] if is_plain else annotations[key], cls)
    return None


class Parameters(NamedTuple):
    """A function's parameters, by how they can be given. `positional` includes `unnameable`."""

    unnameable: tuple[str, ...]
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    dots: str
    named_dots: str
    required: tuple[str, ...]


@cache
def parameters(function: Callable[..., Any], skip: int) -> Parameters:
    """Those after the first `skip`."""
    every = list(signature(function).parameters.values())[skip:]

    def named(*kinds: object) -> tuple[str, ...]:
        return tuple(each.name for each in every if each.kind in kinds)

    kind = inspect.Parameter
    dots, named_dots = "".join(named(kind.VAR_POSITIONAL)), "".join(named(kind.VAR_KEYWORD))
    return Parameters(
        named(kind.POSITIONAL_ONLY),
        named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD),
        named(kind.KEYWORD_ONLY),
        dots,
        named_dots,
        tuple(p.name for p in every if p.default is p.empty and p.name not in (dots, named_dots)),
    )
