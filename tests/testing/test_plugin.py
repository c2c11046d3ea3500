import os
import subprocess
import sys
from pathlib import Path

import pytest

import pytest_tidyval
from tidyval.r import locate, session
from tidyval.r.wire import to_wire

pytest_plugins = ["pytester"]

TESTS = """
import pytest
from tidyval.testing import assert_same_as_r

def test_sum():
    assert_same_as_r(3, "sum(x)", x={x})

def test_other():
    assert_same_as_r(3, "1 + 2")

@pytest.mark.requires_r
def test_live():
    assert_same_as_r(3, "2 + 1")
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Run a small project's tests, with a stand-in for R that always answers 3."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("TIDYVAL_R_ANSWERS", raising=False)

    def run(*options, x=(1, 2), has_r=False):
        def answer(code, inputs):
            assert has_r
            return session.Answer(to_wire(3, "value"), {"R": "4.4.3"})

        monkeypatch.setattr(session, "answer", answer)
        monkeypatch.setattr(locate, "is_available", lambda: has_r)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        pytester.makepyfile(test_port=TESTS.format(x=x))
        return pytester.runpytest_inprocess(*options, plugins=[pytest_tidyval])

    return run


def answers(pytester):
    return (pytester.path / "recordings" / "test_port.jsonl").read_text().splitlines()[1:]


def test_record_then_replay_without_r(run, pytester):
    run().stdout.fnmatch_lines(["*has no answer*--r-answers=missing*"])
    run("--r-answers=live", has_r=True).assert_outcomes(passed=3)
    assert not (pytester.path / "recordings").exists()
    run("--r-answers=missing", has_r=True).assert_outcomes(passed=3)
    assert len(answers(pytester)) == 2 and '"packages":{"R":"4.4.3"}' in answers(pytester)[0]
    run().assert_outcomes(passed=2, skipped=1)
    run("--require-r").assert_outcomes(passed=2, errors=1)
    run(x=(2, 1)).stdout.fnmatch_lines(["*is stale*--r-answers=missing*"])


def test_only_a_whole_passing_module_is_pruned(run, pytester):
    run("--r-answers=missing", has_r=True)
    run("--r-answers=missing", x=(2, 1), has_r=True)
    run("--r-prune", "-k", "sum")
    run("--r-prune", "test_port.py::test_sum")
    run("--r-prune", x=(0, 3))
    assert len(answers(pytester)) == 3
    run("--r-prune")
    assert len(answers(pytester)) == 2


def test_another_format_must_be_recorded_again(run, pytester):
    pytester.mkdir("recordings").joinpath("test_port.jsonl").write_text('{"format":0}\n')
    run().stdout.fnmatch_lines(["*another format*--r-answers=record*"])
    run("--r-answers=record", has_r=True)
    run().assert_outcomes(passed=2, skipped=1)


def test_other_projects_pay_nothing(tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_own():\n    assert not {'tidyval', 'numpy'} & set(sys.modules)\n"
    )
    settings = {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPATH": str(Path(pytest_tidyval.__file__).parent),
    }
    command = [sys.executable, "-B", "-m", "pytest", "-ppytest_tidyval", "-pno:cacheprovider"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["test_own.py"]


def test_a_project_may_have_its_own_option_of_the_same_name(pytester):
    pytester.makeconftest(
        "def pytest_addoption(parser): parser.addoption('--require-r', action='store_true')"
    )
    pytester.makepyfile("def test_own(request): assert request.config.getoption('require_r')")
    pytester.runpytest_subprocess("--require-r").assert_outcomes(passed=1)
