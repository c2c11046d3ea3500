import sys

import pytest

import tidyval as tv
from tidyval import r
from tidyval.cli import main
from tidyval.r import install, locate, session


@pytest.fixture(autouse=True)
def no_r(monkeypatch, tmp_path):
    monkeypatch.delenv("TIDYVAL_R_PYTHON", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(locate, "find_spec", lambda name: None)
    monkeypatch.setattr(session, "_worker", None)


def test_without_r_the_error_says_how_to_get_it(capsys):
    split = tv.initial_split(tv.data("iris"))
    assert not r.is_available() and "initial_split(iris)" in tv.to_r(split)
    with pytest.raises(r.RNotFoundError, match="tidyval r install"):
        tv.cross_check(split)
    assert main(["r", "status"]) == main(["demo", "--check"]) == 1
    assert "tidyval r install" in capsys.readouterr().err


def test_the_order_in_which_r_is_looked_for(monkeypatch):
    monkeypatch.setattr(locate, "find_spec", lambda name: object())
    assert str(locate.find_interpreter().python) == sys.executable
    locate.managed_prefix().mkdir(parents=True)
    assert str(locate.find_interpreter().python) == sys.executable
    locate.completion_mark(locate.managed_prefix()).touch()
    assert locate.find_interpreter().source == "tidyval r install"
    monkeypatch.setenv("TIDYVAL_R_PYTHON", sys.executable)
    assert locate.find_interpreter().source == "TIDYVAL_R_PYTHON"


def test_an_interpreter_that_does_not_work(monkeypatch, tmp_path):
    python = tmp_path / "python"
    monkeypatch.setenv("TIDYVAL_R_PYTHON", str(python))
    with pytest.raises(r.RNotFoundError, match="not a file"):
        r.eval("1")
    python.write_text("#!/bin/sh\necho No module named rpy2 >&2\n")
    with pytest.raises(r.RNotFoundError, match="cannot be run"):
        r.eval("1")
    python.chmod(0o700)
    with pytest.raises(r.RNotFoundError, match="No module named rpy2"):
        r.eval("1")


def test_an_interrupted_install_starts_again_and_a_finished_one_stays(monkeypatch):
    builds = []

    async def build(prefix, progress):
        prefix.mkdir()
        builds.append(prefix)
        if len(builds) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(install, "_build", build)
    monkeypatch.setattr(install, "_try_out", lambda prefix: None)
    assert main(["r", "install"]) == 130 and not r.is_available()
    assert main(["r", "install"]) == main(["r", "install"]) == 0 and r.is_available()
    assert len(builds) == 2
