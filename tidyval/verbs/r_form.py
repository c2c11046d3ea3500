"""What a verb is in R. `to_r` reads it to write R, and the translator to read R."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias, TypedDict

OWN = "tidyval"
"""The package of a verb that R does not have."""

_IN_TIDYMODELS = (
    *("rsample", "recipes", "parsnip", "workflows", "workflowsets", "tune", "dials", "yardstick"),
    *("broom", "hardhat", "generics", "modeldata", "infer"),
)
_ADD_ONS = (
    *("finetune", "themis", "embed", "textrecipes", "probably", "tailor", "discrim", "baguette"),
    *("poissonreg", "vip", "rpart.plot", "tidyclust", "stacks", "survival", "censored"),
    *("bonsai", "bestNormalize"),
)
MODELLING_PACKAGES = frozenset({"tidymodels", *_IN_TIDYMODELS, *_ADD_ONS})
"""The packages whose functions `tidyval` itself mirrors."""
_CLASSIC = (
    *("MASS", "class", "e1071", "kernlab", "nnet", "glmnet", "pls", "leaps", "boot", "car", "pROC"),
    *("rpart", "tree", "randomForest", "ranger", "gbm", "gam", "mgcv", "ROCR", "cluster"),
    *("C50", "ipred", "earth"),
)
_MASKED = (
    ("ipred", "bagging"),
    ("stats", "step"),
    ("e1071", "tune"),
    ("rpart", "prune"),
    ("gam", "gam"),
)

Role: TypeAlias = Literal["columns", "formula", "expression", "rows"]
Names: TypeAlias = str | tuple[str, ...]


class RForm(NamedTuple):
    """A function's package and name in R, and what its arguments are there. See `Declared`.

    A user's own verb has no package.
    """

    package: str | None
    name: str
    roles: Mapping[str, Role] = {}
    dotted: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    options: bool = False
    gives_rows: bool = False
    unless: Mapping[str, bool] = {}
    needs: str | None = None
    replay: Literal["called", "sent", "never"] = "called"
    classic: bool = False

    @property
    def libraries(self) -> set[str]:
        """What a script must attach before the call."""
        if self.package is not None and self.package in ("caret", *_CLASSIC):
            return {self.package}
        return {"tidymodels", *(name for name in _ADD_ONS if name in (self.package, self.needs))}

    @property
    def reference(self) -> str:
        """The name, with its package where attaching `libraries` would not reach it."""
        is_masked = self.package == "scales" or (self.package, self.name) in _MASKED
        return f"{self.package}::{self.name}" if is_masked else self.name

    def label(self, parameter: str) -> str:
        """R's spelling of a parameter or an option."""
        label = parameter.removesuffix("_")
        return label.replace("_", ".") if self.package == "caret" or label in self.dotted else label


class Declared(TypedDict, total=False):
    """What `@verb` can say of R's function, besides its package."""

    name: str
    """Its name, if that is not the Python function's."""
    aliases: Names
    """Its other names."""
    columns: Names
    """The parameters that take bare column names. One annotated as a `Selection` does anyway."""
    formulas: Names
    expressions: Names
    """The parameters whose strings are R code."""
    rows: Names
    """The parameters that take row numbers, which R counts from one."""
    dotted: Names
    """The parameters and options that have dots for their underscores. All of caret's do."""
    options: bool
    """Whether its further keywords are options, and not names of columns."""
    gives_rows: bool
    """Whether it returns row or column numbers, `unless` one of these arguments has this value."""
    unless: Mapping[str, bool]
    needs: str
    """Another package, without which it does not run."""
    replay: Literal["sent", "never"]
    """Whether R is sent its result as data, or cannot repeat it at all."""
    classic: bool
    """Whether it takes plain frames and may give a plain value, as R's modelling packages do."""


def declared_form(package: str | None, function_name: str, declared: Declared) -> RForm:
    def names(given: Names) -> tuple[str, ...]:
        return (given,) if isinstance(given, str) else given

    by_role: dict[Role, Names] = {
        "columns": declared.get("columns", ()),
        "formula": declared.get("formulas", ()),
        "expression": declared.get("expressions", ()),
        "rows": declared.get("rows", ()),
    }
    return RForm(
        package,
        declared.get("name", function_name),
        {parameter: role for role, given in by_role.items() for parameter in names(given)},
        names(declared.get("dotted", ())),
        names(declared.get("aliases", ())),
        declared.get("options", False),
        declared.get("gives_rows", False),
        declared.get("unless", {}),
        declared.get("needs"),
        declared.get("replay", "called"),
        declared.get("classic", False),
    )
