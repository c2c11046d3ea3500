import asyncio
import io
import json
import sys
import tarfile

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


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A local conda channel of packages that each hold one file."""
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    monkeypatch.setenv("TIDYVAL_CONDA_CHANNEL", folder.parent.as_uri())
    monkeypatch.setattr(install, "_try_out", lambda prefix: None)
    environment = tmp_path / "environment.yml"
    environment.write_text("dependencies: [r-base=4.4, rpy2]")
    monkeypatch.setattr(install, "side_file", lambda name: environment)
    records = {}

    def publish(name, version="1", depends=()):
        record = {"name": name, "version": version, "build": "0", "build_number": 0}
        record |= {"depends": list(depends), "subdir": "noarch", "noarch": "generic"}
        files = {"info/index.json": json.dumps(record), "info/files": name, name: version}
        with tarfile.open(file := folder / f"{name}-{version}-0.tar.bz2", "w:bz2") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        records[file.name] = record
        (folder / "repodata.json").write_text(json.dumps({"packages": records}))

    publish("r-base", "4.4")
    return publish


def test_a_failed_solve_does_not_blame_the_network(channel):
    with pytest.raises(install.InstallError, match=r"do not fit together(?s:.*)rpy2") as caught:
        install.install(progress=False)
    assert "network" not in str(caught.value) and not r.is_available()


def test_windows_takes_rpy2_from_pypi_even_in_a_notebook(channel, monkeypatch):
    async def cell():
        return install.install(progress=False)

    given = []
    channel("pip")
    monkeypatch.setattr(locate, "WINDOWS", True)
    monkeypatch.setattr(install, "_install_rpy2", given.append)
    prefix = asyncio.run(cell())
    assert given == [prefix / "python.exe"] and (prefix / "pip").exists()


def test_packages_come_from_conda_if_they_fit_and_else_from_cran(channel, monkeypatch):
    def ask(prefix, code, names, **_):
        if "install.packages" in code:
            from_cran.extend(names)
        absent = [name for name in names if not (prefix / f"r-{name.lower()}").exists()]
        return {"value": absent, "warnings": ["not available"]}

    from_cran = []
    channel("rpy2")
    prefix = install.install(progress=False)
    channel("r-base", "4.5")
    channel("r-fits", depends=["r-base"])
    channel("r-newer", depends=["r-base >=4.5"])
    monkeypatch.setattr(install, "_ask", ask)
    with pytest.raises(install.InstallError, match=r"'newer', 'absent' could(?s:.*)not available"):
        install.install("Fits", "newer", "absent", progress=False)
    assert from_cran == ["newer", "absent"] and (prefix / "r-base").read_text() == "4.4"
    assert main(["r", "install", "a;b"]) == 1


def test_advice_to_use_r_names_the_command():
    with pytest.raises(tv.ArgumentError, match="tidyval r install rstanarm"):
        tv.linear_reg().set_engine("stan")
