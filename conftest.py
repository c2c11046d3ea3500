import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import tidyval as tv

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--refresh-vignettes",
        action="store_true",
        help="write the output, figures and notebooks of the vignettes and the README anew",
    )


@pytest.fixture(autouse=True)
def _fixed_start(doctest_namespace):
    tv.set_seed(2027)
    doctest_namespace.update(tv=tv, pl=pl, np=np)
