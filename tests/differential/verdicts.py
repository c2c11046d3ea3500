"""Running one pipeline here and in R, and the verdict on it."""

from typing import NamedTuple

import polars as pl

import tidyval as tv
from tests.differential import frames
from tests.differential.refusals import REFUSALS
from tidyval.core.errors import collect_warnings
from tidyval.r.check.plan import Plan, Variant
from tidyval.r.check.probes import Probe
from tidyval.r.check.replay import Failure, Replay
from tidyval.r.check.report import VERDICTS
from tidyval.r.session import answer
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.record import Call, with_record
from tidyval.yardstick.metric import CALLED, METRICS

FAULTS = ("different", "refused for no reason")
NOT_PROVEN = "not proven"
_CARET = ("train", "trainControl", "preProcess")
_MOST_SECONDS = 120
_SEARCHES = ("fit_resamples", "tune_grid")


class Outcome(NamedTuple):
    verdict: str
    note: str = ""


class _Watched:
    """Stands for `tv` in a script, and keeps the last call, which R tries if it is refused."""

    last = None

    def __getattr__(self, name):
        if name == "caret":
            return self
        function = getattr(tv.caret if name in _CARET else tv, name)
        if function in METRICS:
            return function

        def call(*args, **kwargs):
            kwargs = {key: getattr(value, "scorer", value) for key, value in kwargs.items()}
            self.last = Call(name, args, kwargs, None, VERBS.get(function), function.__module__)
            result = function(*args, **kwargs)
            return self._watching(result) if name == "metric_set" else result

        return call

    def _watching(self, scorer):
        def call(*args, **kwargs):
            self.last = Call("(", (scorer, *args), kwargs, None, CALLED)
            return scorer(*args, **kwargs)

        call.scorer = scorer
        return call


def run(source, library=tv):
    """The `result` of a script."""
    names = {**vars(frames), "tv": library}
    exec(source, names)
    return names["result"]


def _r_refuses(call):
    plan = Plan(with_record(pl.DataFrame(), call))
    last = plan.program.statements[-1]
    # A search whose every fit fails only warns in R.
    probe = Probe("", "", code="nrow(collect_metrics(x))" if call.name in _SEARCHES else "0")
    plan.probes = {each: [probe] * (each is last) for each in plan.program.statements}
    replay = Replay(plan, answer, Variant())
    return any(isinstance(replay.next_draw(each), Failure) for each in plan.probes) or isinstance(
        replay.answer(last, 0), Failure
    )


def _refusal(call, message):
    if _r_refuses(call):
        return Outcome("both refuse", message)
    reason = next((why for part, why in REFUSALS.items() if part in message), None)
    return Outcome("refused on purpose", reason) if reason else Outcome(FAULTS[-1], message)


def outcome_of(source):
    """The worst verdict on a script. Any error but tidyval's own is left to propagate."""
    watched = _Watched()
    with collect_warnings():
        try:
            result = run(source, watched)
        except tv.TidyvalError as error:
            return _refusal(watched.last, str(error))
        report = tv.cross_check(result, timeout=_MOST_SECONDS)
    worst = max(report.findings, key=lambda finding: VERDICTS.index(finding.verdict))
    if report.ok:
        return Outcome(worst.verdict, worst.note)
    rows = "".join(f" {tuple(row)}" for row in worst.worst[:2])
    verdict = "different" if report.first_difference else NOT_PROVEN
    return Outcome(verdict, f"{worst.stage}, {worst.quantity}: {worst.note}{rows}")
