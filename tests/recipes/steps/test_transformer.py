import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import OneHotEncoder, RobustScaler

from tests.recipes.contract import Example, contract

# scikit-learn has its own warnings for one row and for no values.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXAMPLES = [
    Example(lambda r: r.step_sklearn("x", "n", transformer=RobustScaler()), None),
    Example(lambda r: r.step_sklearn("x", "z", transformer=PCA(1)), None, data=("clean",)),
    Example(
        lambda r: r.step_sklearn("g", transformer=OneHotEncoder(handle_unknown="ignore")), None
    ),
]
TestContract = contract(EXAMPLES)
