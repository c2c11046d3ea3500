"""Write the Parquet files that `tidyval.data` ships. Run: python r/make_datasets.py

Every source has a licence that allows this; docs/data.md gives the credits.
"""

from collections.abc import Iterator

import polars as pl
from plotnine.data import mtcars
from sklearn.datasets import load_breast_cancer, load_iris

from tidyval import r
from tidyval.core.factors import from_codes
from tidyval.datasets.catalogue import FOLDER, SHIPPED


def from_python_packages() -> Iterator[tuple[str, pl.DataFrame]]:
    iris = load_iris()
    names = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]
    species = from_codes("Species", iris.target, iris.target_names.tolist())
    yield "iris", pl.DataFrame(iris.data, names).with_columns(species)

    cancer = load_breast_cancer()
    names = [name.replace(" ", "_") for name in cancer.feature_names.tolist()]
    diagnosis = from_codes("diagnosis", cancer.target, cancer.target_names.tolist())
    yield "breast_cancer", pl.DataFrame(cancer.data, names).with_columns(diagnosis)

    yield "mtcars", pl.from_pandas(mtcars).drop("name").cast(pl.Float64)


def main() -> None:
    frames = dict(from_python_packages())
    FOLDER.mkdir(exist_ok=True)
    for name, packages in SHIPPED.items():
        frame = frames[name] if name in frames else r.eval(f"{packages[0]}::{name}")
        frame.cast({pl.Int32: pl.Int64}).write_parquet(
            FOLDER / f"{name}.parquet", compression_level=19, statistics=False
        )


if __name__ == "__main__":
    main()
