import polars as pl
import pytest

import tidyval as tv


def _penguins():
    data = tv.data("penguins").drop_nulls()
    return data.select(
        "species",
        "bill_depth_mm",
        "flipper_length_mm",
        "year",
        amount="body_mass_g",
        count=pl.col("bill_length_mm").round().cast(pl.Int32) - 30,
        pair="sex",
        kind="island",
    )


def _credit():
    data = tv.data("credit_data").drop_nulls().head(600)
    return data.select(
        "Job",
        "Records",
        "Age",
        "Income",
        "Assets",
        amount="Amount",
        count="Seniority",
        pair="Status",
        kind=tv.factor(data["Time"].clip(36, 60) // 12),
    )


def _houses():
    return tv.data("Sacramento").select(
        "type",
        "sqft",
        "latitude",
        "longitude",
        amount=pl.col("price").log10(),
        count="beds",
        pair=pl.col("baths").gt(2).cast(pl.String).cast(pl.Enum(["true", "false"])),
        kind=pl.col("price").rank("ordinal").mod(3).cast(pl.String).cast(pl.Enum(["0", "1", "2"])),
    )


def _staff():
    """Has ordered factors, which get polynomial contrasts."""
    return tv.data("attrition")[:500].select(
        "Education",
        "JobSatisfaction",
        "OverTime",
        "Age",
        "TotalWorkingYears",
        amount="MonthlyIncome",
        count="NumCompaniesWorked",
        pair="Attrition",
        kind="MaritalStatus",
    )


@pytest.fixture(scope="session", params=[_penguins, _credit, _houses, _staff])
def with_outcome(request):
    """Predictors with factors, and as `y` an "amount", a "count", a "pair" or a "kind" of three."""
    data = request.param()
    return lambda name: data.drop("amount", "count", "pair", "kind").with_columns(y=data[name])


@pytest.fixture(scope="session")
def cars():
    return tv.data("mtcars")


@pytest.fixture(scope="session")
def penguins():
    return tv.data("penguins").drop_nulls()
