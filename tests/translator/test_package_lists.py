import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r


@pytest.mark.requires_r
def test_a_matrix_in_a_packages_list_keeps_its_names():
    source = "data(CoxExample, package = 'glmnet')\nfound <- colnames(CoxExample$y)"
    variables = {}
    exec(tv.translate_r(source), variables)
    assert_same_as_r(variables["found"], source + "\nfound")
