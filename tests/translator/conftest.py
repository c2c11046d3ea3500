import pytest

import tidyval as tv
from tidyval.rlang.syntax.parser import parse
from tidyval.testing import assert_same_as_r
from tidyval.translator.output import as_script
from tidyval.translator.program import translate_program


@pytest.fixture(autouse=True)
def corrections_restored():
    """A translation may turn them off for the whole process."""
    with tv.set_corrections(True):
        yield


@pytest.fixture
def run():
    """Translate R in full, run the Python, and give its variables."""

    def translated(source):
        program = translate_program(source)
        assert program.problems == []
        variables = {}
        exec(as_script(program), variables)
        return variables

    return translated


@pytest.fixture
def assert_means_the_same(run):
    """Compare the value of a case's last expression, translated, with R's."""

    def compare(set_up, case):
        start = parse(case)[-1].span.start
        source = f"{set_up}{case[:start]}result <- {case[start:]}\n"
        result = run(source)["result"]
        assert_same_as_r(dict(result) if isinstance(result, dict) else result, source + "result")

    return compare
