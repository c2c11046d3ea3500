import pytest

from tidyval.translator.output import as_script
from tidyval.translator.program import translate_program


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
