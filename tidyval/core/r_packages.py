"""The command that gives the managed R what one of parsnip's engines needs."""

# Engines whose name is not that of the one package which they need.
_PACKAGES = {
    "C5.0": "C50",
    "aorsf": "bonsai aorsf",
    "gee": "multilevelmod gee",
    "gls": "multilevelmod",
    "glmer": "multilevelmod",
    "h2o": "agua",
    "hurdle": "poissonreg pscl",
    "lightgbm": "bonsai lightgbm",
    "lme": "multilevelmod",
    "lmer": "multilevelmod",
    "naivebayes": "discrim naivebayes",
    "partykit": "bonsai partykit",
    "spark": "sparklyr",
    "stan": "rstanarm",
    "zeroinfl": "poissonreg pscl",
}


def packages_for(engine: str) -> list[str]:
    return _PACKAGES.get(engine, engine).split()


def install_command(engine: str) -> str:
    return f"tidyval r install {' '.join(packages_for(engine))}"
