"""The command that gives the managed R what one of parsnip's engines needs."""

# Engines whose name is not that of the one package which they need.
_PACKAGES = {
    "C5.0": "C50",
    "aorsf": "bonsai aorsf",
    "glmer": "multilevelmod",
    "h2o": "agua",
    "lightgbm": "bonsai lightgbm",
    "lmer": "multilevelmod",
    "naivebayes": "discrim naivebayes",
    "partykit": "bonsai partykit",
    "spark": "sparklyr",
    "stan": "rstanarm",
}


def install_command(engine: str) -> str:
    return f"tidyval r install {_PACKAGES.get(engine, engine)}"
