import subprocess
import sys

import pytest

from tidyval.cli import main


def test_the_demo_prints_the_examples_numbers(capsys):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    for figure in ("249 training", "0.96556131", "0.088586679", "0.89285714", "0.96655329"):
        assert figure in printed


@pytest.mark.requires_r
def test_status_lists_rs_packages(capsys):
    assert main(["r", "status"]) == 0
    assert "tidymodels" in capsys.readouterr().out


def test_the_bridge_loads_on_first_use():
    code = (
        "import sys, tidyval as tv; assert 'tidyval.r' not in sys.modules; "
        "assert tv.cross_check is tv.r.cross_check and 'to_r' in dir(tv)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
