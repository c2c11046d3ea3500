"""Joining a stored call to the verb that it names."""

from importlib import import_module
from typing import Any

from tidyval.storage.names import UnknownNameError
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.r_form import RForm
from tidyval.verbs.record import Call
from tidyval.yardstick.metric import CALLED

_LOADED_ON_FIRST_USE = ("tidyval.caret", "tidyval.classic")


def restored_call(package: str | None, fields: dict[str, Any]) -> Call:
    """`fields` are those of a `Call`, without the two that say where its verb is."""
    name, given = fields["name"], [*fields["args"], *fields["kwargs"].values()]
    known = {key: value for key, value in fields.items() if key in Call.__dataclass_fields__}
    if not name.isidentifier():
        return Call(**known, form=CALLED if name == "(" else None)
    if package is None:
        return Call(**known, form=RForm(None, name))
    verbs = _verbs(package, name)
    for module in _LOADED_ON_FIRST_USE if not verbs else ():
        import_module(module)
        verbs = _verbs(package, name)
    methods = (getattr(type(each), name, None) for each in given)
    verb = next((each for each in (*methods, *verbs) if each in verbs), None)
    if verb is None:
        raise UnknownNameError(name)
    return Call(**known, form=VERBS[verb], module=verb.__module__)


def _verbs(package: str, name: str) -> list[Any]:
    return [
        verb for verb, form in VERBS.items() if (form.package, verb.__name__) == (package, name)
    ]
