"""The stages of each layer. Every module here is imported, which registers its probes."""

from importlib import import_module
from pkgutil import iter_modules

from tidyval.r.check.stages.frames import stage_of

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["stage_of"]
