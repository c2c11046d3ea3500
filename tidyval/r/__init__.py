"""Real R, in a worker process: run code there, and replay tidyval's objects to compare."""

from tidyval.r.check.judge import cross_check
from tidyval.r.check.report import Report
from tidyval.r.lasting import Session
from tidyval.r.locate import RNotFoundError, is_available
from tidyval.r.objects import RObject
from tidyval.r.output import Output, Plot
from tidyval.r.script.literals import NoRFormError
from tidyval.r.script.source import to_r
from tidyval.r.session import RError
from tidyval.r.values import data, eval
from tidyval.rbase.values import Named

__all__ = [
    "Named",
    "NoRFormError",
    "Output",
    "Plot",
    "RError",
    "RNotFoundError",
    "RObject",
    "Report",
    "Session",
    "cross_check",
    "data",
    "eval",
    "is_available",
    "to_r",
]
