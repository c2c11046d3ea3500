"""Signatures that `help` prints with short type names. The annotations stay as they are."""

import inspect
import re
from collections.abc import Callable, Iterable
from types import FunctionType, UnionType
from typing import Any, Union, get_args, get_origin

from tidyval.core.frozen import WHEN_WRITTEN
from tidyval.core.intake import Data, Vector
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.selectors import Selection

_ALIASES = {"Data": Data, "Vector": Vector, "Selection": Selection}
_SHORTER = {
    r"ForwardRef\('([^']*)'[^)]*\)": r"\1",
    r"\b(?:tidyval|collections|typing|pathlib|os)\.(?:\w+\.)*": "",
    r"\bpolars\.(?:\w+\.)*": "pl.",
    r"\bnumpy\.ndarray\[.*?dtype\[.*?\]\]": "np.ndarray",
    r"\bNoneType\b": "None",
}


def type_name(annotation: Any) -> str:
    """An annotation with no module paths, and with its long unions under their aliases."""
    if get_origin(annotation) in (Union, UnionType):
        members = {member: type_name(member) for member in get_args(annotation)}
        for name, alias in _ALIASES.items():
            if set(get_args(alias)) <= set(members):
                members.update(dict.fromkeys(get_args(alias), name))
        return " | ".join(dict.fromkeys(members.values()))
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    for pattern, replacement in _SHORTER.items():
        text = re.sub(pattern, replacement, text)
    return text


class _Unquoted(str):
    def __repr__(self) -> str:
        return str(self)


def _shown(annotation: Any) -> Any:
    return annotation if annotation is inspect.Parameter.empty else _Unquoted(type_name(annotation))


class _ShortParameter(inspect.Parameter):
    def shown(self) -> inspect.Parameter:
        default = self.default
        if inspect.isroutine(default):
            default = _Unquoted(default.__name__)
        annotation = _shown(self.annotation)
        return inspect.Parameter(self.name, self.kind, default=default, annotation=annotation)

    # IPython prints each parameter by itself.
    def __str__(self) -> str:
        return str(self.shown())


class _ShortSignature(inspect.Signature):
    def shown(self) -> inspect.Signature:
        parameters = [
            one.shown() if isinstance(one, _ShortParameter) else one
            for one in self.parameters.values()
        ]
        return inspect.Signature(parameters, return_annotation=_shown(self.return_annotation))

    def __str__(self) -> str:
        return str(self.shown())

    # pydoc calls this from Python 3.13.
    def format(self, **options: Any) -> str:
        shown: Any = self.shown()
        return str(shown.format(**options))


class _Deferred(_ShortSignature):
    """A function's signature, worked out on first use so that importing stays quick."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _built(self) -> inspect.Signature:
        if vars(self._function).get("__signature__") is self:
            vars(self._function).pop("__signature__", None)
        plain = inspect.signature(self._function)
        parameters = [
            _ShortParameter(one.name, one.kind, default=one.default, annotation=one.annotation)
            for one in plain.parameters.values()
        ]
        built = _ShortSignature(parameters, return_annotation=plain.return_annotation)
        vars(self._function)["__signature__"] = built
        return built

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._built(), name)
        setattr(self, name, value)
        return value

    def replace(self, **changes: Any) -> Any:
        return self._built().replace(**changes)


def _shorten(function: object) -> None:
    if isinstance(function, FunctionType) and function.__module__.startswith("tidyval."):
        vars(function).setdefault("__signature__", _Deferred(function))


def shorten_signatures(public: Iterable[object]) -> None:
    """Give short signatures to these functions and classes, and to every verb so far."""
    for each in (*public, *VERBS):
        _shorten(vars(each).get("__init__") if isinstance(each, type) else each)
    WHEN_WRITTEN.append(_shorten)
