"""No planted fault leaves a report ok, whatever else in its pipeline rightly differs from R."""

import pytest

from tests.r.check.mutations import PIPELINES, result_of
from tidyval.core.corrections import TIE, corrections
from tidyval.core.errors import collect_warnings
from tidyval.parsnip.engine import ENGINES
from tidyval.r.check.judge import compare_with_r
from tidyval.r.check.plan import Plan
from tidyval.r.script.parity import spec_in
from tidyval.testing.assertions import _ask

PLANTED = [(name, fault) for name, pipeline in PIPELINES.items() for fault in pipeline.faults]


@pytest.fixture(autouse=True)
def _quiet():
    with collect_warnings():
        yield


@pytest.mark.parametrize("name", PIPELINES)
def test_a_sound_pipeline_is_never_different(name):
    report = compare_with_r(result_of(PIPELINES[name]), _ask)
    assert report.first_difference is None, report
    assert report.ok or not PIPELINES[name].is_provable, report
    assert [len(line) <= 100 for line in report.headline.split("\n")] == [True, True]


@pytest.mark.parametrize(("name", "fault"), PLANTED)
def test_a_fault_is_caught_at_its_stage(name, fault, monkeypatch):
    pipeline = PIPELINES[name]
    report = compare_with_r(result_of(pipeline, fault, monkeypatch), _ask)
    assert not report.ok, report
    assert f" at {pipeline.faults[fault]}: " in report.headline, report


def test_the_pipelines_meet_every_engine_switch_and_tie():
    plans = [Plan(result_of(pipeline)) for pipeline in PIPELINES.values()]
    statements = [statement for plan in plans for statement in plan.program.statements]
    probes = [probe for plan in plans for each in plan.probes.values() for probe in each]
    noted = {name for each in (*statements, *probes) for name in each.corrections}
    wanted = {n for n, entry in corrections().items() if entry.switchable or n.startswith(TIE)}
    assert wanted - noted - {name for plan in plans for name in plan.off} == set()
    in_r = {
        key
        for key, engine in ENGINES.items()
        if engine.function and {"classification", "regression"} & set(engine.modes)
    }
    specs = filter(None, (spec_in(statement.value) for statement in statements))
    assert in_r - {(spec.model, spec.engine) for spec in specs} == set()
    assert len(PLANTED) >= 200
