import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import tidyval as tv

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _fixed_start(doctest_namespace):
    tv.set_seed(2027)
    doctest_namespace.update(tv=tv, pl=pl, np=np)
