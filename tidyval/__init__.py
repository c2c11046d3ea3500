"""R's tidymodels and caret in Python, on polars: same code shape, same seed, same numbers."""

from importlib import import_module as _import
from typing import TYPE_CHECKING

from tidyval.assess import *
from tidyval.clusters import *
from tidyval.core import *
from tidyval.core.console import allow_any_console as _allow_any_console
from tidyval.core.habits import ATTRIBUTES as _HABITS
from tidyval.datasets import *
from tidyval.dials import *
from tidyval.inference import *
from tidyval.outcomes import *
from tidyval.parsnip import *
from tidyval.plots import *
from tidyval.postprocess import *
from tidyval.random import *
from tidyval.recipes import *
from tidyval.rfiles import *
from tidyval.rlang import *
from tidyval.rsample import *
from tidyval.stacking import *
from tidyval.storage import *
from tidyval.translator import *
from tidyval.tuning import *
from tidyval.verbs import *
from tidyval.verbs.signatures import shorten_signatures as _shorten_signatures
from tidyval.workflows import *
from tidyval.yardstick import *

__version__ = "0.1.0"

_allow_any_console()
_shorten_signatures(globals().values())

# The bridge, caret and classic load on first use, which keeps `import tidyval` quick.
_BRIDGE = ("r", "cross_check", "to_r")

if TYPE_CHECKING:
    from tidyval import caret as caret
    from tidyval import classic as classic
    from tidyval import r as r
    from tidyval.r import cross_check as cross_check
    from tidyval.r import to_r as to_r
else:

    def __getattr__(name: str) -> object:
        if name in ("caret", "classic"):
            return _import(f"tidyval.{name}")
        if name not in _BRIDGE:
            advice = f". {_HABITS[name]}" if name in _HABITS else ""
            raise AttributeError(f"module 'tidyval' has no attribute {name!r}{advice}")
        bridge = _import("tidyval.r")
        return bridge if name == "r" else getattr(bridge, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_BRIDGE, "caret", "classic"})

    # What the layers export: every callable, and none of the subpackages.
    __all__ = sorted(n for n, value in globals().items() if callable(value) and n[0] != "_")
